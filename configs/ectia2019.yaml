name: ectia2019
description: The tournament of the GAiRPS paper
bots: [gairps, dllu1, tweak, nn2, xgene, random]
rounds: 1000
matches: 10
tie_band: 50
seed: 2019

published:
  source: Bédard-Couture and Kharma, ECTA 2019, doi:10.5220/0008175902050212
  matches: 10
  # Table 2
  matches_won_pct: {dllu1: 74, gairps: 60, nn2: 56, tweak: 52, random: 38, xgene: 14}
  rounds_won_pct: {dllu1: 34.4, gairps: 33.3, nn2: 36, tweak: 37.1, random: 33.1, xgene: 27.2}
  # Table 3
  subject: gairps
  subject_wins: {dllu1: 4, nn2: 6, tweak: 8, random: 6, xgene: 6}
  notes:
    rounds won % gairps: >-
      The paper's 33.3% is what random play scores, and its authors say that their bot
      had to play at random far more than planned. Ours exploits xgene, which is most of the gap.
    rounds won % xgene: >-
      The same cause. With a third of the rounds against GAiRPS, xgene would be in range.
    gairps wins against xgene: >-
      Ours wins nearly every match. The paper's code is not published, so we cannot tell
      which reading of its gaps makes ours the stronger.
  claims:
    - says: GAiRPS does better than random play.
      bot: gairps
      over: [random]
    - says: GAiRPS beats the random bot itself.
      bot: gairps
      over: [random]
      measure: head-to-head
    - says: GAiRPS takes second place, above nn2 and tweak.
      bot: gairps
      over: [nn2, tweak, random, xgene]
    - says: GAiRPS beats the other evolutionary bot, xgene.
      bot: gairps
      over: [xgene]
      measure: head-to-head
    - says: dllu1 has an edge over all the others.
      bot: dllu1
      over: [gairps, nn2, tweak, random, xgene]
    - says: xgene ranks below random play.
      bot: random
      over: [xgene]
