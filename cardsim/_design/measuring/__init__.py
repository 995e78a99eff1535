"""What the designer's tools share: who plays, and what is measured."""
