"""Stored runs: a folder of plain files, with a version."""
