"""Every problem as a weighted sum of cycle counts, its *terms*. `reduction.terms` is the way in."""
