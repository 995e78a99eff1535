"""The ways in, other than `import cardsim`: the command line and the adapters."""
