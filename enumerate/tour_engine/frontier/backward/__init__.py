"""Going back through the stored levels of a sweep, for the tours through each move and for random tours."""
