"""What every other package uses: errors, messages, files, text and numbers."""
