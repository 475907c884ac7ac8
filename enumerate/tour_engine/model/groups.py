"""Small groups of permutations."""

from collections.abc import Iterable

from tour_engine.model.graph import Edge, Graph, Permutation

Group = tuple[Permutation, ...]
"""Every member once, identity first."""


def after(a: Permutation, b: Permutation) -> Permutation:
    """First b, then a."""
    return tuple(map(a.__getitem__, b))


def conjugate(image: Permutation, by: Permutation) -> Permutation:
    """What `image` does to a tour, this does to the tour's image under `by`."""
    result = list(image)
    for v, target in enumerate(image):
        result[by[v]] = by[target]
    return tuple(result)


def powers(image: Permutation) -> Group:
    found = [tuple(range(len(image)))]
    while (power := after(image, found[-1])) != found[0]:
        found.append(power)
    return tuple(found)


def edge_image(image: Permutation, edge: Edge) -> Edge:
    u, v = image[edge[0]], image[edge[1]]
    return (u, v) if u < v else (v, u)


def keeps(image: Permutation, edges: Iterable[Edge]) -> bool:
    """Whether these edges, each with its smaller vertex first, go to each other."""
    own = set(edges)
    return all(edge_image(image, edge) in own for edge in own)


def colours_allow_turn(graph: Graph, image: Permutation) -> bool:
    """A symmetry that moves a cycle some steps along itself swaps the colours exactly if they are odd."""
    order = len(powers(image))
    return graph.colours is None or order == 1 or graph.size // order % 2 == graph.colours[image[0]]
