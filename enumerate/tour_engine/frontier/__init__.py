"""The frontier engine: it counts tours without visiting them. Read `plain` first: it is the whole method.

Squares are eliminated one at a time, each choosing its remaining moves. The *frontier* is the squares that
are left but touch an eliminated one. A *state* gives each of them a degree, 0, 1 or 2, and says how those of
degree 1, the *loose ends*, are paired by path fragments; its count is the number of ways to get there. On a
ring a-b-c-d, eliminating a leaves one state: b and d have degree 1 and are paired. Eliminating c from the
other side leaves the same, and the two join into the one cycle.

So it goes on a board: a *cut* separates two *halves*, each is swept towards the cut, and states join when
their degrees add up to 2 and their pairings make a single cycle. A *shard* pins the degrees of the first few
cut squares. docs/how-it-works/frontier-engine.md explains the method.

| a count goes through | whose kernels are in | and gets                                              |
|----------------------|----------------------|-------------------------------------------------------|
| `planner`            | `planner.anneal`     | a `layout`: the cut, and each half's order            |
| `rules`              |                      | each step's choices, as constants to add to a pattern |
| `schedule`           | `patterns`           | the degrees that lie on a tour, and which feed which  |
| `sweeper`            | `states`             | the states and their counts, level after level        |
| `joining`            | `join`               | the cycles that the two last levels make              |

`counting` takes one shard through the last three, and `plan` is what the runner sees.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
