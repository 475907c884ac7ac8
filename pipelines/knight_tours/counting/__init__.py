"""Counts and what is made like them: plans, estimates, tables by square, random draws, and merging parts."""
