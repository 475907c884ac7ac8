"""Counts by the values of features. Start at `tallying`."""
