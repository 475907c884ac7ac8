"""Single tours with set moves and symmetries, and on boxes and twisted boards."""

import re

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import knight_tours as kt
import naive
from strategies import PIECES, conditioned_problems
from tour_engine.errors import NoTour
from tour_engine.finding.conditions import Conditions
from tour_engine.finding.effort import Effort
from tour_engine.finding.goal import Goal
from tour_engine.finding.methods import find_tour
from tour_engine.model.board import Board
from tour_engine.model.places import Squares, legal_moves


@settings(max_examples=300)
@given(conditioned_problems())
def test_a_tour_is_found_exactly_if_the_naive_twin_has_one(problem):
    p, wanted = problem, problem.symmetric
    images = [wanted.image] if wanted and wanted.image else p.group[1:]
    conditions = Conditions(p.through, p.avoid, wanted, {str(each): np.array(each) for each in images})
    try:
        found = find_tour(Goal(p.graph, p.kind, p.start, p.end), Effort(), conditions=conditions)
    except NoTour:
        assert naive.tours_of(problem) == []
    else:
        assert naive.meets_conditions(problem, tuple(found.tolist()))


@settings(max_examples=60)
@given(
    st.tuples(st.integers(1, 5), st.integers(1, 5), st.sampled_from([1, 1, 3])),
    st.sampled_from([*PIECES, ((2, 7),)]),
    st.sampled_from(["none", "rows", "columns", "both", "mobius", "klein"]),
)
def test_whole_arrays_follow_the_rules_of_single_squares(sides, leaps, wrap):
    board = Board(*sides[:2], leaps=leaps, wrap=wrap, layers=sides[2])
    neighbours = board.graph.neighbours
    assert [tuple(sorted(each)) for each in Squares(board).neighbours] == list(neighbours)
    pairs = [(u, v) for u in range(board.squares) for v in range(board.squares)]
    assert legal_moves(board, np.ravel(pairs))[::2].tolist() == [v in neighbours[u] for u, v in pairs]


@pytest.mark.parametrize(
    ("board", "options"),
    [
        ("50x50", {"kind": "closed", "symmetry": "half-turn"}),
        ("30x30", {"kind": "closed", "symmetry": "quarter-turn"}),
        ("31x31", {"symmetry": "half-turn"}),
        ("20x21", {"kind": "closed", "symmetry": "bergholtian"}),
        ("3x102", {"kind": "closed", "symmetry": "left-right"}),
        ("20x20", {"kind": "closed", "symmetry": "none"}),
        ("20x20", {"kind": "closed", "symmetry": "any"}),
        ("30x30", {"through": ["a2-c1", "j10-k12"], "avoid": "a1-c2", "end": "b1"}),
        ("8x8x8", {"kind": "closed"}),
        ("3x3x4", {"kind": "closed"}),
        ("15x15", {"kind": "closed", "wrap": "mobius"}),
        ("4x30", {"wrap": "klein", "start": "c2"}),
    ],
)
def test_large_boards(board, options):
    tour = kt.find(board, **options)
    asked = {name: value for name, value in options.items() if name not in ("start", "end")}
    assert kt.verify(str(tour), **asked).tour == tour


@pytest.mark.parametrize(
    ("board", "options", "reason"),
    [
        ("8x8", {"symmetry": "quarter-turn"}, "by 16 steps, which keeps the colours, but it swaps them"),
        ("8x8", {"symmetry": "bergholtian"}, "each square has the colour of its image"),
        ("8x8", {"symmetry": "diagonal"}, "leaves h8, g7, f6 and more in place"),
        ("8x7", {"symmetry": "eulerian"}, "by 28 steps"),
        ("6x5", {"symmetry": "eulerian"}, "on the board folded by it"),
        ("6x6", {"symmetry": "half-turn", "kind": "open"}, "turn a move round"),
        ("5x5", {"symmetry": "quarter-turn", "kind": "open"}, "doing it twice"),
        ("8x8", {"avoid": "a1-c2"}, "a1 has only one move"),
    ],
)
def test_the_reason_that_there_is_none(board, options, reason):
    with pytest.raises(kt.NoTour, match=re.escape(reason)):
        kt.find(board, **{"kind": "closed"} | options)


def test_methods_that_know_no_conditions_refuse_them():
    with pytest.raises(kt.BadInput, match="auto, backtracking and patching"):
        kt.find(8, method="warnsdorff", through="a1-c2")


def test_completions_keep_the_conditions():
    puzzle = "1 . . . ./. . . . ./. . 25 . ./. . . . ./. . . . ."
    expected = set(kt.tours(5, start="a5", end="c3", through="a1-c2", avoid="a5-b3", jobs=1))
    assert set(kt.completions(puzzle, through="a1-c2", avoid="a5-b3")) == expected != set()
    assert kt.find(complete=puzzle, through="a1-c2", avoid="a5-b3") in expected
