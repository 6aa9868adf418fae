description: Stays after a win, else shifts to the move that beats its own
strategy: win-stay
