"""Whole counts whose blocks are wide and whose counts overflow, and the memory that they take."""

import tracemalloc

import pytest

from forced import space_of, spoked_rings, tuned
from strategies import total
from tour_engine.frontier import make_table_plan, rank_tables
from tour_engine.frontier.joining import join, meeting_of
from tour_engine.frontier.schedule import make_schedule
from tour_engine.frontier.sweeper import Sweeper
from tour_engine.plans import Limits


@pytest.mark.parametrize("pairs", [7, 8, 9])
def test_wide_blocks_with_counts_that_are_rescaled(pairs):
    _, plan, tours = spoked_rings(pairs)
    assert total(plan) == tours > 10**6
    schedule = make_schedule(space := space_of(count_bits=6), plan.programs[0], ())
    sweeper = Sweeper(space, schedule.pairs)
    last = [sweeper.last_level(sweeper.start(), stages) for stages in schedule.halves]
    scale = sum(level.scale for level in last)
    assert scale > 0
    assert join(sweeper, meeting_of(sweeper, schedule, last), schedule) << scale > tours
    assert total(tuned(plan, count_bits=8)) == tours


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
