"""`train`: learning a policy by self-play."""
