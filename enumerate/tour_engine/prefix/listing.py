"""What a listing needs of the search: shards at once, even of a hopeless tree, and paths as tours."""

from collections import deque
from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np

from tour_engine.errors import Inconsistent
from tour_engine.model.fixing import neighbour_table
from tour_engine.model.problem import Problem
from tour_engine.plans import Shard
from tour_engine.prefix.forest import Forest
from tour_engine.prefix.fragments import Squares
from tour_engine.prefix.roots import Root, directions
from tour_engine.prefix.search import Space, Tree


def first_shards(forest: Space, wanted: int) -> Sequence[Shard]:
    """An exact cover of the search, cut breadth first into about `wanted` shards if its roots are fewer."""
    shards: deque[Shard] = deque((root,) for root in range(len(forest.roots)))
    for _ in range(2 * wanted):
        if not 0 < len(shards) < wanted:
            break
        shard = shards.popleft()
        shards.extend(list(forest.children(shard)) or [shard])
    return shards


def shards_around(forest: Forest, tour: Sequence[int]) -> Iterator[Shard]:
    """An exact cover of the search that starts with a known tour, or its image, and widens from it."""
    tree, first, path = forest.locate(tour)
    root, moves = _locate(tree, path)
    shard: Shard = (root,)
    passed: list[Shard] = []
    while children := list(tree.children(shard)):
        square = tree.begin(shard)[3]
        shard = next(child for child in children if frozenset((square, child[-1])) in moves)
        passed += [child for child in reversed(children) if child != shard]
    yield from ((first + root, *each[1:]) for each in (shard, *reversed(passed)))
    yield from ((other,) for other in range(len(forest.roots)) if other != first + root)


def _locate(tree: Tree, tour: Sequence[int]) -> tuple[int, set[frozenset[int]]]:
    """The root that holds an image of the tour, and that image's moves: its class's representative's."""
    problem = tree.problem
    closed = problem.kind == "closed"
    group = problem.group if tree.symmetry else problem.group[:1]
    paths = np.array(group)[:, list(tour)]
    for _, path in sorted(zip(neighbour_table(paths, closed).tolist(), paths.tolist(), strict=True)):
        ends = frozenset((path[0], path[-1]))
        moves = {ends, *map(frozenset, pairwise(path))}
        for number, root in enumerate(tree.roots):
            if (closed or frozenset(root.taken[0]) == ends) and _agrees(root, moves):
                return number, moves
    raise Inconsistent("a tour was found that the prefix engine's search does not hold")


def _agrees(root: Root, moves: set[frozenset[int]]) -> bool:
    return moves.issuperset(map(frozenset, root.taken)) and moves.isdisjoint(map(frozenset, root.banned))


def as_asked(problem: Problem, paths: Squares) -> Squares:
    """The problem's tours that these paths of one search stand for.

    A closed tour is numbered from its start, or to its end, or else from the first square of the board.
    """
    if directions(problem) == 2:
        paths = np.concatenate([paths, paths[:, ::-1]])
    if (
        problem.kind != "closed"
        or None not in (problem.start, problem.end)
        or not problem.is_whole_and_two_way
    ):
        return paths
    to_end = problem.end is not None
    place = (paths == (problem.end if to_end else problem.start or 0)).argmax(axis=1) + to_end
    windows = np.lib.stride_tricks.sliding_window_view(np.hstack([paths, paths]), paths.shape[1], axis=1)
    turned: Squares = windows[np.arange(len(paths)), place]
    return turned
