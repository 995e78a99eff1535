"""Sharing a run out among threads, processes or a cluster."""
