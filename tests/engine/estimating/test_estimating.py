"""The estimator: it counts if every state fits, is unbiased if not, and knows when to doubt its error."""

import pickle
import statistics
from dataclasses import replace
from decimal import Decimal
from math import factorial

import numpy as np
import pytest
from hypothesis import given, settings

import naive
from strategies import problems, total
from tour_engine.cycles.multigraph import Cycles
from tour_engine.errors import TooLarge
from tour_engine.estimating import make_estimate_plan
from tour_engine.estimating.summary import Replicate, summarise
from tour_engine.estimating.sweeps import Sweep
from tour_engine.model.board import Board
from tour_engine.model.graph import Graph
from tour_engine.model.problem import Problem
from tour_engine.plans import Cancelled, Limits, ShardTooLarge


def plan_of(problem, **changes):
    return replace(make_estimate_plan(problem, seconds=1, workers=1, memory=1 << 24, seed=0), **changes)


def on(board, kind, distinct=False):
    return Problem(board.graph, kind, False, distinct, symmetries=board.symmetries)


@settings(max_examples=200)
@given(problems())
def test_with_room_for_every_state_both_orders_count(problem):
    plan, tours = plan_of(problem, states=20_000), len(naive.tours_of(problem))
    for shard in [(0,), (1,)]:
        assert plan.finish({shard: plan.run(shard, Limits()).values}) == (tours, 0, 1, None)


@pytest.mark.parametrize(
    ("problem", "states", "tours"),
    [
        (on(Board(6, 6), "closed"), 8, 9862),
        (on(Board(5, 5), "open"), 4, 864),
        (on(Board(6, 6), "unclosable"), 16, 6637920 // 2 - 36 * 9862),
        (on(Board(6, 6), "closed", distinct=True), 8, 1245),
        (on(Board(4, 4, leaps=((0, 1),)), "closed"), 1, 6),
    ],
)
def test_tiny_populations_are_unbiased(problem, states, tours):
    found = total(plan_of(problem, states=states, replicates=500))
    assert 0 < found.error < tours / 8
    assert abs(found.tours - tours) < 3 * found.error


def test_parallel_edges_and_parity():
    """A triangle whose sides are two, two and three edges."""
    edges, random = ((0, 1), (0, 1), (1, 2), (1, 2), (0, 2), (0, 2), (0, 2)), np.random.default_rng(0)
    for odd, cycles in [(None, 12), (frozenset({4}), 4), (frozenset({0, 1}), 12), (frozenset({0, 2, 3}), 6)]:
        found = Sweep.of(Cycles(3, edges, odd=odd), range(7)).run(100, random, Limits())
        assert float(found.cycles) == pytest.approx(cycles)


def test_a_frontier_of_every_vertex_and_a_count_past_the_floats():
    size = 180
    graph = Graph.of(size, [(u, v) for u in range(size) for v in range(u)])
    found = total(plan_of(Problem(graph, "closed", True), states=64, replicates=4))
    assert found.tours > Decimal("1e309")
    assert 1 / 3 < found.tours / factorial(size - 1) < 3


def test_two_standard_errors_cover_the_count():
    plan = plan_of(on(Board(6, 6), "closed"), states=64, replicates=32)
    found = [total(replace(plan, seed=seed)) for seed in range(60)]
    assert sum(abs(each.tours - 9862) <= 2 * each.error for each in found) >= 54
    spread = statistics.stdev(each.tours for each in found)
    assert 0.75 < spread / statistics.mean(each.error for each in found) < 1.33


def test_a_shard_depends_on_its_plan_alone_and_keeps_its_limits():
    plan = plan_of(on(Board(8, 8), "closed"), states=100)
    values = plan.run((3,), Limits()).values
    assert pickle.loads(pickle.dumps(plan)).run((3,), Limits()).values == values
    assert values not in (plan.run((5,), Limits()).values, replace(plan, seed=1).run((3,), Limits()).values)
    with pytest.raises(ShardTooLarge):
        plan.run((0,), Limits(memory=1000))
    with pytest.raises(Cancelled):
        plan.run((0,), Limits(cancelled=lambda: True))


def test_the_population_fits_the_time_and_the_memory():
    problem = on(Board(8, 8), "closed")
    for seconds, workers in [(1, 1), (100, 2), (10, 40)]:
        plan = make_estimate_plan(problem, seconds=seconds, workers=workers, memory=1 << 20, seed=0)
        assert sum(map(plan.cost, plan.shards())) == pytest.approx(seconds * workers, rel=0.02)
        assert plan.replicates >= 64 and plan.run((0,), Limits(1 << 20)).peak_bytes <= 1 << 20


def test_a_graph_too_large_for_the_time_is_refused(monkeypatch):
    monkeypatch.setattr("tour_engine.estimating.plan._SECONDS_A_STATE", 1e-3)
    with pytest.raises(TooLarge, match="takes about 22 seconds"):
        plan_of(on(Board(8, 8), "closed"))


@pytest.mark.parametrize(
    ("tours", "gross", "extinct", "doubt"),
    [
        ([90, 100, 110] * 10, None, 0, None),
        ([90, 100, 110], None, 0, "only 3 replicates"),
        ([100], None, 0, "only one"),
        ([0] * 30, None, 1, "no replicate met a tour"),
        ([90, 100, 110] * 10, None, 1, "died out"),
        ([1] * 29 + [1000], None, 0, "outweigh"),
        ([-50, 2, 50] * 10, 1000, 0, "small difference"),
        ([100, 200, 101, 201] * 8, None, 0, "disagree"),
    ],
)
def test_doubts(tours, gross, extinct, doubt):
    found = summarise({n: Replicate(each, gross or each, 1, extinct) for n, each in enumerate(tours)}, 1)
    assert float(found.tours) == pytest.approx(statistics.mean(tours))
    assert found.doubt is None if doubt is None else doubt in found.doubt
    if len(set(tours)) > 1:
        assert float(found.error) == pytest.approx(statistics.stdev(tours) / len(tours) ** 0.5)
