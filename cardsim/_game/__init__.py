"""The game as data: its rules and its cards. Nothing here is compiled."""
