"""Simple undirected graphs on the vertices 0..size-1."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

Edge = tuple[int, int]
Permutation = tuple[int, ...]
Neighbours = Sequence[Sequence[int]]


@dataclass(frozen=True)
class Graph:
    """`edges` is sorted, without repeats, and each has its smaller vertex first: build with `Graph.of`."""

    size: int
    edges: tuple[Edge, ...]

    @classmethod
    def of(cls, size: int, edges: Iterable[Edge]) -> "Graph":
        """Repeated edges count once and loops are dropped."""
        return cls(size, tuple(sorted({(u, v) if u < v else (v, u) for u, v in edges if u != v})))

    @cached_property
    def neighbours(self) -> tuple[tuple[int, ...], ...]:
        lists: list[list[int]] = [[] for _ in range(self.size)]
        for u, v in self.edges:
            lists[u].append(v)
            lists[v].append(u)
        return tuple(map(tuple, lists))

    def distances(self, *sources: int) -> list[int]:
        return distances(self.neighbours, sources)

    @cached_property
    def connected(self) -> bool:
        return self.size > 0 and -1 not in self.distances(0)

    @cached_property
    def colours(self) -> tuple[int, ...] | None:
        """The two-colouring of a connected bipartite graph, with vertex 0 coloured 0; otherwise None."""
        if not self.connected:
            return None
        colours = tuple(distance % 2 for distance in self.distances(0))
        return colours if all(colours[u] != colours[v] for u, v in self.edges) else None

    def is_symmetry(self, image: Permutation) -> bool:
        if sorted(image) != list(range(self.size)):
            return False
        return all(image[v] in self.neighbours[image[u]] for u, v in self.edges)


def distances(neighbours: Neighbours, sources: Iterable[int]) -> list[int]:
    """The fewest moves from any of `sources` to each vertex, or -1 where there is no way."""
    distance = [-1] * len(neighbours)
    queue = list(sources)
    for v in queue:
        distance[v] = 0
    for v in queue:
        further = distance[v] + 1
        for u in neighbours[v]:
            if distance[u] < 0:
                distance[u] = further
                queue.append(u)
    return distance


def trace(next_to: Neighbours, first: int, behind: int) -> list[int]:
    """From each vertex's two neighbours, the cycle through `first`, which leaves it away from `behind`."""
    cycle, here = [], first
    while True:
        cycle.append(here)
        a, b = next_to[here]
        behind, here = here, b if a == behind else a
        if here == first:
            return cycle


def forcing(u: int, v: int, new: int) -> list[Edge]:
    """In place of an edge, a path through two new vertices, which every cycle through them all must take.

    One new vertex would do, but two keep the colours alternating.
    """
    return [(u, new), (new, new + 1), (v, new + 1)]
