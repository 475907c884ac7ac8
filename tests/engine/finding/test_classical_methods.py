"""Each classical method leaves its own mark on the tour, and says why where it does not apply."""

from itertools import groupby, pairwise

import pytest

import knight_tours as kt
from engine.finding.test_finding import assert_is_tour
from tour_engine.model.board import Board

FRAME = ["abcdabcd", "cdabcdab", "baABCDdc", "dcCDABba", "abBADCcd", "cdDCBAab", "badcbadc", "dcbadcba"]
QUARTER = ["leap", "aple", "elpa", "pael"]
METHODS = ["backtracking", "warnsdorff", "euler", "vandermonde", "frame", "quarters", "blocks", "patching"]


def runs(letters):
    return [letter for letter, _ in groupby(letters)]


def stalls(side, tie_break):
    try:
        kt.find(side, method="warnsdorff", tie_break=tie_break)
    except kt.Unfinished:
        return True
    return False


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(("rows", "cols"), [(8, 8), (12, 16)])
@pytest.mark.parametrize("kind", ["open", "closed"])
def test_every_method_finds_a_tour_and_explains_it(method, rows, cols, kind, capsys):
    tour = kt.find((rows, cols), method=method, kind=kind, start="e4", explain=True)
    assert_is_tour(tour, Board(rows, cols), kind)
    assert tour.names[0] == "e4"
    said = capsys.readouterr()
    assert said.err and not said.out
    assert kt.find((rows, cols), method=method, kind=kind, start="e4") == tour
    assert capsys.readouterr().err == ""


@pytest.mark.parametrize("method", METHODS)
def test_every_method_can_aim_at_an_end_alone(method):
    assert kt.find(8, method=method, end="c2").names[-1] == "c2"


@pytest.mark.parametrize("tie_break", ["roth", "pohl", "random", "order", "squirrel"])
def test_warnsdorff_always_takes_a_square_with_fewest_onward_moves(tie_break):
    board, tour = Board(9, 9), kt.find(9, method="warnsdorff", tie_break=tie_break)
    free = set(board.cells)
    for here, chosen in pairwise(tour):
        free.remove(here)
        onward = {cell: len(free.intersection(board.moves_from(cell))) for cell in board.moves_from(here)}
        assert onward[chosen] == min(count for cell, count in onward.items() if cell in free)


def test_warnsdorff_stalls_where_it_is_known_to():
    known = [41, 52, 59, 60, 66, 74, 79]
    assert [side for side in range(5, 81) if stalls(side, "order")] == known
    assert [side for side in range(60, 81) if stalls(side, "squirrel")] == [74]
    assert all(kt.find(side) for side in known)


def test_euler_closes_the_example_and_keeps_most_of_it():
    tour = kt.find(complete="example:euler-60", method="euler")
    assert_is_tour(tour, Board(8, 8), "closed")
    given = {
        frozenset(move) for move in [("a2", "c1"), ("c1", "b3"), ("b3", "a1"), ("h1", "f2"), ("h8", "g6")]
    }
    assert given <= set(map(frozenset, pairwise([*tour.names, tour.names[0]])))


def test_euler_admits_that_flips_cannot_close_every_tour():
    stuck = "1 12 3 22 15 10 7 26 29 18 / 4 23 14 11 6 25 20 17 8 27 / 13 2 5 24 21 16 9 28 19 30"
    with pytest.raises(kt.Unfinished, match="proves nothing"):
        kt.find(complete=stuck, method="euler", kind="closed")
    assert kt.verify(kt.find(complete=stuck, method="euler"))


@pytest.mark.parametrize("seed", range(4))
def test_vandermonde_is_symmetric_but_for_the_join(seed):
    tour = kt.find(8, method="vandermonde", seed=seed)
    moves = set(map(frozenset, pairwise([*tour, tour[0]])))
    for mirror in (lambda r, c: (7 - r, c), lambda r, c: (r, 7 - c)):
        assert len(moves - {frozenset(mirror(*cell) for cell in move) for move in moves}) <= 4


def test_the_frame_alternates_whole_circuits_from_every_square():
    for row, col in Board(8, 8).cells:
        order = runs(FRAME[r][c] for r, c in kt.find(8, method="frame", start=f"{row + 1},{col + 1}"))
        assert len(order) == 8 and all(a.isupper() != b.isupper() for a, b in pairwise(order))


def test_quarters_cover_whole_systems_between_any_ends():
    for row, col in Board(8, 8).cells:
        if (row + col) % 2:
            tour = kt.find(8, method="quarters", start="c4", end=f"{row + 1},{col + 1}")
            order = runs(QUARTER[r % 4][c % 4] for r, c in tour)
            assert len(order) == (4 if (order[0] in "ea") != (order[-1] in "ea") else 5)


@pytest.mark.parametrize("rows", range(5, 14))
def test_blocks_fit_every_remainder(rows):
    for cols in range(rows, 20):
        kind = "open" if rows * cols % 2 else "closed"
        assert_is_tour(kt.find((rows, cols), method="blocks", kind=kind, start="c3"), Board(rows, cols), kind)


def test_semimagic_is_searched_for():
    tour = kt.find(8, semimagic=True, kind="closed", start="d4")
    assert_is_tour(tour, Board(8, 8), "closed")
    assert {sum(line) for line in [*tour.grid, *zip(*tour.grid, strict=True)]} == {260}


@pytest.mark.parametrize(
    ("board", "options", "why"),
    [
        ("7x7", {"method": "vandermonde"}, "even sides"),
        ("#...../....../....../....../....../......", {"method": "vandermonde"}, "mirrors"),
        ("8x8", {"method": "vandermonde", "kind": "unclosable"}, "closed tour"),
        ("10x10", {"method": "frame"}, "8, 12, 16"),
        ("8x10", {"method": "quarters"}, "4x4"),
        ("8x8", {"method": "quarters", "piece": "king"}, "needs a knight"),
        ("4x20", {"method": "blocks"}, "at least 5"),
        ("8x9", {"method": "warnsdorff", "tie_break": "squirrel"}, "square board"),
        ("8x8", {"tie_break": "pohl"}, "only with --method warnsdorff"),
        ("8x8", {"method": "warnsdorf"}, "did you mean 'warnsdorff'"),
        ("6x6", {"semimagic": True}, "8x8"),
        ("8x8", {"method": "frame", "complete": "a1 b3"}, "completing a tour works with"),
        ("8x8", {"method": "euler", "complete": "a1 b3 b4"}, "step 3 on b4"),
        (None, {"complete": "a1 b3"}, "give the board"),
        (None, {}, "give a board"),
        ("8x8", {"time_limit": 0}, "above 0"),
    ],
)
def test_what_does_not_apply_says_why(board, options, why):
    with pytest.raises(kt.BadInput, match=why):
        kt.find(board, **options)
