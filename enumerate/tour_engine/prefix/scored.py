"""A search whose paths are scored: for a census, or to keep those that meet the problem's demands."""

from collections.abc import Mapping

import numpy as np

from tour_engine.model.problem import Problem
from tour_engine.native.bits import Array
from tour_engine.prefix.fragments import Squares
from tour_engine.prefix.search import Searching, batch_of
from tour_engine.scoring import Gains, words_of


class Scored:
    def __init__(self, problem: Problem, gains: Gains, search: Searching) -> None:
        self._problem, self._gains, self._search = problem, gains, search

    @property
    def nodes(self) -> int:
        return self._search.nodes

    @property
    def finished(self) -> bool:
        return self._search.finished

    def tally(self, budget: int) -> Mapping[int, int]:
        paths, words = self._next(budget, batch_of(self._problem.graph.size))
        return tally_of(self._problem, words, *paths[:, [0, -1]].T.astype(np.int64))

    def paths(self, budget: int, most: int) -> Squares:
        paths, words = self._next(budget, most)
        kept: Squares = paths[self._problem.scoring.passes(words)]
        return kept

    def _next(self, budget: int, most: int) -> tuple[Squares, Array]:
        paths = self._search.paths(budget, most)
        return paths, words_of(self._gains, paths, self._problem.kind == "closed")


def tally_of(problem: Problem, words: Array, starts: Array, ends: Array) -> Mapping[int, int]:
    words, tours = np.unique(words + problem.scoring.ends(starts, ends), return_counts=True)
    return dict(zip(words.tolist(), tours.tolist(), strict=True))
