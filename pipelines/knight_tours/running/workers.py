"""Running a plan's shards on workers, within a memory budget.

Invariant: the shards yielded, with those still waiting, are an exact cover of the shards given. They run in
*rounds*, each with equal shares of memory: first those that have use for the most, few at a time.

A shard that outgrows its share waits for a larger one if workers can share its work, and is otherwise
replaced by its children, as is one whose worker is killed twice. One that has no children ends the round,
and the next has fewer workers.
"""

import logging
import sys
import warnings
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import BrokenExecutor
from contextlib import closing, contextmanager
from functools import partial
from itertools import islice, repeat
from math import inf
from typing import TYPE_CHECKING, Any, NamedTuple

from knight_tours.running import cluster, machine
from knight_tours.running import memory as budgets
from knight_tours.running.memory import OutOfMemory
from knight_tours.running.parcels import Parcel, parcel_of, run_parcel
from knight_tours.running.team import Listener, Outcome, Team
from knight_tours.settings import Settings
from knight_tours.store.shards import shard_name
from knight_tours.text import in_bytes, in_time
from tour_engine.errors import BadInput, TooLarge
from tour_engine.plans import Plan, Shard, Tally

if TYPE_CHECKING:
    from distributed import Client

log = logging.getLogger(__name__)

_MOST_DEATHS = 12
_NOTABLE_LOSS_SECONDS = 60


class Done(NamedTuple):
    """A finished shard.

    Children share out their parent's lost seconds, and its cost: the weights add up to the costs given.
    `worker` tells apart the threads, of any process, that ran the shards.
    """

    shard: Shard
    tally: Tally
    cpu_seconds: float
    weight: float
    workers: int
    worker: str


class Workers(NamedTuple):
    """A joblib backend or a Dask client, its number of workers, and how many can really run at once."""

    backend: Any
    client: "Client | None"
    number: int
    cores: int
    most: float = inf
    """A limit on the shards in progress, however many workers join a cluster."""

    @property
    def are_threads(self) -> bool:
        return bool(getattr(self.backend, "supports_sharedmem", False))


def joblib_workers(jobs: int | None) -> Workers:
    """Those that `joblib.parallel_config` asks for; by default, a thread for each usable core."""
    import joblib

    with joblib.parallel_config() as config:
        prefer = "processes" if config["prefer"] == "processes" else "threads"
    backend = joblib.parallel.get_active_backend(prefer=prefer)[0]
    if client := getattr(backend, "client", None):
        return _dask_workers(client, jobs)
    asked, cores = jobs or joblib.parallel.get_active_backend()[1] or -1, machine.cores()
    number = max(1, backend.effective_n_jobs(asked if asked > 0 else max(1, cores + 1 + asked)))
    return Workers(backend, None, number, min(number, cores))


@contextmanager
def hired(settings: Settings) -> Iterator[Workers]:
    if settings.dask is None:
        yield joblib_workers(settings.jobs)
    else:
        with cluster.connect(settings.dask) as client:
            yield _dask_workers(client, settings.jobs)


def _dask_workers(client: "Client", jobs: int | None) -> Workers:
    threads = int(min(cluster.threads(client), jobs or inf))
    return Workers(None, client, threads, threads, jobs or inf)


def run_shards(
    plan: Plan[object],
    shards: Iterable[Shard],
    workers: Workers,
    memory: int | None = None,
    own: int = 0,
    listener: Listener = lambda *_: None,
) -> Generator[Done, None, None]:
    """Run the shards, costly ones first and equal ones in order, and yield them as they finish.

    `memory` is for the whole process tree, and `own` is what this process needs of it. `listener` hears of
    shards in progress on threads, by their cost so far. Closing the generator, or an exception in it, cancels
    the shards in progress.
    """
    queue, most, too_small = _Queue(plan, shards), workers.number, 0
    budget, own = memory or budgets.default_budget(), own or budgets.interpreter_bytes()

    def in_cost(shard: Shard, share: float, seconds: float) -> None:
        listener(shard, share * queue.weights[shard], seconds)

    while queue.waiting:
        if workers.client:
            shares = budgets.Shares(most, budgets.LEAST_SHARE)
            outcomes = cluster.outcomes(
                workers.client, plan, queue.feed, memory or inf, too_small, workers.most
            )
        else:
            at_once = queue.begin_round(most, budget - own)
            threads = getattr(workers.backend, "uses_threads", False)
            shares = budgets.share_out(budget, own, plan.shared_bytes, at_once, threads=threads)
            outcomes = _on_joblib(plan, queue, workers, shares, in_cost)
        try:
            with closing(outcomes):
                yield from queue.take(
                    outcomes, shares, can_have_more=not workers.client and shares.workers > 1
                )
        finally:
            plan.cool_down()
        if queue.stuck:
            too_small = max(queue.stuck.values())
            if not workers.client and not (most := shares.workers * 2 // 3):
                raise OutOfMemory(
                    f"a shard that cannot be split needs more than the {in_bytes(too_small)} "
                    "that a worker can have; raise --memory"
                )
            queue.waiting.extendleft(queue.stuck)
            queue.stuck = {}


def _in_a_process(parcel: Parcel, shard: Shard, memory: int, workers: int) -> Outcome:
    if (outcome := run_parcel(parcel, shard, memory, workers)) is None:
        raise BadInput("knight-tours has changed on disk since this run began: start it again")
    return outcome


def _on_joblib(
    plan: Plan[object], queue: "_Queue", workers: Workers, shares: budgets.Shares, listener: Listener
) -> Generator[Outcome, None, None]:
    import joblib

    team, backend = Team(plan, workers.cores, listener), workers.backend
    each_has = max(1, workers.cores // shares.workers)
    run = team if workers.are_threads else partial(_in_a_process, parcel_of(plan), workers=each_has)
    calls = map(joblib.delayed(run), queue.feed(), repeat(shares.each))
    parallel = partial(joblib.Parallel, n_jobs=shares.workers, backend=backend, batch_size=1)
    results: Iterable[Outcome | None] = ()
    try:
        if shares.workers == 1 or backend.supports_return_generator:
            results = parallel(return_as="generator_unordered")(calls)
            yield from filter(None, results)  # A filter leaves them open until threads are told to stop.
        else:
            with parallel() as pool:  # This backend gives results only at a call's end, so calls are short.
                while some := list(islice(calls, shares.workers)):
                    yield from filter(None, pool(some))
    finally:
        team.stop()
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # joblib warns of the results that nobody will read.
            getattr(results, "close", lambda: None)()


class _Queue:
    """The shards still to run. joblib's threads take from it while the parent puts children back."""

    def __init__(self, plan: Plan[object], shards: Iterable[Shard]) -> None:
        self.plan, self.cost = plan, plan.cost
        self.weights = {shard: self.cost(shard) for shard in shards}
        self.waiting = deque(sorted(self.weights, key=lambda shard: -self.weights[shard]))
        self.spent = defaultdict[Shard, float](float)
        self.started: list[Shard] = []
        self.later: list[Shard] = []
        """Those that wait for a round with other shares of memory."""
        self.ample: dict[Shard, float] = {}
        """The bytes that each has use for, as far as is known."""
        self.stuck: dict[Shard, int] = {}
        """Those that cannot be split, and the bytes that were too few."""
        self.losses = Counter[Shard]()
        """How often each one's worker was killed."""
        self.deaths = 0.0
        """How often as many shards were lost as run at once, since one last finished."""
        self.refill = True
        """Whether children join the round in progress. They do not if a new round would have more workers."""
        self.belongs: Callable[[Shard], bool] = lambda _: True
        """Whether a shard belongs to the round in progress."""

    def begin_round(self, most: int, memory: int) -> int:
        """How many shards are to run at once. Those that have use for the most memory come first."""

        def fitting(shard: Shard) -> int:
            if shard not in self.ample:
                self.ample[shard] = self.plan.ample_bytes(shard)
            return budgets.fitting(self.ample[shard], most, memory)

        fewest = min(map(fitting, self.waiting))
        self.belongs = lambda shard: fitting(shard) == fewest
        # joblib runs a lone worker in this process, which is no place for a shard that may kill it.
        number = min(most, max(min(fewest, len(self.waiting)), 1 + bool(self.losses)))
        self.refill = number >= fewest
        return number

    def feed(self) -> Iterator[Shard]:
        left = sys.maxsize if self.refill else len(self.waiting)
        while self.waiting and left and not self.stuck:
            shard, left = self.waiting.popleft(), left - 1
            if self.belongs(shard):
                self.started.append(shard)
                yield shard
            else:
                self.later.append(shard)

    def take(
        self, outcomes: Iterator[Outcome], shares: budgets.Shares, can_have_more: bool
    ) -> Iterator[Done]:
        try:
            for shard, tally, seconds, worker, memory, killed in outcomes:
                running = min(len(self.started), shares.workers)
                self.started.remove(shard)
                self.spent[shard] += seconds
                if tally is not None:
                    self.deaths = 0
                    yield Done(
                        shard, tally, self.spent.pop(shard), self.weights[shard], shares.workers, worker
                    )
                    continue
                if seconds >= _NOTABLE_LOSS_SECONDS:
                    log.info("Shard %s outgrew its memory after %s.", shard_name(shard), in_time(seconds))
                if killed:
                    self.lose(shard, running)
                elif memory < shares.each:  # Dask has moved it.
                    self.waiting.appendleft(shard)
                elif can_have_more and self.plan.shares_work and not self.losses:
                    self.ample[shard] = max(2 * memory, 2 * self.ample[shard])
                    self.later.append(shard)
                elif not self.divide(shard):
                    self.stuck[shard] = memory
        except BrokenExecutor:  # Every process is gone. They had the oldest shards that have not come back.
            lost, unrun, self.started = self.started[: shares.workers], self.started[shares.workers :], []
            self.waiting.extendleft(reversed(unrun))
            for shard in lost:
                self.lose(shard, len(lost))
        self.waiting, self.later = deque([*self.later, *self.waiting]), []

    def divide(self, shard: Shard) -> bool:
        children = sorted(self.plan.split(shard), key=self.cost)
        total = sum(map(self.cost, children))
        for child in children:
            share = self.cost(child) / total if total else 1 / len(children)
            self.weights[child], self.spent[child] = share * self.weights[shard], share * self.spent[shard]
        (self.waiting.extendleft if self.refill else self.waiting.extend)(children)
        return bool(children)

    def lose(self, shard: Shard, running: int) -> None:
        """Nobody says whether this shard killed its worker, so the first time it is retried whole."""
        self.losses[shard] += 1
        self.deaths += 1 / running
        if self.deaths > _MOST_DEATHS:
            raise TooLarge("workers keep being killed, probably for want of memory; lower --memory")
        if self.losses[shard] == 1 or not self.divide(shard):
            self.waiting.appendleft(shard)
