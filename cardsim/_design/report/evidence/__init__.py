"""The games that a report plays."""
