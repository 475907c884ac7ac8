"""Workers that share one shard's chores."""

import gc
import threading
import time
import weakref
from dataclasses import dataclass

import pytest

from fake_engine import FakePlan
from knight_tours.running.team import Team
from tour_engine.plans import ShardTooLarge, Tally


@dataclass
class Chores(FakePlan):
    """A shard's values are what `work` gives for each of six chores."""

    work: object = None

    def run(self, shard, limits):
        return Tally(tuple(limits.map(lambda chore: self.work(chore, limits), range(6))), 0, 0)


def test_idle_workers_help_and_results_keep_their_order():
    together = threading.Barrier(3, timeout=30)
    outcome = Team(Chores(work=lambda chore, _: (together.wait(), chore)[1]), 3)((0,), 1)
    assert outcome.tally.values == tuple(range(6))


def test_a_lone_worker_does_every_chore_itself():
    outcome = Team(Chores(work=lambda *_: threading.get_ident()), 1)((0,), 1)
    assert set(outcome.tally.values) == {threading.get_ident()}


def test_a_shard_is_charged_with_its_helpers_time():
    together = threading.Barrier(3, timeout=30)

    def work(*_):
        together.wait()
        end = time.thread_time() + 0.01
        while time.thread_time() < end:
            pass

    assert Team(Chores(work=work), 3)((0,), 1).cpu_seconds >= 0.06


def test_progress_moves_inside_a_shard_and_is_taken_back_at_its_end():
    heard = []
    Team(Chores(work=lambda _, limits: limits.advance(0.25)), 1, lambda _, share, __: heard.append(share))(
        (0,), 1
    )
    assert heard == [0.25, 0.5, 0.75, 0.99, 0.99, 0.99, 0]


def test_a_helper_s_error_is_the_shard_s():
    owner, together = threading.get_ident(), threading.Barrier(2, timeout=30)

    def work(chore, _):
        if chore < 2:
            together.wait()
        return 1 // (threading.get_ident() == owner)

    with pytest.raises(ZeroDivisionError):
        Team(Chores(work=work), 2)((0,), 1)


def test_a_shard_that_does_not_fit_frees_its_memory_at_once():
    held = []

    def work(*_):
        memory = threading.Event()
        held.append(weakref.ref(memory))
        raise ShardTooLarge

    gc.disable()
    try:
        assert Team(Chores(work=work), 2)((0,), 1).tally is None
        assert held and not any(each() for each in held)
    finally:
        gc.enable()
