"""A problem's scores on the graph of one term, where all that depends on two edges happens at one vertex."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import combinations, product
from math import isqrt

from tour_engine.cycles.multigraph import Cycles
from tour_engine.cycles.terms import Moves, Term
from tour_engine.errors import TooLarge
from tour_engine.model.problem import Problem
from tour_engine.model.scores import require_room


class Form:
    """A cycle's *sum* is `base`, its edges' `own` gains, and at each vertex the `corner` of its two edges.

    Its low bits are the tour's word. A census by ends has two more fields above: the sum of the two end
    vertices and that of their squares, which together tell them both.
    """

    def __init__(self, problem: Problem, term: Term) -> None:
        self.problem, self.scoring = problem, problem.scoring
        self.base, self.bits, size = self.scoring.base, self.scoring.bits, problem.graph.size
        self._sum_bits = (2 * size).bit_length()
        if self.scoring.has_ends:
            self.bits = require_room(self.bits + self._sum_bits + (2 * size**2).bit_length())
        self.own = [0] * len(term.moves)
        self.corners = defaultdict[int, Counter[tuple[int, int]]](Counter)
        if term.cycles:
            self._spread(term, term.cycles)
            self._level(term.cycles)

    def _spread(self, term: Term, cycles: Cycles) -> None:
        """Every cycle has both edges of a vertex that has only two, so those need not be remembered."""
        moves, hops = self.problem.graph.edges, defaultdict(list)
        needed = (edges for v, edges in enumerate(cycles.incident) if v not in cycles.optional)
        forced = {edge for edges in needed if len(edges) == 2 for edge in edges}
        for edge, made in enumerate(term.moves):
            for move in made:
                hops[move].append(edge)
        for (first, second), gain in self.scoring.gains.items():
            for e, f in product(hops[moves[first]], hops[moves[second]]):
                if e == f or (first != second and not forced.isdisjoint((e, f))):
                    self.own[f if e in forced else e] += gain
                elif first != second:
                    if not (shared := set(cycles.edges[e]).intersection(cycles.edges[f])):
                        raise TooLarge("the frontier engine cannot follow crossings")
                    self.corners[min(shared)][min(e, f), max(e, f)] += gain
        for edge, square in term.ends.items():
            self.own[edge] += self._ending(square)

    def _ending(self, square: int) -> int:
        return (square + (square**2 << self._sum_bits)) << self.scoring.bits if self.scoring.has_ends else 0

    def _level(self, cycles: Cycles) -> None:
        """A cycle has one corner at each vertex, so its commonest gain need not be remembered."""
        for v in self.corners.keys() - cycles.optional:
            gains, pairs = self.corners[v], list(combinations(cycles.incident[v], 2))
            ((usual, _),) = Counter(gains[pair] for pair in pairs).most_common(1)
            gains.subtract(dict.fromkeys(pairs, usual))
            self.base += usual

    def corner(self, v: int, e: int, f: int) -> int:
        return self.corners[v][min(e, f), max(e, f)] if v in self.corners else 0

    def sum_of(self, tour: Moves) -> int:
        """For a term that spells its tours out. Only those of a single vertex go with a census by ends."""
        made = {place for place, move in enumerate(self.problem.graph.edges) if move in tour}
        gains = (gain for pair, gain in self.scoring.gains.items() if made.issuperset(pair))
        return self.base + sum(gains) + sum(2 * self._ending(u) for u, v in tour if u == v)

    def words(self, total: int) -> Iterator[int]:
        """The word of a cycle with this sum, or one for each direction if that makes a difference."""
        above, word = divmod(total, 1 << self.scoring.bits)
        if not self.scoring.has_ends:
            yield word
            return
        squares, both = divmod(above, 1 << self._sum_bits)
        low = (both - isqrt(2 * squares - both**2)) // 2
        for start, end in dict.fromkeys([(low, both - low), (both - low, low)]):
            if self.problem.start in (None, start) and self.problem.end in (None, end):
                yield word + self.scoring.ends(start, end)
