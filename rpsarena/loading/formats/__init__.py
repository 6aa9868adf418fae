"""The formats of users' bots: their registry, detection, translation and static checks."""
