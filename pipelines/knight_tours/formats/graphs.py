"""Any undirected graph from Python: a list of edges, a mapping to neighbours, or a networkx graph."""

from collections.abc import Hashable, Iterable, Mapping
from itertools import islice
from typing import Any

from knight_tours.text import quote
from tour_engine.errors import BadInput, TooLarge
from tour_engine.graph import Graph

MAX_EDGES = 1_000_000


def read_graph(source: Any) -> tuple[Graph, tuple[Hashable, ...]]:
    """The graph, and the node at each of its vertices. The order of the edges makes no difference."""
    nodes: set[Hashable] = set()
    if hasattr(source, "is_directed") and hasattr(source, "nodes"):
        if source.is_directed():
            raise BadInput(
                "the graph is directed, but tours need an undirected one: use graph.to_undirected()"
            )
        nodes.update(source.nodes)
        items = source.edges()
    elif isinstance(source, Mapping):
        if not all(isinstance(targets, Iterable) for targets in source.values()):
            raise BadInput("a graph given as a mapping needs a list of neighbours for each node")
        nodes.update(source)
        items = ((node, target) for node, targets in source.items() for target in targets)
    elif isinstance(source, Iterable) and not isinstance(source, bytes):
        items = source
    else:
        raise BadInput(
            f"{quote(source)} is not a board: give a size such as '6x8', the path of a mask, "
            "a list of edges or a networkx graph"
        )
    edges = [_edge(item) for item in islice(items, MAX_EDGES + 1)]
    if len(edges) > MAX_EDGES:
        raise TooLarge(f"the graph has more than {MAX_EDGES:,} edges, which is the limit")
    nodes.update(*edges)
    if not nodes:
        raise BadInput("the graph has no nodes")
    labels = _in_order(nodes)
    vertex = {label: index for index, label in enumerate(labels)}
    return Graph.of(len(labels), ((vertex[a], vertex[b]) for a, b in edges)), labels


def _edge(item: Any) -> tuple[Hashable, Hashable]:
    try:
        if not isinstance(item, str | bytes):
            a, b = item
            hash((a, b))
            if a == a and b == b:  # NaN, a table's missing value, would be a new node each time.
                return a, b
    except (TypeError, ValueError):
        pass
    raise BadInput(f"{quote(item)} is not an edge: a graph is a list of pairs of hashable nodes")


def _in_order(nodes: set[Any]) -> tuple[Hashable, ...]:
    labels = sorted(nodes, key=repr)
    try:
        return tuple(sorted(labels))
    except TypeError:
        return tuple(labels)
