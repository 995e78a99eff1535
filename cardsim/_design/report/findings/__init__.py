"""What a report concludes from its games."""
