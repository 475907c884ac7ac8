"""The undirected tours that some symmetries fix, as cycles of the graph folded by them.

Turns alone move every square, and the tour folds to a cycle that must come back one sheet further on, or it
would unfold to several cycles. With mirrors it folds to a path between two *poles*, each a square that a
mirror keeps in place or a move that a mirror turns round. An open tour has one pole and a free end.

Example: a half turn folds the ring a-b-c-d-e-f to the triangle ad, be, cf, which the tour goes round twice.
The mirror through a and d folds it to the path bf, ce, between the poles a and d.
"""

from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import combinations

from tour_engine.cycles.actions import Action
from tour_engine.cycles.terms import Hop, Moves, Term, cycles_term
from tour_engine.model.graph import Graph, Permutation
from tour_engine.model.groups import after, conjugate, edge_image
from tour_engine.model.problem import Problem

_Pole = list[tuple[int, Moves]]
"""The ways to leave a pole: the orbit reached, and the moves that this makes."""


def folded_terms(problem: Problem, action: Action) -> list[Term]:
    """Terms for the undirected tours that are fixed in this way, and perhaps by other symmetries too."""
    if problem.kind == "closed" and problem.graph.size < 3:
        return []
    folded = _Folded(problem, action)
    found = folded.reflected() if action.mirrors else folded.rotated()
    return [replace(term, folded_by=action.members) for term in found]


def without_parity(term: Term, graph: Graph) -> Term:
    """If the colours allow a turn that swaps them, every folded cycle is odd, and nothing need be tracked."""
    colours = graph.colours
    if term.cycles and colours and any(colours[image[0]] for image in term.folded_by):
        return replace(term, cycles=replace(term.cycles, odd=None))
    return term


class _Folded:
    """The *free* orbits, whose squares all move, and a hop for each orbit of moves between two."""

    def __init__(self, problem: Problem, action: Action) -> None:
        self.problem, self.action, self.graph = problem, action, problem.usable
        self.members = members = action.members
        firsts = [v for v in range(self.graph.size) if v == min(image[v] for image in members)]
        self.free = [v for v in firsts if len({image[v] for image in members}) == len(members)]
        self.squares = [tuple(sorted(image[v] for image in members)) for v in self.free]
        self.held = sorted(set(firsts) - set(self.free))
        even = {after(turn, turn) for turn in action.turns}
        place = {image[v]: (a, image not in even) for image in members for a, v in enumerate(self.free)}
        found = [
            (Hop(a, place[u][0], self.orbit(v, u)), place[u][1])
            for a, v in enumerate(self.free)
            for u in self.graph.neighbours[v]
            if u in place and place[u][0] > a
        ]
        self.hops = [hop for hop, _ in found]
        self.odd = frozenset(index for index, (_, odd) in enumerate(found) if odd)

    def orbit(self, u: int, v: int) -> Moves:
        return frozenset(edge_image(image, (u, v)) for image in self.members)

    def rotated(self) -> list[Term]:
        # Of two or four sheets, a step reaches them all exactly when it is odd.
        if self.held:
            return []
        if len(self.free) == 1:
            return self.single_orbits()
        if len(self.free) == 2:
            pairs = combinations(enumerate(self.hops), 2)
            return self.listed([a.moves | b.moves for (i, a), (j, b) in pairs if len({i, j} & self.odd) == 1])
        return cycles_term(
            len(self.free), self.hops, self.problem.through, squares=self.squares, odd=self.odd
        )

    def reflected(self) -> list[Term]:
        """A lone mirror is at both poles. Several fall into two classes, each of which has one pole."""
        mirrors, closed = sorted(self.action.mirrors), self.problem.kind == "closed"
        classes = list(dict.fromkeys(frozenset(conjugate(m, by) for by in self.members) for m in mirrors))
        spare = classes * 2 if closed and len(mirrors) == 1 else classes
        poles = []
        for v in self.held:
            keeping = [image for image in self.members if image[v] == v]
            side = next((side for side in spare if not side.isdisjoint(keeping)), None)
            if side is None or len(keeping) > 2:
                return []
            spare.remove(side)
            poles.append(self.beside(v))
        if not self.free:
            return self.single_orbits()
        poles += [self.turned(sorted(side)) for side in spare]
        if not closed:
            # The two ends are each other's image, so the tour closes exactly if an end touches its image.
            around, any_end = self.problem.graph.neighbours, self.problem.kind == "open"
            ends = [a for a, v in enumerate(self.free) if any_end or mirrors[0][v] not in around[v]]
            return self.paths([(a, frozenset()) for a in ends], poles[0])
        if len(mirrors) > 1 or self.held:
            return self.paths(*poles)
        # The poles are alike, so each path comes in both directions, unless a move to make tells them apart.
        if forced := [way for way in poles[0] if not way[1].isdisjoint(self.problem.through)]:
            return self.paths(forced[:1], [way for way in poles[0] if way != forced[0]])
        return [term.times(Fraction(1, 2)) for term in self.paths(*poles)]

    def beside(self, held: int) -> _Pole:
        orbit, around = {image[held] for image in self.members}, self.graph.neighbours
        return [(a, self.orbit(v, u)) for a, v in enumerate(self.free) for u in around[v] if u in orbit]

    def turned(self, mirrors: Sequence[Permutation]) -> _Pole:
        around = self.graph.neighbours
        return [
            (a, self.orbit(v, m[v])) for a, v in enumerate(self.free) for m in mirrors if m[v] in around[v]
        ]

    def paths(self, first: _Pole, last: _Pole) -> list[Term]:
        """The directed paths from `first` to `last`: an apex for each end, and a forced way between them."""
        head, tail, middle = range(len(self.free), len(self.free) + 3)
        hops = [Hop(a, apex, moves) for apex, pole in ((head, first), (tail, last)) for a, moves in pole]
        hops = [*self.hops, *hops, Hop(head, middle), Hop(tail, middle)]
        return cycles_term(middle + 1, hops, self.problem.through, squares=self.squares, apexes=(head, tail))

    def single_orbits(self) -> list[Term]:
        """On a board with no more squares than symmetries, a tour is one orbit of moves."""
        size, orbits = self.graph.size, dict.fromkeys(self.orbit(u, v) for u, v in self.graph.edges)
        return self.listed([each for each in orbits if len(each) == size and Graph.of(size, each).connected])

    def listed(self, tours: list[Moves]) -> list[Term]:
        """Where the folded graph is too small to have cycles."""
        tours = [moves for moves in tours if moves.issuperset(self.problem.through)]
        return [Term(Fraction(len(tours)), None, tours=tours)]
