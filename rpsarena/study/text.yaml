# All that a participant reads. A study's `text` replaces any of these. {name} stands for a value.
language: en
direction: ltr
title: Rock, Paper, Scissors
id_prompt: Your participant id
continue: Continue
unknown_id: That id is not on this study's list. Please check it, or ask the researcher.
used_id: That id has already been used in this study. Please ask the researcher.
study_full: This study is full.
server_error: The study cannot go on at the moment. Please tell the researcher.
reconnecting: The connection is lost. Your game is saved, and will go on once it is back.
consent_heading: Consent
agree: I agree
decline: I do not agree
declined: You have not taken part, and nothing was saved. You may close this page.
instructions_heading: Instructions
instructions: |
  You will play {rounds} rounds of Rock-Paper-Scissors against a computer program. It chooses each of
  its moves before you choose yours.

  - Rock beats scissors, scissors beats paper, and paper beats rock.
  - A win earns {win_points} points, a draw 1 and a loss 0.
  - Each point pays {per_point} {currency}, and you get {show_up} {currency} for taking part.

  Please choose within {clock_seconds} seconds, by clicking a move or pressing its first letter.
start: Start
question_heading: Question {number} of {count}
amount_question: You play {move} and the program plays {bot_move}. How much does that round pay, in {currency}?
amount_hint: That round earns {points} points, and each pays {per_point} {currency}. Please try again.
opponent_question: Do you know that your opponent is a computer program?
opponent_hint: It is one, in every round.
answer_yes: "Yes"
answer_no: "No"
information_heading: Information
decision_heading: Your decision
round: Round {number} of {count}
time_left: Time left, of {clock_seconds} s
time_up: Please choose now
decided: Chosen
rock: Rock
paper: Paper
scissors: Scissors
keys: rps  # for rock, paper and scissors
your_move: You
bot_move: Opponent
round_points: This round
total_points: Total points
win: You win
draw: A draw
loss: You lose
announcement: "{outcome}: {move} against {bot_move}. {points} points in all."
finished_heading: Thank you
result: "Rounds won: {wins}. Drawn: {draws}. Lost: {losses}. Points: {points}."
payout: Your payout is {payout} {currency}.
completion_code: Your completion code
completion_link: Complete the study
patterns_heading: What gave you away
no_patterns: Your play shows no simple pattern beyond chance.
withdraw: Withdraw from the study
withdraw_question: Stop taking part, and delete all your data? You cannot take part again, and will get no payout for your points.
withdraw_confirm: Delete my data
cancel: Cancel
withdrawn: You have withdrawn, and your data has been deleted.
