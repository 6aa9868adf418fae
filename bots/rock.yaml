description: Always rock
strategy: rock
