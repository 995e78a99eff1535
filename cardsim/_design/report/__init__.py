"""`report`: one page that says what is wrong with a deck or its rules."""
