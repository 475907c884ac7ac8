"""A question as the engines see it: a graph, and which of its tours to count."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

from tour_engine.errors import Inconsistent
from tour_engine.model.graph import Edge, Graph, Permutation
from tour_engine.model.groups import Group, after, keeps
from tour_engine.model.scores import Demand, Score, Scoring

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

    @property
    def is_scored(self) -> bool:
        return bool(self.scores or self.by)

    @cached_property
    def scoring(self) -> Scoring:
        return Scoring(self.graph, self.scores, self.by, self.where)

    def keeping_scores(self, group: Group) -> Group:
        """Those of these symmetries that may save time, as they change nothing that is asked about a tour."""
        if self.scoring.has_ends:
            return group[:1]
        return tuple(g for g in group if all(score.is_kept_by(g, self.graph) for score in self.scores))
