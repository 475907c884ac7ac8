"""Features as the engines see them: sums over a tour's moves, and over its pairs of moves.

A slope gains 1 for each move that has it. An angle gains 1 for some pairs of moves at one square, and the
crossings for some pairs that have no square in common.
"""

import operator
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

from tour_engine.errors import TooLarge
from tour_engine.model.graph import Graph, Permutation
from tour_engine.model.groups import edge_image

COMPARISONS: dict[str, Callable[[Any, Any], Any]] = {
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
ENDS = ("start", "end")
"""A census may also go by these, whose values are vertices."""
LENGTH = "length"
WORD_BITS = 62

Row = tuple[int, ...]
"""The values of a census's features."""


class Score(NamedTuple):
    """`base`, plus each `(e, f, gain)` whose edges e <= f, by their places in the graph, the tour makes."""

    name: str
    base: int
    gains: tuple[tuple[int, int, int], ...]

    def is_kept_by(self, image: Permutation, graph: Graph) -> bool:
        place = {edge: index for index, edge in enumerate(graph.edges)}
        moved = [place[edge_image(image, edge)] for edge in graph.edges]
        return set(self.gains) == {(*sorted((moved[e], moved[f])), gain) for e, f, gain in self.gains}

    def bound(self, moves: int) -> int:
        """No tour of so many moves scores more."""
        by_edge = Counter[int]()
        for e, _, gain in self.gains:
            by_edge[e] += gain
        return self.base + sum(gain for _, gain in by_edge.most_common(moves))


def length_score(graph: Graph, closed: bool) -> Score:
    """The vertices visited."""
    return Score(LENGTH, int(not closed), tuple((e, e, 1) for e in range(len(graph.edges))))


class Demand(NamedTuple):
    """Such as `angle_180 == 0`."""

    name: str
    comparison: str
    number: float

    def holds(self, value: Any) -> Any:
        """For a number, or an array of them."""
        return COMPARISONS[self.comparison](value, self.number)

    def __str__(self) -> str:
        return f"{self.name} {self.comparison} {self.number}"


class Scoring:
    """Several scores in one *word*, with a field of bits for each, so that one addition serves them all."""

    def __init__(
        self, graph: Graph, scores: Sequence[Score], by: Sequence[str], where: Sequence[Demand]
    ) -> None:
        self.by, self.where, self.has_ends = by, where, not set(ENDS).isdisjoint(by)
        self.bounds = {score.name: score.bound(graph.size) for score in scores}
        self.bounds |= {name: graph.size - 1 for name in ENDS if self.has_ends}
        self.shifts: dict[str, int] = {}
        self.bits = 0
        for name, bound in self.bounds.items():
            self.shifts[name], self.bits = self.bits, require_room(self.bits + bound.bit_length())
        self.base = sum(score.base << self.shifts[score.name] for score in scores)
        self.gains = Counter[tuple[int, int]]()
        for score in scores:
            for e, f, gain in score.gains:
                self.gains[e, f] += gain << self.shifts[score.name]

    def mask(self, name: str) -> int:
        return (1 << self.bounds[name].bit_length()) - 1

    def value(self, name: str, word: Any) -> Any:
        """Of a word, or an array of them, as in the two methods below."""
        return word >> self.shifts[name] & self.mask(name)

    def passes(self, word: Any) -> Any:
        passed = word >= 0
        for demand in self.where:
            passed &= demand.holds(self.value(demand.name, word))
        return passed

    def ends(self, start: Any, end: Any) -> Any:
        """What a tour's ends add to its word."""
        return (start << self.shifts["start"]) + (end << self.shifts["end"]) if self.has_ends else 0

    def turned_round(self, word: int) -> int:
        """The word of a tour's reverse."""
        start, end = (self.value(name, word) if self.has_ends else 0 for name in ENDS)
        return int(word - self.ends(start, end) + self.ends(end, start))

    def rows(self, words: Iterable[tuple[int, int]]) -> Counter[Row]:
        """The census of these words, each with its number of tours."""
        found = Counter[Row]()
        for word, tours in words:
            if self.passes(word):
                found[tuple(self.value(name, word) for name in self.by)] += tours
        return found


def require_room(bits: int) -> int:
    if bits > WORD_BITS:
        raise TooLarge(f"the values of so many features together need over {WORD_BITS} bits: take fewer")
    return bits
