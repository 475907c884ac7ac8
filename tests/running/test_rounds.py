"""Rounds: heavy shards run whole, few at a time, and the budget holds throughout."""

import threading
from dataclasses import dataclass, field

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import knight_tours as kt
from fake_engine import MIB, FakePlan, engine_for
from knight_tours.running import memory, plans, workers
from knight_tours.running.workers import joblib_workers, run_shards
from tour_engine.plans import ShardTooLarge

EQUAL = 300


@dataclass
class Mixed(FakePlan):
    """For each top-level shard, its cost, the MiB that the plan guesses at, and those that it needs."""

    kinds: tuple = ()
    pause: float = 0.002
    held: list = field(default_factory=list)
    most_held: int = 0
    lock = threading.Lock()
    shares_work = True

    def shards(self):
        return [(number,) for number in range(len(self.kinds))]

    def figure(self, shard, which):
        return self.kinds[shard[0]][which] / 3 ** (len(shard) - 1)

    def cost(self, shard):
        return self.figure(shard, 0)

    def ample_bytes(self, shard):
        return self.figure(shard, 1) * MIB

    def run(self, shard, limits):
        with self.lock:
            self.held.append(limits.memory)
            self.most_held = max(self.most_held, sum(self.held))
        try:
            if (need := self.figure(shard, 2) * MIB) > limits.memory:
                raise ShardTooLarge
            return super().run(shard, limits)._replace(peak_bytes=int(need))
        finally:
            with self.lock:
                self.held.remove(limits.memory)


def run(kinds, jobs):
    """The shards counted, once their sum, their weights and the budget have been checked."""
    plan, own = Mixed(kinds=kinds), 100 * MIB
    budget = own + (20 + jobs * EQUAL) * MIB
    done = list(run_shards(plan, plan.shards(), joblib_workers(jobs), budget, own))
    assert sum(result.tally.values[0] for result in done) == plan.answer
    assert sum(result.weight for result in done) == pytest.approx(sum(map(plan.cost, plan.shards())))
    assert plan.most_held <= jobs * EQUAL * MIB
    return [result.shard for result in done]


HEAVY, MIDDLING, LIGHT = (10, 450, 450), (3, 200, 200), (1, 50, 50)


@pytest.mark.parametrize("jobs", [2, 3, 6])
def test_heavy_shards_come_first_and_are_not_split(jobs):
    kinds = (LIGHT,) * 30 + (MIDDLING,) * 3 + (HEAVY,) * 2
    order = run(kinds, jobs)
    assert len(order) == len(kinds)
    assert set(order[:2]) == {(33,), (34,)}


def test_a_shard_that_only_seemed_light_is_retried_whole():
    kinds = (HEAVY, *((2, 50, 400),) * 5, *(LIGHT,) * 5)
    assert len(run(kinds, jobs=2)) == len(kinds)


def test_a_shard_is_split_if_all_the_memory_is_too_little_or_workers_cannot_share_it(monkeypatch):
    assert (0, 0) in run(((20, 800, 800), LIGHT), jobs=2)
    monkeypatch.setattr(Mixed, "shares_work", False)
    assert (0, 0) in run(((2, 50, 400), LIGHT), jobs=2)


def test_much_lost_work_is_reported(monkeypatch, caplog):
    kinds = ((10, 800, 800), *(LIGHT,) * 30)
    with caplog.at_level("INFO", workers.log.name):
        run(kinds, jobs=2)
        assert not caplog.messages
        monkeypatch.setattr(workers, "_NOTABLE_LOSS_SECONDS", 0)
        run(kinds, jobs=2)
    assert [message.split(" after ")[0] for message in caplog.messages] == ["Shard 0 outgrew its memory"]


@settings(max_examples=25)
@given(
    st.lists(st.tuples(st.integers(0, 9), *[st.sampled_from([0, 90, 250, 400, 900])] * 2), max_size=30),
    st.integers(1, 5),
)
def test_any_guesses_give_an_exact_cover_within_the_budget(kinds, jobs):
    assert {shard[0] for shard in run(tuple(kinds), jobs)} == set(range(len(kinds)))


def test_the_stored_peak_is_within_the_budget(monkeypatch, tmp_path):
    monkeypatch.setattr(plans, "engine_module", engine_for(Mixed(kinds=(HEAVY,) * 2 + (LIGHT,) * 100)))
    budget = memory.interpreter_bytes() + 700 * MIB
    kt.count("9x11", kind="open", jobs=2, memory=budget, results=tmp_path)
    assert 450 * MIB < kt.load(tmp_path)["peak_bytes"].item() <= budget
