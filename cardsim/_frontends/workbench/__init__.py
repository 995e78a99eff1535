"""The workbench: a designer's pages, served from their own machine."""
