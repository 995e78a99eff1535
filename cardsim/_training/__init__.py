"""Learning a policy by self-play."""
