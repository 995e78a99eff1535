"""Python that is never run, but translated along with a strategy."""
