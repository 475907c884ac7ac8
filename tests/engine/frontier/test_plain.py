"""The kernels against the plain twin, and counting without them, as a new installation does at first."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from forced import knight_plan, plain_totals, tuned
from strategies import problems, total, totals_of
from tour_engine.frontier import make_plan, plan, warming
from tour_engine.frontier.join import completions
from tour_engine.frontier.planner import tailoring
from tour_engine.frontier.states import make_blocks
from tour_engine.model.board import Board
from tour_engine.model.problem import Problem
from tour_engine.plans import Cancelled, Limits


def plan_for(board, distinct=False, **options):
    return make_plan(Problem(board.graph, "closed", False, distinct, symmetries=board.symmetries), **options)


@settings(max_examples=200)
@given(problems(), st.integers(0, 99), st.integers(0, 3), st.sampled_from([1, 7, 1 << 18]), st.booleans())
def test_every_shard_agrees_with_the_kernels(problem, seed, pins, chore, mirrors):
    made = tuned(make_plan(problem, seed=seed, pins=pins), chore=chore, mirrors=mirrors)
    assert totals_of(made) == plain_totals(made)


@pytest.mark.parametrize("board", [Board(6, 6), Board(5, 8), Board(3, 60), Board(4, 4, wrap="both")], ids=str)
def test_shards_agree_with_symmetries_quotients_and_long_counts(board):
    made = plan_for(board, distinct=True, pins=2)
    assert totals_of(made) == plain_totals(made)


@pytest.mark.parametrize("count_bits", [46, 9])
@pytest.mark.parametrize(("rows", "cols", "kind"), [(6, 6, "closed"), (5, 8, "closed"), (5, 6, "open")])
def test_a_shard_that_is_its_own_mirror_image_sweeps_one_half(rows, cols, kind, count_bits):
    made = knight_plan(rows, cols, kind, pins=0)
    one, both = (
        tuned(made, mirrors=each, count_bits=count_bits).run((0,), Limits()) for each in (True, False)
    )
    assert one.values == both.values == plain_totals(made)[0,]
    assert count_bits < 46 or one.work < both.work


@pytest.mark.parametrize("count_bits", [46, 9])
@pytest.mark.parametrize("chore", [16, 500])
def test_workers_that_share_a_shard_s_chores_get_its_value(chore, count_bits):
    made, shares = tuned(knight_plan(6, 6, pins=0), chore=chore, count_bits=count_bits), []
    with ThreadPoolExecutor(4) as pool:
        tally = made.run((0,), Limits(map=pool.map, advance=shares.append))
    assert tally.values == plain_totals(made)[0,]
    assert count_bits < 46 or sum(shares) == pytest.approx(1)


def test_the_shipped_tuning_on_shards_large_enough_for_chores_and_orders_of_their_own(monkeypatch):
    made, changed = knight_plan(8, 8, pins=0), []

    def noted(layout, *others):
        changed.append((own := tailoring.tailored(layout, *others)) != layout)
        return own

    monkeypatch.setattr(plan, "tailored", noted)
    with ThreadPoolExecutor(2) as pool:
        (whole,) = made.run((0,), Limits(map=pool.map)).values
    pinned = made.with_layouts(lambda layout: replace(layout, pins=2))
    assert sum(value for (value,) in totals_of(pinned).values()) == whole
    assert made.finish({(0,): (whole,)}) == 13267364410532
    assert any(changed)


@pytest.fixture
def kernel_uses(monkeypatch):
    """A process that has nothing compiled, and the times that it turned to the kernels."""
    uses, count_cycles = [], plan.count_cycles
    monkeypatch.setattr(plan, "_PLAIN_SECONDS", 10**9)
    monkeypatch.setattr(warming, "can_count", lambda: False)
    monkeypatch.setattr(warming, "before_counting", lambda: uses.append("warmed"))
    monkeypatch.setattr(plan, "count_cycles", lambda *a, **k: uses.append("ran") or count_cycles(*a, **k))
    return uses


def test_a_small_count_needs_no_kernel_and_a_larger_one_does(kernel_uses):
    small = plan_for(Board(6, 6))
    small.warm_up()
    assert total(small) == 9862
    with pytest.raises(Cancelled):
        small.run(small.shards()[0], Limits(cancelled=lambda: True))
    assert kernel_uses == []
    plan_for(Board(7, 8)).warm_up()
    assert kernel_uses == ["warmed"]


@pytest.mark.parametrize(("allowance", "memory"), [(1000, 1 << 30), (10**9, 3 << 20)])
def test_a_count_that_outgrows_its_time_or_memory_goes_to_the_kernels(
    monkeypatch, kernel_uses, allowance, memory
):
    small = plan_for(Board(6, 7), pins=0)
    small.warm_up()
    monkeypatch.setattr(plan, "_PLAIN_EFFORT", allowance)
    assert small.finish({(0,): small.run((0,), Limits(memory)).values}) == 1067638
    assert kernel_uses == ["ran"]


def test_the_trifles_compile_the_very_kernels_that_counts_use():
    total(plan_for(Board(6, 6)))
    before = len(make_blocks.overloads), len(completions.overloads)
    warming.use_sweep()
    warming.use_join()
    assert (len(make_blocks.overloads), len(completions.overloads)) == before
