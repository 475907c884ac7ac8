"""Running a plan's shards on workers, within a memory budget.

Invariant: the shards yielded, with those still waiting, are an exact cover of the shards given. A shard
that outgrows at least an equal share of memory, or whose worker is killed, is replaced by its children; one
that has none ends the round, and the next has fewer workers.
"""

import logging
import sys
import warnings
from collections import defaultdict, deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import BrokenExecutor
from contextlib import closing, contextmanager
from functools import partial
from itertools import islice, repeat, takewhile
from typing import Any, NamedTuple

from knight_tours.running import cluster
from knight_tours.running import memory as budgets
from knight_tours.running.memory import OutOfMemory
from knight_tours.running.parcels import Outcome, Parcel, Threaded, open_and_run
from knight_tours.running.uneven import UnevenRound
from knight_tours.settings import Settings
from knight_tours.store.shards import shard_name
from knight_tours.text import in_bytes, in_time
from tour_engine.errors import TooLarge
from tour_engine.plans import Plan, Shard, Tally

log = logging.getLogger(__name__)

_MOST_DEATHS = 6
_NOTABLE_LOSS_SECONDS = 60


class Done(NamedTuple):
    """A finished shard.

    Children share out their parent's lost seconds, and its cost: the weights add up to the costs given.
    """

    shard: Shard
    tally: Tally
    cpu_seconds: float
    weight: float
    workers: int


class Workers(NamedTuple):
    """A joblib backend or a Dask client, its number of workers, and how many can really run at once."""

    backend: Any
    client: Any
    number: int
    cores: int


def joblib_workers(jobs: int | None) -> Workers:
    """Those that `joblib.parallel_config` asks for; by default, a thread for each usable core."""
    import joblib

    with joblib.parallel_config() as config:
        prefer = "processes" if config["prefer"] == "processes" else "threads"
    backend = joblib.parallel.get_active_backend(prefer=prefer)[0]
    if client := getattr(backend, "client", None):
        return Workers(backend, client, threads := cluster.threads(client), threads)
    number = max(1, backend.effective_n_jobs(jobs or joblib.parallel.get_active_backend()[1] or -1))
    return Workers(backend, None, number, min(number, int(joblib.cpu_count())))


@contextmanager
def hired(settings: Settings) -> Iterator[Workers]:
    if settings.dask is None:
        yield joblib_workers(settings.jobs)
    else:
        with cluster.connect(settings.dask) as client:
            yield Workers(None, client, threads := cluster.threads(client), threads)


def run_shards(
    plan: Plan[Any], shards: Iterable[Shard], workers: Workers, memory: int | None = None, own: int = 0
) -> Generator[Done, None, None]:
    """Run the shards, costly ones first and equal ones in order, and yield them as they finish.

    `memory` is for the whole process tree, and `own` is what this process needs of it. Closing the generator,
    or an exception in it, cancels the shards in progress.
    """
    queue, most = _Queue(plan, shards), workers.number
    budget, own = memory or budgets.default_budget(), own or budgets.interpreter_bytes()
    while queue.waiting:
        wanted = min(most, len(queue.waiting))
        queue.refill, queue.on_split = wanted == most, None
        if workers.client:
            shares = budgets.Shares(most, (memory or 0) // most)
            outcomes = cluster.outcomes(workers.client, (*Parcel.of(plan, shares.each),), queue.feed(), most)
        else:
            threads = getattr(workers.backend, "uses_threads", False)
            shares = budgets.share_out(budget, own, plan.shared_bytes, wanted, threads=threads)
            outcomes = _on_joblib(plan, queue, workers.backend, shares)
        try:
            with closing(outcomes):
                yield from queue.take(outcomes, shares.workers)
        finally:
            plan.cool_down()
        if queue.stuck:
            if shares.workers == 1 or workers.client:
                share = (
                    "what a Dask thread" if workers.client else f"the {in_bytes(shares.each)} that a worker"
                )
                raise OutOfMemory(
                    f"a shard that cannot be split needs more than {share} can have; raise --memory"
                )
            most = shares.workers * 2 // 3
            queue.retry_stuck()


def _on_joblib(
    plan: Plan[Any], queue: "_Queue", backend: Any, shares: budgets.Shares
) -> Generator[Outcome, None, None]:
    import joblib

    threaded, delayed = Threaded(plan), joblib.delayed

    def take_turn(uneven: UnevenRound) -> Outcome | None:
        with uneven.turn() as task:
            if task:
                queue.start(task[0], cramped=task[1] < shares.each)
            return task and threaded(*task)

    if not getattr(backend, "supports_sharedmem", False):
        calls = map(delayed(partial(open_and_run, Parcel.of(plan, shares.each))), queue.feed())
    elif uneven := UnevenRound.of(plan, queue.costs(), shares, queue.outgrown):
        queue.on_split = uneven.put_first
        calls = map(delayed(take_turn), takewhile(UnevenRound.is_on, repeat(uneven)))
    else:
        calls = map(delayed(threaded), queue.feed(), repeat(shares.each))
    parallel = partial(joblib.Parallel, n_jobs=shares.workers, backend=backend, batch_size=1)
    results: Any = ()
    try:
        if shares.workers == 1 or backend.supports_return_generator:
            results = parallel(return_as="generator_unordered")(calls)
            yield from filter(None, results)  # A filter leaves them open until threads are told to stop.
        else:
            with parallel() as pool:  # This backend gives results only at a call's end, so calls are short.
                while some := list(islice(calls, shares.workers)):
                    yield from filter(None, pool(some))
    finally:
        threaded.stop()
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # joblib warns of the results that nobody will read.
            getattr(results, "close", lambda: None)()


class _Queue:
    """The shards still to run. joblib's threads take from it while the parent puts children back."""

    def __init__(self, plan: Plan[Any], shards: Iterable[Shard]) -> None:
        self.split, self.cost = plan.split, plan.cost
        self.weights = {shard: self.cost(shard) for shard in shards}
        self.waiting = deque(sorted(self.weights, key=lambda shard: -self.weights[shard]))
        self.spent = defaultdict[Shard, float](float)
        self.started: dict[Shard, bool] = {}
        """For each, whether it has less than an equal share of memory."""
        self.outgrown: set[Shard] = set()
        """Those for which that was too little."""
        self.stuck: list[Shard] = []
        self.deaths = 0
        """Since a shard last finished."""
        self.refill = True
        """Whether children join the round in progress. They do not if a new round would have more workers."""
        self.on_split: Callable[[list[Shard]], None] | None = None

    def feed(self) -> Iterator[Shard]:
        left = sys.maxsize if self.refill else len(self.waiting)
        while self.waiting and left and not self.stuck:
            shard, left = self.waiting.popleft(), left - 1
            self.started[shard] = False
            yield shard

    def costs(self) -> dict[Shard, float]:
        return {shard: self.weights[shard] for shard in self.waiting}

    def start(self, shard: Shard, *, cramped: bool) -> None:
        """Out of its turn."""
        self.waiting.remove(shard)
        self.started[shard] = cramped

    def take(self, outcomes: Iterator[Outcome], workers: int) -> Iterator[Done]:
        try:
            for shard, tally, seconds in outcomes:
                cramped = self.started.pop(shard)
                self.spent[shard] += seconds
                if tally is not None:
                    self.deaths = 0
                    yield Done(shard, tally, self.spent.pop(shard), self.weights[shard], workers)
                    continue
                if seconds >= _NOTABLE_LOSS_SECONDS:
                    log.info("Shard %s outgrew its memory after %s.", shard_name(shard), in_time(seconds))
                if cramped:
                    self.outgrown.add(shard)
                    self.waiting.appendleft(shard)
                elif not self.divide(shard):
                    self.stuck.append(shard)
        except BrokenExecutor:
            self.survive_death(workers)

    def divide(self, shard: Shard) -> bool:
        children = sorted(self.split(shard), key=self.cost)
        total = sum(map(self.cost, children))
        for child in children:
            share = self.cost(child) / total if total else 1 / len(children)
            self.weights[child], self.spent[child] = share * self.weights[shard], share * self.spent[shard]
        (self.waiting.extendleft if self.refill else self.waiting.extend)(children)
        if self.on_split:
            self.on_split(children)
        return bool(children)

    def retry_stuck(self) -> None:
        self.waiting.extendleft(self.stuck)
        self.stuck = []

    def survive_death(self, workers: int) -> None:
        """Nobody says which shard killed a worker: it is one of the oldest that have not come back."""
        lost, self.started = list(self.started), {}
        self.deaths += 1
        if self.deaths > _MOST_DEATHS:
            raise TooLarge("workers keep being killed, probably for want of memory; lower --memory")
        self.waiting.extendleft(reversed(lost[workers:]))
        for shard in lost[:workers]:
            if not self.divide(shard):
                self.waiting.appendleft(shard)
