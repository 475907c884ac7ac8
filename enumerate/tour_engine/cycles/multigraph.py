"""The one question that every problem comes down to: how many Hamiltonian cycles has this multigraph?"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

from tour_engine.model.graph import Edge, Graph, Permutation


@dataclass(frozen=True)
class Cycles:
    """Undirected Hamiltonian cycles on at least three vertices. An edge is known by its place in `edges`.

    `apexes` touch vertices all over the graph, and so belong in every cut. With `odd`, only cycles with an
    odd number of those edges count. `group` lists symmetries, identity first, or is empty; a graph that
    has them has no parallel edges and no `odd`. `squares` says which vertices of the problem's graph each of
    the first vertices stands for: one, or several if the graph was folded. The other vertices were added.
    A cycle may leave out any of the vertices that are `optional`.
    """

    size: int
    edges: tuple[Edge, ...]
    apexes: tuple[int, ...] = ()
    odd: frozenset[int] | None = None
    group: tuple[Permutation, ...] = ()
    squares: tuple[tuple[int, ...], ...] = ()
    optional: frozenset[int] = frozenset()

    @cached_property
    def incident(self) -> tuple[tuple[int, ...], ...]:
        lists: list[list[int]] = [[] for _ in range(self.size)]
        for edge, (u, v) in enumerate(self.edges):
            lists[u].append(edge)
            lists[v].append(edge)
        return tuple(map(tuple, lists))

    @cached_property
    def _edge_between(self) -> dict[Edge, int]:
        return {pair: edge for edge, (u, v) in enumerate(self.edges) for pair in ((u, v), (v, u))}

    def name_of(self, vertex: int, name: Callable[[int], str]) -> str:
        """As in `c4`, or `c4/f5` for squares folded together. An added vertex is in brackets."""
        if vertex < len(self.squares):
            return "/".join(map(name, self.squares[vertex]))
        if vertex in self.apexes:
            return f"(apex{self.apexes.index(vertex) + 1})" if self.apexes[1:] else "(apex)"
        return f"(added{vertex - len(self.squares) + 1})"

    def other_end(self, edge: int, vertex: int) -> int:
        return sum(self.edges[edge]) - vertex

    def edge_image(self, edge: int, image: Permutation) -> int:
        u, v = self.edges[edge]
        return edge if (image[u], image[v]) == (u, v) else self._edge_between[image[u], image[v]]

    @property
    def plainly_none(self) -> bool:
        """True where degrees, connection or colours rule every cycle out."""
        if self.optional:
            needed = (edges for v, edges in enumerate(self.incident) if v not in self.optional)
            return len(self.edges) < 3 or any(len(edges) < 2 for edges in needed)
        return self.odd == frozenset() or not may_have_cycle(Graph.of(self.size, self.edges))


def may_have_cycle(graph: Graph) -> bool:
    if not graph.connected or min(map(len, graph.neighbours)) < 2:
        return False
    return graph.colours is None or 2 * sum(graph.colours) == graph.size
