"""Tours of any length, and of one-way graphs: both engines against plain recursion."""

from collections import Counter
from dataclasses import replace
from unittest.mock import patch

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

import naive
from strategies import KING, one_way_problems, short_problems, total, totals_of
from tour_engine import frontier, prefix
from tour_engine.errors import TooLarge
from tour_engine.frontier.plan import FrontierPlan
from tour_engine.frontier.tuning import Tuning
from tour_engine.model.board import Board
from tour_engine.model.problem import Problem, any_length
from tour_engine.plans import Limits


@settings(max_examples=300)
@given(short_problems() | one_way_problems(), st.integers(0, 3), st.booleans())
def test_both_engines_count_what_recursion_finds(problem, pins, plain):
    expected = len(naive.tours_of(problem))
    assert total(prefix.make_plan(problem)) == expected
    try:
        plan = frontier.make_plan(problem, pins=pins)
    except TooLarge:
        assert problem.arcs and (problem.lengths or problem.through)
    else:
        with patch.object(FrontierPlan, "_is_plain", lambda _: plain):
            assert total(plan) == expected


@settings(max_examples=100)
@given(short_problems() | one_way_problems())
def test_both_engines_make_the_naive_table(problem):
    plan, expected = prefix.make_table_plan(problem), naive.table_of(problem)
    tours, starts, moves = plan.finish(totals_of(plan))
    assert (tours, list(starts), list(moves)) == expected
    if not problem.may_need_a_search:
        plan = frontier.make_table_plan(problem)
        assert plan.finish(totals_of(plan)) == expected


@settings(max_examples=60)
@given(short_problems())
def test_the_sampler_draws_each_tour_equally_often(problem):
    problem = replace(problem, lengths=any_length(problem.kind, problem.graph.size))
    tours = naive.tours_of(problem)
    assume(0 < len(tours) <= 30)
    sampler = frontier.make_sampler(problem)
    weights = sampler.finish(totals_of(sampler))
    draws = sampler.draws({shard: (60 * weight, 1) for shard, weight in weights.items()})
    drawn = [
        tuple(v for v in path if v >= 0)
        for own in draws.finish(totals_of(draws)).values()
        for path in own
        if path
    ]
    numbered = problem.start is not None or problem.end is not None
    seen = Counter(
        naive.identity_of(path, problem.kind, problem.directed, numbered=numbered) for path in drawn
    )
    assert all(map(problem.admits, drawn)) and len(seen) == len(tours)
    mean = len(drawn) / len(tours)
    assert all(abs(n - mean) < 5 * mean**0.5 for n in seen.values())


@pytest.mark.parametrize(
    ("board", "kind"), [(Board(5, 6), "closed"), (Board(4, 5), "open"), (Board(4, 4, leaps=KING), "closed")]
)
@pytest.mark.parametrize("tuning", [None, Tuning(count_bits=7, chore=256)], ids=["usual", "overflowing"])
def test_the_engines_agree_on_larger_boards(board, kind, tuning):
    problem = Problem(
        board.graph, kind, False, symmetries=board.symmetries, lengths=any_length(kind, board.squares)
    )
    with patch.object(FrontierPlan, "_is_plain", lambda _: False):
        assert total(replace(frontier.make_plan(problem), tuning=tuning)) == total(prefix.make_plan(problem))


def test_a_search_is_the_sum_of_its_children():
    board = Board(4, 4)
    plan = prefix.make_plan(Problem(board.graph, "open", True, symmetries=board.symmetries, lengths=(1, 9)))
    for shard in plan.shards():
        children = [plan.run(child, Limits()).values for child in plan.split(shard)]
        assert not children or plan.added(children) == plan.run(shard, Limits()).values
