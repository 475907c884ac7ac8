"""Symmetric tours as the paths of a smaller search. The frontier engine folds in its own way.

A tour that a symmetry fixes is made of the images of one *arc*, which meets each orbit of squares once. So
the search runs on the graph of orbits. Two orbits may be joined in several ways, and then a path stands for
several arcs. If the symmetry keeps the tour's direction, the arc must lead on to an image of its first square
from which all the others are reached. If it reverses the tour, the arc starts where the tour is its own
mirror image, and in a closed tour it ends at such a place too.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from tour_engine.model.fixing import generators, make_moves
from tour_engine.model.graph import Edge, Graph, Permutation
from tour_engine.model.groups import colours_allow_turn, powers
from tour_engine.model.problem import Problem
from tour_engine.native.jit import kernel
from tour_engine.prefix.fragments import Squares


class Fold:
    """The tours of `whole` that its generator `source` fixes, and either `reverses` or does not."""

    def __init__(self, whole: Problem, source: int, image: Permutation, reverses: bool) -> None:
        self.whole, self.source, self.reverses = whole, source, reverses
        self._powers = np.array(powers(image), np.int16)
        self._firsts, self._orbit = np.unique(self._powers.min(axis=0), return_inverse=True)
        held = (self._powers[1:] == self._powers[0]).any(axis=0)
        self._held: list[int] = self._orbit[held].tolist()
        onward: dict[Edge, list[int]] = {}
        for v, around in enumerate(whole.usable.neighbours):
            for u in around:
                if not held[v] or u <= image[u]:  # From a square that stays, u and its image are one choice.
                    onward.setdefault((v, self._orbit[u]), []).append(u)
        self._choices = np.zeros((whole.graph.size, len(self._firsts)), np.uint8)
        self._onward = np.zeros((*self._choices.shape, len(self._powers)), np.int16)
        for key, squares in onward.items():
            self._choices[key], self._onward[key][: len(squares)] = len(squares), squares

    def folded(self) -> Problem | None:
        """The search, or None where there is plainly no tour. An apex, last, touches the turned moves."""
        orbit, held, apex = self._orbit.tolist(), self._held, len(self._firsts)
        closed = self.whole.kind == "closed"
        if len(held) > self.reverses * (1 + closed):
            return None
        edges = [(orbit[u], orbit[v]) for u, v in self.whole.usable.edges]
        through = [(orbit[u], orbit[v]) for u, v in self.whole.through]
        has_apex = self.reverses and len(held) < 1 + closed
        if has_apex:
            edges, through = ([(a, apex if a == b else b) for a, b in each] for each in (edges, through))
        elif apex > 1 and any(a == b for a, b in through):
            return None
        cycle = Problem(Graph.of(apex + has_apex, edges), "closed", False, through=Graph.of(0, through).edges)
        path = replace(cycle, kind="open", directed=True)
        if not self.reverses:
            return cycle if apex > 2 else replace(path, start=0)
        if not closed:
            return replace(path, start=(*held, apex)[0])
        return replace(path, start=held[0], end=(*held, apex)[1]) if held else cycle

    def name_of(self, orbit: int, name: Callable[[int], str]) -> str:
        """A vertex of the search, as in `c4/f5`."""
        return "/".join(map(name, np.flatnonzero(self._orbit == orbit).tolist())) or "(apex)"

    def path_of(self, tour: Sequence[int]) -> list[int]:
        """The search's path for a tour that is fixed in this way."""
        problem, apex = self.folded(), len(self._firsts)
        assert problem is not None
        orbits = self._orbit[[*tour, *tour[: self.whole.kind == "closed"]]].tolist()
        around = Graph.of(apex + 1, ((a, apex if a == b else b) for a, b in pairwise(orbits))).neighbours
        path = [problem.start or 0]
        while len(path) < problem.graph.size:
            path.append(next(a for a in around[path[-1]] if a not in path[-2:]))
        return path

    def courses(self, paths: Squares) -> Squares:
        """The search's paths as the orbits that an arc passes."""
        orbits = len(self._firsts)
        if not self.reverses:
            return np.hstack([paths, paths[:, :1]])
        if paths.shape[1] == orbits:
            return paths
        after_apex = (paths.argmax(axis=1)[:, None] + 1 + np.arange(orbits)) % (orbits + 1)
        return np.take_along_axis(paths, after_apex, axis=1)

    def unfold(self, courses: Squares, cursor: NDArray[np.int64], most: int) -> Squares:
        """The tours among the next `most` arcs. `cursor` is the course reached, and its arcs so far."""
        arcs = np.empty((most, courses.shape[1]), np.int16)
        arcs = arcs[: _arcs(courses, self._firsts, self._choices, self._onward, cursor, arcs)]
        tours = self._mirrored(arcs) if self.reverses else self._turned(arcs)
        whole = self.whole
        if whole.through:
            tours = tours[make_moves(tours, whole.through, whole.kind == "closed")]
        if whole.kind == "unclosable":
            image = self._powers[1]
            closes = np.array([image[v] in around for v, around in enumerate(whole.graph.neighbours)])
            tours = tours[~closes[tours[:, 0]]]
        return tours

    def _mirrored(self, arcs: Squares) -> Squares:
        held = len(self._held)
        return np.hstack([self._powers[1][arcs[:, held > 0 : arcs.shape[1] - (held > 1)][:, ::-1]], arcs])

    def _turned(self, arcs: Squares) -> Squares:
        order, found = len(self._powers), []
        for step in range(1, order, 2):
            chosen = arcs[arcs[:, -1] == self._powers[step][arcs[:, 0]], :-1]
            found.append(np.hstack([self._powers[step * k % order][chosen] for k in range(order)]))
        tours = np.concatenate(found)
        # Two orbits or one make no cycle, so their search gives each tour in both directions.
        return tours if len(self._firsts) > 2 else tours[tours[:, 1] < tours[:, -1]]


def folds(problem: Problem) -> Iterator[Fold]:
    """For a problem whose generators are not the identity."""
    graph, closed = problem.usable, problem.kind == "closed"
    assert problem.symmetric is not None
    for source, image in enumerate(
        generators(problem) if graph.connected and graph.size > 2 * closed else ()
    ):
        if closed and problem.symmetric.allows(reverses=False) and colours_allow_turn(graph, image):
            yield Fold(problem, source, image, reverses=False)
        if len(powers(image)) == 2 and problem.symmetric.allows(reverses=True):
            yield Fold(problem, source, image, reverses=True)


@kernel
def _arcs(
    courses: Squares,
    firsts: NDArray[np.int16],
    choices: NDArray[np.uint8],
    onward: Squares,
    cursor: NDArray[np.int64],
    out: Squares,
) -> int:
    """A course's arcs are numbered, and a number's digits are the choices at the steps that have several."""
    made = 0
    while made < len(out) and cursor[0] < len(courses):
        course, digits = courses[cursor[0]], cursor[1]
        square = out[made, 0] = firsts[course[0]]
        for step in range(1, len(course)):
            base, choice = np.int64(choices[square, course[step]]), 0
            if base > 1:
                choice, digits = digits % base, digits // base
            elif base == 0:
                digits = 1
                break
            square = out[made, step] = onward[square, course[step], choice]
        if digits:
            cursor[0], cursor[1] = cursor[0] + 1, 0
        else:
            cursor[1] += 1
            made += 1
    return made
