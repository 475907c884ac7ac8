"""Count, list, sample, find and draw knight's tours."""
