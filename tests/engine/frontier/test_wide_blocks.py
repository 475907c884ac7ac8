"""Whole counts whose blocks are wide and whose counts overflow, and the memory that they take."""

import tracemalloc

import pytest

from forced import spoked_rings, tuned
from strategies import total
from tour_engine.frontier import counting, make_table_plan, rank_tables
from tour_engine.plans import Limits


@pytest.mark.parametrize("pairs", [7, 8, 9])
def test_wide_blocks_with_counts_that_are_rescaled(monkeypatch, pairs):
    (_, plan, tours), bounds, combine = spoked_rings(pairs), [], counting.combine
    monkeypatch.setattr(counting, "combine", lambda *each: bounds.append(each[-1]) or combine(*each))
    assert total(plan) == tours > 10**6
    assert not bounds
    assert total(tuned(plan, count_bits=7)) == tours <= bounds[0]


def test_a_table_over_wide_blocks():
    problem, plan, _ = spoked_rings(9)
    assert total(make_table_plan(problem, plan.describe())) == total(make_table_plan(problem))


@pytest.mark.parametrize("pairs", [7, 8])
def test_a_shard_allocates_only_its_limit_and_the_shared_bytes(pairs):
    _, plan, tours = spoked_rings(pairs)
    limits = Limits(64 << 20)
    plan.run((0,), limits)
    plan.cool_down()
    rank_tables._made.clear()
    tracemalloc.start()
    try:
        assert plan.run((0,), limits).values == (tours,)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak <= limits.memory + plan.shared_bytes
