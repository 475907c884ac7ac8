"""Every tour of a question, once, in constant memory.

A fixed number of the prefix engine's shards are searched at a time, in *lanes*. In each round every lane
gets the same budget of nodes, and the round's tours come out lane by lane. So the order depends on neither
the workers nor the clock, and a shard with a long stretch without tours holds up no other.
"""

from collections.abc import Generator, Iterable, Iterator
from dataclasses import replace
from itertools import chain, islice

import joblib

from knight_tours.published import known
from knight_tours.question import Question
from knight_tours.running.workers import joblib_workers
from knight_tours.store.tours import MOST_TOURS, Block
from tour_engine.errors import NoTour, Unfinished
from tour_engine.plans import Shard
from tour_engine.prefix import listing
from tour_engine.prefix.forest import Forest, space_of
from tour_engine.prefix.plan import survey
from tour_engine.prefix.roots import directions
from tour_engine.prefix.search import Searching

_LANES = 16
_FIRST_TOURS, _MOST_SQUARES = 256, 1 << 19  # in one lane's round, which doubles from the first to the most
_NODES_A_TOUR = 8
_PATIENCE_NODES = 2_000_000
_FINDING_SECONDS = 60.0


class Listing:
    def __init__(self, question: Question, limit: int | None = None, jobs: int | None = None) -> None:
        """Raises `TooLarge` if the board has more squares than the prefix engine takes."""
        self.question, self.limit, self._jobs = question, limit, jobs
        self._forest = space_of(question.problem, symmetry=question.distinct)

    def estimate(self) -> float:
        """About how many tours will come."""
        forest = self._forest
        if values := known.lookup(self.question):
            tours: float = values[0].tours
        elif self.question.where:  # There is no telling how few are left.
            tours = 0.0
        else:
            surveyed = zip(survey(forest, least_seconds=0.1), forest.roots, strict=True)
            tours = sum(each.paths / len(root.group) for each, root in surveyed) * directions(forest.problem)
        return min(tours, MOST_TOURS, MOST_TOURS if self.limit is None else self.limit)

    def seconds(self) -> float:
        """About how long the whole search takes one worker."""
        return self._forest.seconds(survey(self._forest))

    def blocks(self) -> Generator[Block, None, None]:
        left = self.limit
        if left == 0:
            return
        for block in self._unlimited():
            yield block[:left]
            if left is not None and (left := left - len(block)) <= 0:
                return

    def _unlimited(self) -> Iterator[Block]:
        """Where a plain search is slow to find a first tour, it starts again beside one from the finder."""
        nodes, rounds = 0, self._rounds(listing.first_shards(self._forest, 4 * _LANES))
        for blocks, work in rounds:
            if blocks:
                rounds = chain([(blocks, work)], rounds)
                break
            if (nodes := nodes + work) > _PATIENCE_NODES and isinstance(self._forest, Forest):
                try:
                    rounds = self._rounds(listing.shards_around(self._forest, self._find_one()))
                except NoTour:
                    return
                except Unfinished:
                    pass
                break
        for blocks, _ in rounds:
            yield from blocks

    def _find_one(self) -> list[int]:
        from knight_tours.single.find import Search as Finder
        from knight_tours.single.find import goal_of
        from tour_engine.finding.effort import Effort

        route = Finder(replace(self.question, where=())).route(
            goal_of(self.question), Effort(seconds=_FINDING_SECONDS)
        )
        return list(map(int, route))

    def _rounds(self, shards: Iterable[Shard]) -> Iterator[tuple[list[Block], int]]:
        """Each round's blocks, and the nodes that it searched. No worker runs between rounds."""
        forest, problem = self._forest, self._forest.problem
        waiting = (forest.search(shard) for shard in shards)
        waiting = (search for search in waiting if not search.finished)
        workers = joblib_workers(self._jobs)
        lanes: list[Searching] = []
        tours, most = _FIRST_TOURS, _MOST_SQUARES // max(problem.graph.size, 1)
        forest.warm_up(paths=True)
        while lanes := [*lanes, *islice(waiting, _LANES - len(lanes))]:
            before = sum(search.nodes for search in lanes)
            # Short rounds are not worth starting workers for.
            jobs = min(workers.number, len(lanes)) if tours > 8 * _FIRST_TOURS or tours == most else 1
            turns = joblib.Parallel(n_jobs=jobs, backend=workers.backend, batch_size=1, max_nbytes=None)(
                joblib.delayed(_turn)(search, tours) for search in lanes
            )
            lanes = [search for search, _ in turns if not search.finished]
            if len(lanes) > len(turns) // 2:
                tours = min(2 * tours, most)
            blocks = [listing.as_asked(problem, paths) for _, paths in turns if len(paths)]
            yield blocks, sum(search.nodes for search, _ in turns) - before


def _turn(search: Searching, tours: int) -> tuple[Searching, Block]:
    """The search comes back too, since a worker in another process advances a copy."""
    return search, search.paths(_NODES_A_TOUR * tours, tours)
