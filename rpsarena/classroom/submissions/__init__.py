"""A class's download: its layout, each submission's files, and the bot selected among them."""
