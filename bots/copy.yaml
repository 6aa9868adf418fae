description: Plays the opponent's last move
strategy: copy
