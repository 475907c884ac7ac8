"""The tours themselves and their statistics: every tour, random tours, and counts by square and move.

Tours travel in *blocks*: arrays with a row of vertices for each tour.
"""
