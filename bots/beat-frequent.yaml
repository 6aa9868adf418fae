description: Plays what beats the opponent's most frequent move
strategy: beat-frequent
