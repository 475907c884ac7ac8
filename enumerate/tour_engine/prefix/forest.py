"""All the search trees of a problem: one, unless it wants symmetric tours, which have a tree for each fold.

The roots are numbered through all the trees, so a shard is named as in a single tree.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property, partial

import numpy as np

from tour_engine.errors import Inconsistent
from tour_engine.model.fixing import chosen, generators, ways
from tour_engine.model.problem import Problem
from tour_engine.plans import Shard
from tour_engine.prefix.folds import Fold, folds
from tour_engine.prefix.fragments import Squares
from tour_engine.prefix.rambles import Rambles
from tour_engine.prefix.roots import Root
from tour_engine.prefix.scored import Scored
from tour_engine.prefix.search import Estimate, Search, Searching, Space, Tree, batch_of

_SIFTING_SECONDS, _SCORING_SECONDS = 4e-9, 6e-9
"""For each node and each square of the board, where every tour must be written out and looked at."""


def space_of(problem: Problem, *, symmetry: bool) -> Space:
    return (Forest if problem.is_whole_and_two_way else Rambles)(problem, symmetry=symmetry)


class Forest(Space):
    def __init__(self, problem: Problem, *, symmetry: bool, bitboards: bool = True) -> None:
        super().__init__(problem)
        self.is_folded = generators(problem) != [problem.group[0]]
        self.symmetry = (
            symmetry and not self.is_folded and problem.keeping_scores(problem.group) == problem.group
        )
        searches: list[tuple[Problem | None, Fold | None]] = [(replace(problem, symmetric=None), None)]
        if self.is_folded:
            searches = [(fold.folded(), fold) for fold in folds(problem)]
        self.trees = [
            (Tree(each, symmetry=self.symmetry, bitboards=bitboards), fold) for each, fold in searches if each
        ]

    @cached_property
    def _homes(self) -> list[tuple[int, int]]:
        """Each root's tree, and its number there."""
        return [
            (index, root) for index, (tree, _) in enumerate(self.trees) for root in range(len(tree.roots))
        ]

    @cached_property
    def roots(self) -> list[Root]:
        return [root for tree, _ in self.trees for root in tree.roots]

    @property
    def node_seconds(self) -> float:
        sifting = _SIFTING_SECONDS * self.problem.graph.size if self.problem.symmetric else 0.0
        scoring = _SCORING_SECONDS * self.problem.graph.size * self.problem.is_scored
        return max((tree.node_seconds for tree, _ in self.trees), default=0.0) + sifting + scoring

    @property
    def table_bytes(self) -> int:
        return sum(tree.adjacent.nbytes * (20 if fold else 1) for tree, fold in self.trees)

    def _find(self, shard: Shard) -> tuple[Tree, Fold | None, Shard]:
        index, root = self._homes[shard[0]]
        return *self.trees[index], (root, *shard[1:])

    def locate(self, tour: Sequence[int]) -> tuple[Tree, int, Sequence[int]]:
        """The tree that yields a wanted tour or its class, its first root's number, and the path there."""
        problem, first = self.problem, 0
        images = np.array(problem.group, np.int16)[: None if problem.distinct else 1, list(tour)]
        for tree, fold in self.trees:
            if fold is None:
                return tree, first, tour
            (way,) = ways(images, [generators(problem)[fold.source]], problem.kind == "closed")
            fixed = images[way == (-1 if fold.reverses else 1)]
            for kept in fixed[chosen(problem, fixed, fold.source)].tolist():
                return tree, first, fold.path_of(kept)
            first += len(tree.roots)
        raise Inconsistent("a tour was found that the prefix engine's search does not hold")

    def children(self, shard: Shard) -> Iterator[Shard]:
        tree, _, own = self._find(shard)
        return ((*shard, child[-1]) for child in tree.children(own))

    def prefix(self, shard: Shard, name: Callable[[int], str]) -> str:
        """See `Tree.prefix`. Where there are several trees, they count from 1."""
        tree, fold, own = self._find(shard)
        text = tree.prefix(own, partial(fold.name_of, name=name) if fold else name)
        return f"fold {self._homes[shard[0]][0] + 1}: {text}" if len(self.trees) > 1 else text

    def estimate(self, shard: Shard, width: int) -> Estimate:
        tree, _, own = self._find(shard)
        return tree.estimate(own, width)

    def search(self, shard: Shard) -> Searching:
        tree, fold, own = self._find(shard)
        search = Search(tree, own)
        sifted: Searching = Sieve(self.problem, search, fold) if self.problem.symmetric else search
        return Scored(self.problem, self.gains, sifted) if self.problem.is_scored else sifted

    def warm_up(self, *, paths: bool) -> None:
        for tree, fold in self.trees:
            tree.warm_up(paths=paths or self.problem.symmetric is not None or self.problem.is_scored)
            if fold:
                fold.unfold(
                    fold.courses(np.zeros((0, len(tree.degrees)), np.int16)), np.zeros(2, np.int64), 1
                )


class Sieve:
    """Like a `Search`, whose paths it unfolds, keeping those that the problem wants."""

    def __init__(self, problem: Problem, search: Search, fold: Fold | None) -> None:
        # A search that is not folded chooses one tour from each class by itself.
        self._problem = problem if fold else replace(problem, distinct=False)
        self._search, self._fold = search, fold
        self._courses: Squares = np.empty((0, 0), np.int16)
        self._cursor = np.zeros(2, np.int64)

    @property
    def nodes(self) -> int:
        return self._search.nodes

    @property
    def finished(self) -> bool:
        return self._search.finished and bool(self._cursor[0] == len(self._courses))

    def tally(self, budget: int) -> Mapping[int, int]:
        return {0: len(self.paths(budget, batch_of(self._problem.graph.size)))}

    def paths(self, budget: int, most: int) -> Squares:
        if self._fold is None:
            tours = self._search.paths(budget, most)
        else:
            if self._cursor[0] == len(self._courses):
                self._courses, self._cursor[:] = self._fold.courses(self._search.paths(budget, most)), 0
            tours = self._fold.unfold(self._courses, self._cursor, most)
        return tours[chosen(self._problem, tours, self._fold.source if self._fold else 0)]
