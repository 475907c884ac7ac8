"""Both engines' censuses and demands, against every tour measured by itself."""

from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import naive
from strategies import KING, scored_questions, totals_of
from tour_engine import frontier, prefix
from tour_engine.errors import TooLarge
from tour_engine.frontier.tuning import Tuning
from tour_engine.model.board import Board
from tour_engine.model.features import Features
from tour_engine.model.problem import Problem
from tour_engine.plans import Limits


def measured(board, problem):
    """Each tour that meets the demands, with its features."""
    tours = naive.tours_of(problem)
    rows = np.array([[*tour, *[-1] * (board.squares - len(tour))] for tour in tours], np.int16)
    columns = Features(board).of(rows.reshape(-1, board.squares), problem.kind == "closed")
    columns |= {name: [tour[at] for tour in tours] for name, at in (("start", 0), ("end", -1))}
    each = ((tour, {name: column[at] for name, column in columns.items()}) for at, tour in enumerate(tours))
    return [(tour, own) for tour, own in each if all(d.holds(own[d.name]) for d in problem.where)]


def naive_census(board, problem):
    return Counter(tuple(own[name] for name in problem.by) for _, own in measured(board, problem))


def census_of(plan):
    return plan.census(totals_of(plan))


def asked(board, kind, *by):
    scores = tuple(Features(board).score(name) for name in by if name not in ("start", "end"))
    return Problem(board.graph, kind, kind != "closed", symmetries=board.symmetries, scores=scores, by=by)


@settings(max_examples=300)
@given(scored_questions() | scored_questions(short=True), st.integers(0, 3))
def test_both_engines_take_the_naive_census(question, pins):
    board, problem = question
    expected = naive_census(board, problem)
    assert census_of(prefix.make_plan(problem)) == expected
    try:
        plan = frontier.make_plan(problem, pins=pins)
    except TooLarge:
        assert "crossings" in [score.name for score in problem.scores]
    else:
        assert census_of(plan) == expected


@settings(max_examples=60)
@given(scored_questions())
def test_a_table_with_demands_is_that_of_the_tours_that_meet_them(question):
    board, problem = question
    problem = replace(problem, by=(), distinct=False)
    plan, tours = prefix.make_table_plan(problem), [tour for tour, _ in measured(board, problem)]
    total, starts, moves = plan.finish(totals_of(plan))
    assert (total, list(starts), list(moves)) == naive.table_of(problem, tours)


def test_the_scores_are_the_geometry():
    board = Board(3, 7)
    tours = naive.tours_of(problem := asked(board, "open", "crossings", "angle_53", "slope_117"))
    shapes = (naive.features([board.cells[v] for v in tour], False) for tour in tours)
    expected = Counter((crossings, angles[53], slopes[117]) for crossings, angles, slopes in shapes)
    assert census_of(prefix.make_plan(problem)) == expected


@pytest.mark.parametrize(
    "problem",
    [
        asked(Board(6, 7), "closed", "angle_90", "slope_27"),
        asked(Board(6, 6), "closed", "turns", "angle_37", "angle_143"),
        asked(Board(5, 6), "open", "angle_127", "start", "end"),
        asked(Board(4, 4, leaps=KING), "closed", "angle_45", "angle_135"),
        asked(Board(4, 5, wrap="columns"), "closed", "angle_90"),
    ],
)
@pytest.mark.parametrize("tuning", [None, Tuning(count_bits=7, chore=256)], ids=["usual", "overflowing"])
def test_the_engines_agree_on_larger_boards(problem, tuning):
    expected = census_of(prefix.make_plan(problem))
    assert len(expected) > 3 and census_of(replace(frontier.make_plan(problem), tuning=tuning)) == expected


def test_a_short_path_has_features_on_a_board_without_symmetries():
    features = Features(Board(2, 3, frozenset({(0, 0)}))).of(np.array([[1, 2]], np.int16), closed=False)
    assert (features["crossings"].tolist(), features["symmetries"].tolist()) == ([0], ["none"])


def test_a_cut_with_one_pair_of_loose_ends_keeps_its_sums_apart():
    """Such a pairing's rank has no bits."""
    graph = Board(1, 6, leaps=((0, 1), (0, 2)), wrap="columns").graph
    problem = Problem(graph, "closed", False, avoid=((0, 1), (4, 5)), lengths=(3, 3))
    assert census_of(frontier.make_plan(problem, pins=0)) == {(): len(naive.tours_of(problem))} == {(): 4}


@pytest.mark.parametrize("engine", [frontier, prefix])
def test_a_shard_is_the_sum_of_its_children(engine):
    plan = engine.make_plan(asked(Board(6, 6), "closed", "angle_90"))
    shard = max(plan.shards(), key=plan.cost)
    children = [plan.run(child, Limits()).values for child in plan.split(shard)]
    assert len(children) > 1 and plan.added(children) == plan.run(shard, Limits()).values != ()
