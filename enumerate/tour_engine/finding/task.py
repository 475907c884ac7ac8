"""The one question that the general solvers answer: a cycle, or a path with given ends, through a graph."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace

from tour_engine.model.graph import Neighbours, trace


@dataclass(frozen=True)
class Task:
    """A cycle if `ends` is None. Otherwise a path from `start` to one of `ends`, or between two of them."""

    neighbours: Neighbours
    start: int | None = None
    ends: Sequence[int] | None = None
    name: Callable[[int], str] = str
    order: Sequence[int] | None = None
    """The vertices along the length of the board, so that neighbours are near each other."""
    inner: frozenset[int] = frozenset()
    """If there are any, no two of the other vertices touch, which leaves few moves to make among these."""

    @property
    def size(self) -> int:
        return len(self.neighbours)

    def within(self, vertices: Sequence[int], start: int, ends: Iterable[int]) -> "Task":
        """The path through `vertices` alone, which are renumbered by their places in that list."""
        place = {v: i for i, v in enumerate(vertices)}
        return replace(
            self,
            neighbours=[[place[u] for u in self.neighbours[v] if u in place] for v in vertices],
            start=place[start],
            ends=[place[v] for v in ends if v in place],
            name=lambda i: self.name(vertices[i]),
            order=self.order and [place[v] for v in self.order if v in place],
            inner=frozenset(place[v] for v in self.inner if v in place),
        )

    def with_apex(self, colours: Sequence[int] | None) -> Neighbours:
        """A graph whose cycles through every vertex are the solutions.

        A path is closed by an apex of three vertices in a row: the first touches its possible starts, and
        the third its possible ends. Where two free ends must differ in colour, each gets a colour of its own.
        """
        if self.ends is None:
            return self.neighbours
        firsts, lasts = self.ends if self.start is None else [self.start], self.ends
        if self.start is None and colours and self.size % 2 == 0:
            firsts, lasts = [v for v in lasts if not colours[v]], [v for v in lasts if colours[v]]
        graph = list(self.neighbours)
        for side, vertices in ((self.size, firsts), (self.size + 2, lasts)):
            for v in vertices:
                graph[v] = (*graph[v], side)
        return [*graph, (*firsts, self.size + 1), (self.size, self.size + 2), (*lasts, self.size + 1)]

    def without_apex(self, next_to: Neighbours) -> list[int]:
        """The solution, from each vertex's two neighbours on a cycle of `with_apex`."""
        if self.ends is None:
            return trace(next_to, 0, next_to[0][0])
        return trace(next_to, self.size, self.size + 1)[1:-2]
