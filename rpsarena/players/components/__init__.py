"""Built-in bots as components of a user's code: `create_bot`."""
