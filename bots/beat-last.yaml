description: Plays what beats the opponent's last move
strategy: beat-last
