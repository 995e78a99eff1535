"""Telling a result: one document, rendered to a terminal, a notebook or a web page."""
