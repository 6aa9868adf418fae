"""Players: how the round loop gets a bot's moves. `child` runs inside a bot's process."""
