"""Reading and writing deck files."""
