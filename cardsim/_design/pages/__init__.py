"""Results as web pages: what a page is made of, and drawing it."""
