"""Any graph from Python: a list of edges, a mapping to neighbours, or a networkx graph."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from knight_tours.text import quote
from tour_engine.errors import BadInput, TooLarge
from tour_engine.model.graph import Edge, Graph

MAX_NODES = MAX_EDGES = 1_000_000


class LabelledGraph(NamedTuple):
    graph: Graph
    labels: tuple[Hashable, ...]
    """The node at each vertex."""
    arcs: tuple[Edge, ...] | None = None
    """If its edges are one-way, each from its first vertex to its second."""


def read_graph(source: object, one_way: bool = False) -> LabelledGraph:
    nodes: Iterable[Hashable] = ()
    if hasattr(source, "is_directed") and hasattr(source, "nodes") and hasattr(source, "edges"):
        if one_way and not source.is_directed():
            raise BadInput("its edges have no direction, so it cannot be one-way")
        nodes, items, one_way = source.nodes, source.edges(), source.is_directed()
    elif isinstance(source, Mapping):
        if not all(isinstance(targets, Iterable) for targets in source.values()):
            raise BadInput("a graph given as a mapping needs a list of neighbours for each node")
        nodes, items = source, ((node, target) for node, targets in source.items() for target in targets)
    elif isinstance(source, Iterable) and not isinstance(source, bytes):
        items = source
    else:
        raise BadInput(
            f"{quote(source)} is not a board: give a size such as '6x8', the path of a mask, "
            "a list of edges or a networkx graph"
        )
    return labelled_graph(
        [end for item in islice(items, MAX_EDGES + 1) for end in _edge(item)], nodes, one_way
    )


def labelled_graph(ends: Sequence[Hashable], nodes: Iterable[Hashable], one_way: bool) -> LabelledGraph:
    """`ends` has the two ends of each edge in turn. The order of the edges makes no difference."""
    every = {*nodes, *ends}
    if len(ends) > 2 * MAX_EDGES or len(every) > MAX_NODES:
        raise TooLarge(f"the graph has more than {MAX_EDGES:,} nodes or edges, which is the limit")
    if not every:
        raise BadInput("the graph has no nodes")
    labels = list(every) if set(map(type, every)) in ({int}, {str}) else sorted(every, key=repr)
    with suppress(TypeError):
        labels = sorted(labels)  # type: ignore[type-var]
    vertices = map(dict(zip(labels, range(len(labels)), strict=True)).__getitem__, ends)
    pairs = list(zip(vertices, vertices, strict=True))
    arcs = tuple(sorted({(u, v) for u, v in pairs if u != v})) if one_way else None
    return LabelledGraph(Graph.of(len(labels), pairs), tuple(labels), arcs or None)


def directed(sign: str, remedy: str = "add --one-way") -> BadInput:
    return BadInput(f"it is a directed graph ({sign}): {remedy}")


def _edge(item: object) -> list[Hashable]:
    ends = list(islice(item, 3)) if isinstance(item, Iterable) and not isinstance(item, str | bytes) else []
    with suppress(TypeError):
        hash(tuple(ends))
        if len(ends) == 2 and all(end == end for end in ends):  # NaN would be a new node each time.
            return ends
    raise BadInput(f"{quote(item)} is not an edge: a graph is a list of pairs of hashable nodes")
