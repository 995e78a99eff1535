"""Checkpoints, and making sure that resumed work is the same work."""
