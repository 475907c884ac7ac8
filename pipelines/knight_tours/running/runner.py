"""A run: one plan taken through its shards to its answer. Counts, strips, tables and samples all go this way.

A stored shard is trusted only if its plan has the same fingerprint here as where it was counted. If other
code counted it, one shard of the same origin must also come out the same here.
"""

import logging
import time
from collections.abc import Generator, Iterable, Sequence
from contextlib import closing
from dataclasses import replace
from datetime import UTC, datetime
from math import inf
from typing import Generic

from knight_tours import disk
from knight_tours.question import Question
from knight_tours.running import machine, memory, plans
from knight_tours.running.cover import Cover, deal, spread
from knight_tours.running.patience import Patience
from knight_tours.running.progress import Meter, busy
from knight_tours.running.workers import Workers, hired, run_shards
from knight_tours.settings import Settings
from knight_tours.store import shards as store
from knight_tours.store.recipes import Recipe
from knight_tours.store.rows import Figures
from knight_tours.store.shards import Log, Origin, Record, Stored, shard_name
from knight_tours.version import __version__
from tour_engine.errors import BadInput, Inconsistent
from tour_engine.plans import Answer, Plan, Shard, Values, code_digest

log = logging.getLogger(__name__)

_OTHER_MEANING = "they were counted by code that means something else by them"


class Run(Generic[Answer]):
    """Shards are saved if the settings name a results folder. `done` has the finished ones."""

    def __init__(self, plan: Plan[Answer], recipe: Recipe, settings: Settings) -> None:
        self.plan, self.recipe, self.settings = plan, recipe, settings
        self.title = str(recipe.question)
        self.done: dict[Shard, Record] = {}
        self._workers, self._pace = 1, 1.0
        self._numbers: dict[str, int] = {}
        """Workers are stored by number, as their names may tell of hosts."""
        self.own_bytes = 0
        """What this process holds beside the shards. It is measured before the first, unless it is set."""
        self.log: Log | None = None
        if settings.results is not None:
            parts = (settings.part.of,) if settings.part else ()
            origin = Origin(plan.fingerprint, code_digest(), settings.recount, parts)
            self.log = Log(settings.results, recipe, origin)

    def adopt(self, stored: Iterable[Stored], *, vouch: bool = True) -> None:
        """Take in those of the shards that mean the same as this plan's."""
        for each in stored:
            if not self.shares(each):
                if (each.recipe.question.key, each.recipe.plan) == (self.recipe.question.key, self.plan.id):
                    log.info("Ignoring shards in %s: %s.", each.folder, _OTHER_MEANING)
                continue
            if self.log and each.folder.parent == self.log.folder.parent and each.recipe.plan == self.plan.id:
                self.log.folder = each.folder  # It may be named after another file with the same board.
            new = [record for shard, record in each.records.items() if shard not in self.done]
            store.absorb(self.done, each)
            if vouch and new and each.origin.code != code_digest():
                witness = min(new, key=lambda record: (not any(record.values), record.cpu_seconds))
                for fault in self.differences(each, [witness.shard]):
                    raise Inconsistent(f"{fault}. Other code counted it: move that folder away, or --recount")

    def shares(self, stored: Stored) -> bool:
        """Plans that differ only in what costs time, such as the order of a sweep, share their shards."""
        recipe, fingerprint = stored.recipe, stored.origin.fingerprint
        if (recipe.question.key, recipe.purpose) != (self.recipe.question.key, self.plan.purpose):
            return False
        if fingerprint is None:  # Format 1 has none, and means what this code does by the same plan.
            try:
                fingerprint = (
                    self.plan if recipe.plan == self.plan.id else plans.rebuild(recipe)
                ).fingerprint
            except BadInput:
                return False
        return fingerprint == self.plan.fingerprint

    def differences(self, stored: Stored, shards: Sequence[Shard]) -> list[str]:
        """`compare`, counting from nothing and saving nothing."""
        again = Run(self.plan, self.recipe, replace(self.settings, results=None, part=None, force=True))
        again.title = f"{self.title}, recounting"
        return again.compare(stored, shards)

    def compare(self, stored: Stored, shards: Sequence[Shard]) -> list[str]:
        """Run these of another run's shards: a sentence on each that comes out differently."""
        took = sum(stored.records[shard].cpu_seconds for shard in shards)
        guessed = sum(map(self.plan.cost, shards))
        self._pace = took / guessed if took and guessed else 1.0
        self.run_exactly(shards)
        cover, faults = Cover(self.plan, self.done), []
        kept = f" in {self.log.folder}" if self.log else ""
        for shard in shards:
            old, new = (
                stored.records[shard].values,
                self.plan.added(piece.values for piece in cover.pieces(shard)),
            )
            if old != new:
                was, now = store.first_difference(old, new)
                faults.append(
                    f"{self.recipe.question}: shard {shard_name(shard)} is stored as {was} "
                    f"in {stored.folder}, but now counts as {now}{kept}"
                )
        return faults

    def totals(self) -> dict[Shard, Values]:
        """The values of the top-level shards that are covered exactly."""
        return {
            shard: self.plan.added(piece.values for piece in pieces)
            for shard, pieces in self._covered().items()
        }

    def missing(self) -> list[Shard]:
        return Cover(self.plan, self.done).missing(self._top())

    def answer(self) -> Answer | None:
        """None while shards are missing."""
        return None if self.missing() else self.plan.finish(self.totals())

    def progress(self) -> Meter:
        """How far the finished shards go."""
        return self._meter(self._top(), show=False)

    def complete(self) -> Answer | None:
        """Run what is missing of the plan or of this part. None if other parts are missing still."""
        for _ in self.steps():
            pass
        return self.answer()

    def steps(self) -> Generator[Record, None, None]:
        """As `complete`, yielding each shard. Whatever stops this, the finished ones are kept."""
        part = self.settings.part
        hand = deal(self.plan, part.of)[part.number - 1] if part else None
        if self.done and Cover(self.plan, self.done).missing(self._top() if hand is None else hand):
            log.info("%s: resuming from %d stored shards.", self.title, len(self.done))
        while True:
            wanted = self._top() if hand is None else hand
            if not (missing := Cover(self.plan, self.done).missing(wanted)):
                break
            with hired(self.settings) as workers:
                if not (self.plan.shares_work and workers.are_threads):
                    missing = spread(self.plan, missing, workers.cores)
                yield from self._run(missing, wanted, workers)
        if self.log and part and not self.settings.recount:  # Other parts may share the folder.
            self.adopt(store.read_shards([self.log.folder]))
        if self.log and (self.done or part):
            self.log.gather(self.done, whole=not self.missing())

    def run_exactly(self, shards: Sequence[Shard]) -> None:
        """Run these shards or their children, unless they are finished. A finished parent does not do."""
        if missing := Cover(self.plan, self.done).missing(shards, exactly=True):
            with hired(self.settings) as workers:
                for _ in self._run(missing, shards, workers):
                    pass

    def figures(self) -> Figures:
        records = [piece for pieces in self._covered().values() for piece in pieces]
        peaks = sorted(record.peak_bytes for record in records)[-self._workers :]
        own = (self.own_bytes or memory.interpreter_bytes()) + self.plan.shared_bytes
        # With uneven shares, the largest shards never ran together.
        most = inf if self.settings.dask else self.settings.memory or memory.default_budget()
        return Figures(
            engine=self.plan.engine,
            plan=self.plan.id,
            route=self.plan.route or None,
            shards=len(records),
            work=min(sum(record.work for record in records), 2**63 - 1),
            cpu_seconds=round(sum((record.cpu_seconds for record in records), 0.0), 6),
            wall_seconds=round(sum((record.wall_seconds for record in records), 0.0), 6),
            peak_bytes=int(max(own + max(peaks, default=0), min(own + sum(peaks), most))),
            version=__version__,
            machine="a Dask cluster" if self.settings.dask else machine.description(),
            finished_at=datetime.now(UTC),
        )

    def _top(self) -> list[Shard]:
        first = list(self.plan.shards())
        finished = {shard: self.done[shard].values for shard in first if shard in self.done}
        return first + list(self.plan.further_shards(finished))

    def _covered(self) -> dict[Shard, list[Record]]:
        cover = Cover(self.plan, self.done)
        return {shard: cover.pieces(shard) for shard in self._top() if not cover.missing([shard])}

    def _meter(self, wanted: Sequence[Shard], *, show: bool, workers: int = 1) -> Meter:
        title = f"{self.title}, part {self.settings.part}" if self.settings.part else self.title
        finished, seconds, left = Cover(self.plan, self.done).costs(wanted)
        total = finished + left
        return Meter(
            title, total, show=show, workers=workers, done=finished, cpu_seconds=seconds, pace=self._pace
        )

    def _run(
        self, shards: Sequence[Shard], wanted: Sequence[Shard], workers: Workers
    ) -> Generator[Record, None, None]:
        """`wanted` is what the meter measures: the shards, and those of the same work that are finished."""
        plan, settings = self.plan, self.settings
        meter = self._meter(wanted, show=settings.progress, workers=workers.cores)
        title, meter.total = meter.title, meter.done + sum(map(plan.cost, shards))  # Splitting adds cost.
        patience = Patience(self.recipe, settings, meter)
        if patience.ask():
            self.settings = replace(settings, force=True)
        if settings.results:
            disk.prepare(settings.results, "shards")
            import pyarrow.parquet  # noqa: F401 (now, so that its memory is counted)
        with busy(f"{title}: loading the kernels", show=settings.progress):
            plans.allow_compiling(settings)
            plan.warm_up()
        self.own_bytes, mark = self.own_bytes or memory.interpreter_bytes(), _counting_clock()
        try:
            with (
                meter,
                closing(
                    run_shards(plan, shards, workers, settings.memory, self.own_bytes, meter.note)
                ) as results,
            ):
                for shard, (values, work, peak), seconds, weight, busy_workers, worker in results:
                    before, mark = mark, _counting_clock()
                    times = round(seconds, 6), round(max(0.0, mark - before), 6)
                    number = self._numbers.setdefault(worker, len(self._numbers) + 1)
                    record = Record(shard, tuple(map(int, values)), int(work), *times, int(peak), number)
                    self.done[shard], self._workers = record, max(self._workers, busy_workers)
                    if self.log:
                        self.log.add(record)
                    meter.advance(weight, seconds, None if plan.shares_work else busy_workers)
                    yield record
                    patience.check()
        except KeyboardInterrupt:
            if self.log and self.done:
                self.log.flush()  # before saying so
                log.info("%s: %.1f%% is stored, and the same command carries on.", title, 100 * meter.share)
            raise
        finally:
            if self.log:
                self.log.flush()


def _counting_clock() -> float:
    """It stands still while a kernel is compiled, as one that only some shards need may be."""
    from tour_engine.native.jit import compile_seconds

    return time.monotonic() - compile_seconds()


def stored_for(keys: Iterable[str], settings: Settings, plan: str | None = None) -> list[Stored]:
    """The shards that a run of these questions may carry on from."""
    folders = store.shard_folders(settings.results, keys, plan) if settings.results else []
    return store.read_shards(folders, recount=settings.recount)


def start(plan: Plan[Answer], recipe: Recipe, settings: Settings, stored: Iterable[Stored]) -> Run[Answer]:
    run = Run(plan, recipe, settings)
    run.adopt(stored)
    return run


def run_of(
    question: Question, purpose: str, settings: Settings, stored: Sequence[Stored] | None = None
) -> Run[object]:
    """A run of the question's own plan, which carries on from any stored shards."""
    stored = stored_for([question.key], settings) if stored is None else stored
    return start(*plans.choose_plan(question, purpose, settings, stored), settings, stored)


def replay(stored: Sequence[Stored], settings: Settings, *, vouch: bool) -> Run[object]:
    """The run that the first of these belongs to, saving nothing. Raises BadInput if this code has none."""
    run = Run(plans.rebuild(stored[0].recipe), stored[0].recipe, replace(settings, results=None))
    for each in stored:
        if each.recipe.plan == run.plan.id and not run.shares(each):
            raise BadInput(f"the shards in {each.folder} cannot be used: {_OTHER_MEANING}")
    run.adopt(stored, vouch=vouch)
    return run
