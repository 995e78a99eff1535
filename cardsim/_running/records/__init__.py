"""Single games: recording, telling, replaying and playing one live."""
