"""Strips: every length of a board of fixed height, from one sweep along it."""
