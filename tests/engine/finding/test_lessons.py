"""What a course shows: the textbook search, experiments, stages, and a puzzle's completions."""

import pickle
from itertools import islice, pairwise

import pytest
from hypothesis import given, settings

import knight_tours as kt
from knight_tours import completions
from strategies import boards
from tour_engine.finding.classical import depth_first
from tour_engine.model.board import Board

ORDER = [(-1, -2), (-2, -1), (-2, 1), (1, -2), (-1, 2), (2, -1), (1, 2), (2, 1)]


def textbook(board, start, closed):
    """The tour or None, and the backtracks."""
    path, backtracks = [], 0

    def visit(cell):
        nonlocal backtracks
        path.append(cell)
        moves = board.moves_from(cell)
        if len(path) == board.squares and (not closed or start in moves):
            return True
        ordered = [(cell[0] + down, cell[1] + right) for down, right in ORDER]
        ordered = [
            (r % board.rows if board.wraps_rows else r, c % board.cols if board.wraps_columns else c)
            for r, c in ordered
        ]
        for there in dict.fromkeys(ordered if board.leaps == ((1, 2),) else moves):
            if there in moves and there not in path and visit(there):
                return True
        path.pop()
        backtracks += 1
        return False

    return path if visit(start) else None, backtracks


@settings(max_examples=60)
@given(boards().filter(lambda board: not board.twisted and 3 <= board.squares <= 9))
def test_depth_first_is_the_textbook_search(board):
    row, col = start = board.cells[-1]
    for kind in ("open", "closed"):
        try:
            tour = kt.find(board, method="depth-first", kind=kind, start=f"{row + 1},{col + 1}")
            found = list(tour), tour.backtracks
        except kt.NoTour as proof:
            found = None, proof.backtracks
        assert found == textbook(board, start, kind == "closed")


@pytest.mark.parametrize("in_python", [0, 10_000, 10**9])
def test_depth_first_counts_alike_compiled_or_not(in_python, monkeypatch):
    monkeypatch.setattr(depth_first, "_STEPS_IN_PYTHON", in_python)
    tour = kt.find(5, method="depth-first")
    assert (tour.grid[0], tour.backtracks) == ([1, 4, 11, 16, 25], 33951)
    with pytest.raises(kt.NoTour, match="a4 had failed after 2223 backtracks, and from every square"):
        kt.find(4, method="depth-first")


def test_depth_first_tries_other_starts_and_keeps_the_time_limit():
    assert kt.find("../.#", piece="wazir", method="depth-first").names == ["b2", "a2", "a1"]
    with pytest.raises(kt.Unfinished, match="--time-limit") as limit:
        kt.find(20, method="depth-first", time_limit=0.05)
    assert limit.value.backtracks > 0


def test_a_failed_pass_is_data():
    options = {"method": "warnsdorff", "tie_break": "random", "start": "a1"}
    seed = next(seed for seed in range(99) if kt.find(7, seed=seed, **options).passes > 1)
    with pytest.raises(kt.Unfinished) as stall:
        kt.find(7, seed=seed, passes=1, **options)
    path, board = stall.value.path, Board(7, 7)
    assert (stall.value.passes, stall.value.length, path[0]) == (1, len(path), (6, 0))
    assert all(b in board.moves_from(a) for a, b in pairwise(path))
    assert len(path) < 49 and set(board.moves_from(path[-1])) <= set(path)
    assert stall.value.stages[-1].path == path


def test_trials_show_the_rule_fail():
    (row,) = kt.trials(7, 600, tie_break="random", start="a1").to_dict("records")
    assert (row["start"], row["trials"]) == ("a1", 600) and 0.68 < row["successes"] / 600 < 0.82
    assert kt.trials(7, 50, tie_break="random", start="a1", passes=20).successes[0] == 50


def test_trials_compare_by_start():
    table = kt.trials("3x4", 5, method=["warnsdorff", "backtracking"], tie_break="random,pohl")
    assert len(table) == 3 * 12 and table.tie_break.nunique() == 2
    exact = table[table.method == "backtracking"].set_index("start").successes
    assert exact.to_dict() == {name: 5 * (name[0] in "ad") for name in exact.index}
    alone = kt.trials("3x4", 5, tie_break="random", start="d2")
    assert alone.successes[0] == table[table.start == "d2"].successes.iloc[0]


def test_warnsdorffs_stages_show_the_onward_moves():
    board, tour = Board(5, 5), kt.find(5, method="warnsdorff")
    for step, stage in enumerate(tour.stages[1:25], 1):
        free = set(board.cells) - set(tour[:step])
        onward = {c: len(free.intersection(board.moves_from(c))) for c in board.moves_from(tour[step - 1])}
        assert stage.path == list(tour[:step])
        assert stage.labels == {cell: f"({count})" for cell, count in onward.items() if cell in free}


def test_depth_firsts_stages_show_dead_ends():
    board, stages = Board(5, 5), kt.find(5, method="depth-first").stages
    dead = [stage.path for stage in stages if stage.caption.startswith("Dead end")]
    assert dead and all(set(board.moves_from(path[-1])) <= set(path) for path in dead)
    assert "33951" in stages[-1].caption


def test_vandermondes_stages_show_fractions():
    stage = kt.find(8, method="vandermonde").stages[2]
    assert len(stage.labels) == 16
    assert all(text == f"{c + 1}/{8 - r}" and text in stage.caption for (r, c), text in stage.labels.items())


@pytest.mark.parametrize("seed", range(5))
def test_eulers_example_goes_as_he_told_it(seed):
    stages = kt.find(complete="example:euler-60", method="euler", seed=seed).stages
    told = ["a, b, c, d", "renumber 52 to 60", "is closed", "Cut it at 51", "by a, b, d", "Flip", "by c"]
    assert all(words in stage.caption for words, stage in zip(told, stages[:7], strict=True))
    assert stages[1].path == stages[0].path[:51] + stages[0].path[:50:-1]


@pytest.mark.parametrize(
    "method", ["auto", "backtracking", "euler", "frame", "quarters", "blocks", "patching"]
)
def test_stages_end_with_the_tour_that_was_found(method):
    tour = pickle.loads(pickle.dumps(kt.find(12, method=method, seed=3)))
    assert tour.stages[-1].path == list(tour) and len(tour.stages) > 1


def test_patching_shows_no_tiles():
    def repeats(tour):
        moves = set(map(frozenset, pairwise(tour)))
        return len(moves & {frozenset((row, col + 6) for row, col in move) for move in moves}) / len(moves)

    assert repeats(kt.find(48, method="patching")) < 0.4 and repeats(kt.find(48)) > 0.7


@pytest.mark.parametrize(("start", "tours"), [("b2", 56), ("c3", 64)])
def test_every_completion_is_listed_once(start, tours):
    found = list(completions(start, board=5))
    assert len(found) == len(set(found)) == tours


def test_completions_come_as_they_are_found_or_with_a_proof():
    assert len(set(islice(completions("a1 b3", board=8), 20))) == 20
    assert len(list(completions(". . . ./. . . ./. . . ."))) == 16
    with pytest.raises(kt.NoTour, match="given steps"):
        next(completions("b1", board=5))
