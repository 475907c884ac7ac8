"""The frontier engine: it counts tours without visiting them.

Squares are eliminated one at a time, each choosing its remaining moves. The *frontier* is the squares that
are left but touch an eliminated one. A *state* gives each of them a degree, 0, 1 or 2, and says how those of
degree 1, the *loose ends*, are paired by path fragments; its count is the number of ways to get there. On a
ring a-b-c-d, eliminating a leaves one state: b and d have degree 1 and are paired. Eliminating c from the
other side leaves the same, and the two join into the one cycle.

So it goes on a board: a *cut* separates two *halves*, each is swept towards the cut, and states join when
their degrees add up to 2 and their pairings make a single cycle. A *shard* pins the degrees of the first few
cut squares. docs/frontier-walkthrough.md traces a tiny board, and docs/algorithms.md is the reference.
"""

from tour_engine.frontier.burnside import Congruence, congruence
from tour_engine.frontier.marginals import Table, TablePlan, make_table_plan
from tour_engine.frontier.plan import CutPlan, FrontierPlan, load_plan, make_plan
from tour_engine.frontier.sampler import Draws, Sampler, make_sampler
from tour_engine.frontier.strip_residues import ResiduePlan
from tour_engine.frontier.strips import StripPlan, make_strip_plan

__all__ = [
    "Congruence",
    "CutPlan",
    "Draws",
    "FrontierPlan",
    "ResiduePlan",
    "Sampler",
    "StripPlan",
    "Table",
    "TablePlan",
    "congruence",
    "load_plan",
    "make_plan",
    "make_sampler",
    "make_strip_plan",
    "make_table_plan",
]
