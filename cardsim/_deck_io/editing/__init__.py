"""Making edits in a copy of the designer's own file."""
