"""Estimates of counts far beyond counting. Like the frontier engine, it works on the terms of `cycles`.

A *sweep* decides the edges one by one, carrying a *population* of weighted frontier states. If it kept them
all, it would count. It *thins* them instead: a state survives with a chance that follows its weight times a
guess at its completions, and its weight is divided by that chance. So a sweep's result is unbiased whatever
the guess, and the spread of independent *replicates* gives the error.
docs/how-it-works/estimates.md says more.
"""

from tour_engine.estimating.plan import make_estimate_plan

__all__ = ["make_estimate_plan"]
