"""The plots of a run, and what all plots share."""
