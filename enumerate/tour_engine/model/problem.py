"""A question as the engines see it: a graph, and which of its tours to count."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from typing import Literal, NamedTuple

from tour_engine.errors import Inconsistent
from tour_engine.model.graph import Edge, Graph, Permutation
from tour_engine.model.groups import Group, after, keeps
from tour_engine.model.scores import LENGTH, Demand, Score, Scoring, length_score

Kind = Literal["closed", "open", "unclosable"]
Rule = Literal["fixed", "rotated", "reflected", "any", "none"]

MOST_SYMMETRIES = 255
"""The frontier engine keeps an orbit's size in a byte."""


class Symmetric(NamedTuple):
    """Which tours are wanted, by the symmetries that *fix* them: that map their set of moves to itself.

    `fixed`: those that `image` fixes. `rotated` and `reflected`: the closed ones that it fixes while keeping
    their direction, or reversing it. `any`, which has no image: those that one of the problem's symmetries
    other than the identity fixes. `none`: the rest.
    """

    rule: Rule
    image: Permutation | None = None

    def allows(self, reverses: bool) -> bool:
        """Whether `image` may fix a tour in this way."""
        return self.rule != ("rotated" if reverses else "reflected")


@dataclass(frozen=True)
class Problem:
    """The options must mean something together; `knight_tours` checks that.

    With `start` or `end`, tours are numbered, so `directed` is true and `distinct` false. A closed tour is
    then numbered from its start in both directions, and ends on a neighbour of the start. `distinct`
    implies undirected, and counts the classes under `symmetries`.

    `symmetries` is a whole group of the graph's automorphisms, identity first, or empty for the identity
    alone. They need not keep `start` and `end`, but must keep the sets `through` and `avoid`. Without
    `distinct` or `symmetric` they only save time.

    A tour makes every move of `through` and none of `avoid`, in either direction. Both list edges of
    `graph`. A closed tour's moves include the one back to its start. An avoided move is still a move, so a
    tour whose ends it joins is not unclosable.

    `symmetric` keeps only some of the undirected tours, and goes with neither `start` nor `end`. Directed
    tours are then twice as many, and `distinct` counts the classes that hold a tour which is kept.

    `where` keeps the tours whose `scores` meet its demands, and a census is `by` some scores or `ENDS`. Ends
    go only with directed open tours that are not `symmetric`. With `distinct`, symmetries keep each score.

    With `lengths`, a tour visits at least so many vertices and at most so many. With `arcs`, it is directed,
    and takes edges only in those directions. Neither goes with `distinct` or `symmetric`.

    A single vertex has one open tour, directed or not, which is unclosable. The two vertices of a single
    edge have no closed tour, yet their open tour is not unclosable, as its ends are a move apart.
    """

    graph: Graph
    kind: Kind
    directed: bool
    distinct: bool = False
    start: int | None = None
    end: int | None = None
    symmetries: Group = ()
    through: tuple[Edge, ...] = ()
    avoid: tuple[Edge, ...] = ()
    symmetric: Symmetric | None = None
    scores: tuple[Score, ...] = ()
    where: tuple[Demand, ...] = ()
    by: tuple[str, ...] = ()
    lengths: tuple[int, int] | None = None
    arcs: tuple[Edge, ...] | None = None

    def __post_init__(self) -> None:
        """A false symmetry would give a wrong count and no other sign, so all are verified."""
        members = set(self.symmetries)
        if self.symmetries and not (
            self.symmetries[0] == tuple(range(self.graph.size))
            and len(members) == len(self.symmetries) <= MOST_SYMMETRIES
            and all(map(self.graph.is_symmetry, members))
            and all(after(a, b) in members for a in members for b in members)
            and all(keeps(image, self.through) and keeps(image, self.avoid) for image in members)
        ):
            raise Inconsistent("the symmetries given are not a group of the graph's automorphisms")
        named = [*self.through, *self.avoid]
        if named and len(set(named).intersection(self.graph.edges)) < len(named):
            raise Inconsistent("the moves to make and to avoid are not different edges of the graph")
        if self.symmetric and self.symmetric.image not in (None, *self.group):
            raise Inconsistent("the symmetry asked for is not one of those given")

    @cached_property
    def usable(self) -> Graph:
        """The graph less the moves to avoid."""
        return (
            Graph.of(self.graph.size, set(self.graph.edges) - set(self.avoid)) if self.avoid else self.graph
        )

    @property
    def group(self) -> Group:
        """The symmetries that keep the start and the end in place, identity first."""
        ends = [v for v in (self.start, self.end) if v is not None]
        whole = self.symmetries or (tuple(range(self.graph.size)),)
        return tuple(image for image in whole if all(image[v] == v for v in ends))

    @cached_property
    def all_arcs(self) -> tuple[Edge, ...]:
        """Every move, from its first vertex to its second."""
        edges = self.graph.edges
        return (*edges, *((v, u) for u, v in edges)) if self.arcs is None else self.arcs

    @cached_property
    def usable_arcs(self) -> tuple[Edge, ...]:
        avoid = set(self.avoid)
        return tuple((u, v) for u, v in self.all_arcs if (min(u, v), max(u, v)) not in avoid)

    @property
    def is_whole_and_two_way(self) -> bool:
        return self.lengths is None and self.arcs is None

    @property
    def limits_length(self) -> bool:
        return self.lengths not in (None, any_length(self.kind, self.graph.size))

    @property
    def is_scored(self) -> bool:
        return bool(self.scores or self.by or self.limits_length)

    @property
    def may_need_a_search(self) -> bool:
        """Of such problems the frontier engine counts only some, and makes no tables or samples."""
        return self.is_scored or self.arcs is not None

    @cached_property
    def scoring(self) -> Scoring:
        scores, where = {score.name: score for score in self.scores}, list(self.where)
        if self.lengths and self.limits_length:
            scores[LENGTH] = length_score(self.graph, self.kind == "closed")
            where += [Demand(LENGTH, ">=", self.lengths[0]), Demand(LENGTH, "<=", self.lengths[1])]
        return Scoring(self.graph, list(scores.values()), self.by, where)

    def admits(self, path: Sequence[int]) -> bool:
        """Whether the path has the moves, length, ends and kind of a tour. Nothing else is looked at."""
        least, most = self.lengths or (self.graph.size,) * 2
        closes = (path[-1], path[0]) in self.all_arcs
        fits = self.kind == "open" or (closes and len(path) > 2 if self.kind == "closed" else not closes)
        ends = self.start in (None, path[0]) and self.end in (None, path[-1])
        is_path = len(set(path)) == len(path) and set(pairwise(path)) <= set(self.all_arcs)
        return fits and ends and is_path and least <= len(path) <= most

    def with_moves_scored(self) -> "Problem":
        """The same tours, where the moves to make are one more demand."""
        if not self.through:
            return self
        made = Score("through", 0, tuple((e, e, 1) for e in map(self.graph.edges.index, self.through)))
        where = (*self.where, Demand(made.name, "==", len(self.through)))
        return replace(self, through=(), scores=(*self.scores, made), where=where)

    def keeping_scores(self, group: Group) -> Group:
        """Those of these symmetries that may save time, as they change nothing that is asked about a tour."""
        if self.scoring.has_ends:
            return group[:1]
        return tuple(g for g in group if all(score.is_kept_by(g, self.graph) for score in self.scores))


def any_length(kind: Kind, size: int) -> tuple[int, int]:
    """A path has at least one move, and a cycle at least three."""
    return (least := 3 if kind == "closed" else 2), max(least, size)
