"""What a strategy derives from, and what it sees."""
