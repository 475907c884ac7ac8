"""Tables by square and move, and uniform samples, at the engine."""

from collections import Counter
from dataclasses import replace
from itertools import pairwise
from unittest.mock import patch

import pytest
from hypothesis import assume, given, settings

import naive
from forced import tuned
from strategies import problems, total
from tour_engine.frontier import make_plan, make_sampler, make_table_plan
from tour_engine.frontier.backward import floating, walkback
from tour_engine.frontier.cut_plan import CutPlan
from tour_engine.model.board import Board
from tour_engine.model.graph import Graph
from tour_engine.model.problem import Problem


def table_of(problem):
    return total(make_table_plan(problem))


@settings(max_examples=300)
@given(problems())
def test_tables_agree_with_the_naive_twin(problem):
    problem = replace(problem, distinct=False)
    assert table_of(problem) == naive.table_of(problem)


def test_tables_of_long_counts_are_exact():
    board = Board(3, 70)
    table = table_of(Problem(board.graph, "open", True, symmetries=board.symmetries))
    assert table.tours == sum(table.starts) > 2**100
    assert sum(table.moves) == table.tours * (board.squares - 1)
    assert table.starts[5] == total(make_plan(Problem(board.graph, "open", True, start=5)))


def attempts(problem, n, **tuning):
    """About n attempts, shared out among the shards by weight. The tuning is for drawing them."""
    sampler = make_sampler(problem)
    weights = total(sampler)
    whole = sum(weights.values())
    orders = {shard: (round(n * weight / whole), len(shard) + weight) for shard, weight in weights.items()}
    drawn = total(
        tuned(sampler, **tuning).draws({shard: order for shard, order in orders.items() if order[0]})
    )
    return [tour for tours in drawn.values() for tour in tours]


def identity(problem, path):
    numbered = problem.start is not None or problem.end is not None
    return naive.identity_of(
        path, problem.kind, problem.directed, problem.distinct, numbered, problem.symmetries
    )


@settings(max_examples=120)
@given(problems())
def test_samples_are_the_tours_of_the_question(problem):
    tours = {identity(problem, path) for path in naive.tours_of(problem)}
    assume(len(tours) <= 24)
    assert {identity(problem, path) for path in attempts(problem, 1500) if path} == tours


@pytest.mark.parametrize("way", ["whole counts", "rounded", "floating", "coarse floating"])
def test_samples_are_uniform_even_where_counts_were_rounded(monkeypatch, way):
    if "floating" in way:
        monkeypatch.setattr(walkback, "_walk", floating.walk)
        monkeypatch.setattr(floating, "_BITS", 5 if "coarse" in way else 30)
    board = Board(4, 9, leaps=((0, 1),))
    problem = Problem(board.graph, "closed", False, symmetries=board.symmetries)
    seen, tours = (
        Counter(attempts(problem, 20000, count_bits=4 if way == "rounded" else 46)),
        596,
    )  # A006864(9)
    assert None not in seen
    assert len(seen) == tours
    mean = seen.total() / tours
    assert sum((n - mean) ** 2 / mean for n in seen.values()) < tours + 4 * (2 * tours) ** 0.5


@settings(max_examples=60)
@given(problems())
def test_floating_walks_give_the_tours_of_the_question(problem):
    with patch.object(walkback, "_walk", floating.walk):
        test_samples_are_the_tours_of_the_question.hypothesis.inner_test(problem)


def test_a_few_tours_are_drawn_from_among_very_many_dead_ends():
    """The generalised Petersen graph GP(n, 2) has three cycles if n is 3 modulo 6."""
    n = 303
    edges = [e for i in range(n) for e in ((i, (i + 1) % n), (i, n + i), (n + i, n + (i + 2) % n))]
    seen = Counter(attempts(Problem(Graph.of(2 * n, edges), "closed", False), 300))
    assert None not in seen
    assert len(seen) == 3
    assert min(seen.values()) > 70


def test_a_sampler_can_be_saved_and_never_takes_rounded_weights_for_its_own():
    problem = Problem(Board(3, 10).graph, "closed", False)
    sampler = make_sampler(problem)
    assert make_sampler(problem, sampler.describe()).id == sampler.id
    assert sampler.meaning() != CutPlan.meaning(sampler)


def test_a_long_strip_can_be_sampled():
    board = Board(3, 100)
    for tour in attempts(Problem(board.graph, "closed", False, symmetries=board.symmetries), 5):
        assert sorted(tour) == list(range(300))
        assert all(b in board.graph.neighbours[a] for a, b in pairwise((*tour, tour[0])))


def test_a_long_board_is_not_cut_into_shards_that_each_sweep_all_of_it():
    board = Board(4, 300)
    assert len(make_sampler(Problem(board.graph, "open", False, symmetries=board.symmetries)).shards()) < 10
