"""The general solvers and `auto`, against the naive twin and the theorems."""

import random
from dataclasses import replace
from itertools import pairwise, permutations, product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import knight_tours as kt
import naive
from strategies import boards, graphs
from tour_engine.finding import methods
from tour_engine.finding.auto import search
from tour_engine.finding.backtracking import Backtracker
from tour_engine.finding.candidates import CandidateSearch
from tour_engine.finding.clues import ClueSearch
from tour_engine.finding.covers import usable_moves
from tour_engine.finding.effort import Effort
from tour_engine.finding.goal import Goal
from tour_engine.finding.methods import find_tour
from tour_engine.finding.narrow import NarrowSearch
from tour_engine.finding.obstacles import check_bottlenecks, check_goal, examine, rectangle_verdict
from tour_engine.finding.patching import Patcher
from tour_engine.finding.solver import solve
from tour_engine.finding.task import Task
from tour_engine.model.board import Board

PUZZLE = (
    "0 0 0 0 58 23 0 35 / 0 0 25 0 15 0 0 0 / 54 27 4 0 24 0 0 0 / 1 0 0 0 0 16 21 60 / "
    "52 29 0 5 0 0 0 37 / 43 6 0 32 9 0 17 64 / 0 51 0 41 0 19 0 11 / 7 42 31 50 39 0 0 18"
)


@st.composite
def goals(draw):
    space = draw(st.one_of(boards(), graphs()).filter(lambda space: Goal(space).size))
    order = draw(st.permutations(range(Goal(space).size)))
    start = draw(st.sampled_from([None, order[0]]))
    end = draw(st.sampled_from([None, order[-1]])) if len(order) > 1 else None
    return Goal(space, draw(st.sampled_from(["closed", "open", "unclosable"])), start, end)


def naive_paths(goal):
    graph = getattr(goal.space, "graph", goal.space)
    moves = set(map(frozenset, graph.edges))
    for path in naive.numbered_paths(graph.size, graph.edges):
        touching = frozenset((path[0], path[-1])) in moves
        right_kind = {"open": True, "closed": touching and len(path) > 2, "unclosable": not touching}
        if right_kind[goal.kind] and goal.start in (None, path[0]) and goal.end in (None, path[-1]):
            yield path


def outcome(find, *args, **options):
    try:
        return tuple(find(*args, **options))
    except kt.NoTour:
        return None


def assert_is_tour(tour, board, kind="open"):
    """Without the product's own check."""
    assert sorted(tour) == list(board.cells)
    assert all(b in board.moves_from(a) for a, b in pairwise(tour))
    assert kind == "open" or (tour[0] in board.moves_from(tour[-1])) == (kind == "closed")


def narrow_alone(task, effort):
    return NarrowSearch(task, effort).search(10**6)


def patch_then_backtrack(task, effort):
    task, colours = examine(task)
    graph = task.with_apex(colours)
    check_bottlenecks(task, graph)
    patcher = Patcher(graph, range(len(graph)), colours is not None, effort)
    links = patcher.search(30)
    if colours:
        graph = usable_moves(task, graph, patcher.cover)
    exact = Backtracker(graph, effort).search(10**9)
    return task.without_apex(links or exact)


def backtrack_without_proofs(task, effort):
    return task.without_apex(Backtracker(task.with_apex(None), effort).search(10**9))


@settings(max_examples=400)
@given(goals(), st.sampled_from(["auto", "backtracking"]))
def test_exact_methods_agree_with_the_naive_twin(goal, method):
    assert outcome(find_tour, goal, Effort(), method) in (set(naive_paths(goal)) or {None})


@settings(max_examples=250)
@pytest.mark.parametrize("solver", [narrow_alone, patch_then_backtrack, backtrack_without_proofs])
@given(goal=goals().filter(lambda goal: goal.size > 2 and all(goal.neighbours)))
def test_each_solver_alone_agrees_with_the_naive_twin(solver, goal):
    goal = goal if goal.start is not None else replace(goal, end=None)
    assert outcome(search, goal, Effort(), solver) in (set(naive_paths(goal)) or {None})


@settings(max_examples=150)
@given(goals(), st.sampled_from(["warnsdorff", "euler", "vandermonde"]))
def test_inexact_methods_deny_a_tour_only_when_there_is_none(goal, method):
    try:
        found = outcome(find_tour, goal, Effort(), method)
    except (kt.BadInput, kt.Unfinished):
        return
    assert found in (set(naive_paths(goal)) or {None})


@settings(max_examples=200)
@given(goals(), st.randoms(use_true_random=False))
def test_completion_agrees_with_the_naive_twin(goal, chance):
    paths = list(naive_paths(goal))
    model = (
        chance.choice(paths)
        if paths and chance.random() < 0.7
        else chance.sample(range(goal.size), goal.size)
    )
    clues = {step: model[step] for step in chance.sample(range(goal.size), chance.randint(1, goal.size))}
    fitting = {path for path in paths if all(path[step] == v for step, v in clues.items())}
    for searcher in (ClueSearch, CandidateSearch):
        assert sorted(map(tuple, searcher(goal, Effort(), clues).solutions(10**9))) == sorted(fitting)
    try:
        assert outcome(find_tour, goal, Effort(), clues=clues) in (fitting or {None})
    except kt.BadInput:
        assert not fitting


@given(boards())
def test_the_quick_graph_is_the_boards_graph(board):
    assert [sorted(around) for around in Goal(board).neighbours] == list(map(list, board.graph.neighbours))


def test_the_theorems_agree_with_search_that_knows_none_of_them():
    for rows, cols, closed in product(range(1, 8), range(2, 11), (False, True)):
        task = Task(Board(rows, cols).graph.neighbours, ends=None if closed else range(rows * cols))
        assert bool(outcome(solve, task, Effort())) == rectangle_verdict(rows, cols, closed)[0]


@pytest.mark.parametrize("wrap", ["none", "rows", "columns", "both"])
def test_proofs_about_rectangles_hold_on_wrapped_boards(wrap):
    for (rows, cols), kind in product([(3, 4), (4, 3), (4, 4), (4, 5), (5, 4), (3, 5)], ["open", "closed"]):
        board = Board(rows, cols, wrap=wrap)
        for start in range(rows * cols if kind == "open" else 1):
            with_theorems = outcome(find_tour, Goal(board, kind, start), Effort())
            assert bool(with_theorems) == bool(outcome(find_tour, Goal(board.graph, kind, start), Effort()))


def test_auto_follows_the_theorems_on_rectangles():
    for rows, cols, kind in product([*range(1, 8), 11, 18, 29], [*range(1, 9), 13, 30], ("open", "closed")):
        tour = outcome(kt.find, f"{rows}x{cols}", kind=kind)
        assert bool(tour) == rectangle_verdict(rows, cols, kind == "closed")[0]
        if tour:
            assert_is_tour(tour, Board(rows, cols), kind)


@pytest.mark.parametrize(
    ("rows", "cols", "starts"), [(6, 6, 36), (5, 6, 30), (4, 6, 12), (7, 3, 10), (8, 6, 48)]
)
def test_how_many_squares_can_start_a_tour(rows, cols, starts):
    names = [f"{r + 1},{c + 1}" for r, c in product(range(rows), range(cols))]
    assert sum(bool(outcome(kt.find, (rows, cols), start=name)) for name in names) == starts


@pytest.mark.parametrize("side", [6, 7, 8])
def test_colours_alone_decide_given_ends(side):
    for a, b in random.Random(side).sample(list(permutations(Board(side, side).cells, 2)), 80):
        tour = outcome(kt.find, side, start=f"{a[0] + 1},{a[1] + 1}", end=f"{b[0] + 1},{b[1] + 1}")
        allowed = sum(a) % 2 == sum(b) % 2 == 0 if side % 2 else sum(a) % 2 != sum(b) % 2
        assert (tour and (tour[0], tour[-1])) == ((a, b) if allowed else None)


@pytest.mark.parametrize(
    ("board", "kind", "start", "end"),
    [
        (Board(3, 500), "closed", (1, 250), None),
        (Board(501, 3), "unclosable", None, (250, 0)),
        (Board(3, 400), "open", (0, 0), (1, 200)),
        (Board(4, 300), "unclosable", None, None),
        (Board(300, 4), "open", (7, 0), (201, 3)),
        (Board(5, 301), "open", (2, 150), (0, 0)),
        (Board(61, 47), "unclosable", (30, 30), None),
        (Board(50, 51), "open", (49, 0), (3, 49)),
        (Board(50, 50), "closed", (11, 11), (12, 13)),
        (Board(41, 41, wrap="both"), "closed", (0, 1), None),
        (Board(41, 41, wrap="rows"), "open", (0, 1), (20, 21)),
        (Board(4, 101, wrap="columns"), "closed", None, None),
        (Board(3, 101, wrap="columns"), "closed", (1, 0), None),
        (Board(3, 100, wrap="columns"), "unclosable", None, None),
        (Board(40, 40, frozenset({(5, 5), (30, 31)})), "closed", None, None),
        (Board(3, 200, frozenset({(1, 100)})), "open", None, None),
        (Board(30, 30, leaps=((2, 3),)), "closed", None, None),
        (Board(31, 31, leaps=((0, 1),)), "open", (0, 0), (15, 15)),
        (Board(31, 31, leaps=((0, 1), (1, 1))), "unclosable", (3, 4), None),
    ],
)
def test_auto_honours_the_question_on_larger_boards(board, kind, start, end):
    names = [cell and f"{cell[0] + 1},{cell[1] + 1}" for cell in (start, end)]
    tour = kt.find(board, kind=kind, start=names[0], end=names[1])
    assert_is_tour(tour, board, kind)
    assert start in (None, tour[0]) and end in (None, tour[-1])


@pytest.mark.parametrize(
    ("board", "options", "reason"),
    [
        ("8x8", {"start": "a1", "end": "h8"}, "same colour"),
        ("999x999", {"start": "a2"}, "499001 squares"),
        ("999x999", {"kind": "closed"}, "both sides are odd"),
        ("4x10000", {"start": "b2"}, "inner line"),
        ("4x100", {"kind": "closed", "wrap": "columns"}, "outer lines"),
        ("8x8", {"kind": "unclosable", "start": "a1", "end": "b3"}, "are a move apart"),
        ("8x8", {"piece": "camel"}, "no series of moves"),
        ("#..../...../...../...../....#", {"kind": "closed"}, "12 and 11"),
        ("3x1000", {"start": "b2", "end": "c2"}, "along the board"),
        (".../.#./...", {"kind": "unclosable"}, "every tour has its ends a move apart"),
    ],
)
def test_none_comes_with_its_reason(board, options, reason):
    with pytest.raises(kt.NoTour, match=reason):
        kt.find(board, **options)


def test_a_bottleneck_in_a_large_board_is_a_proof():
    wall = frozenset((row, 20) for row in range(1, 40))
    with pytest.raises(kt.NoTour):
        kt.find(Board(40, 41, wall), piece="king", kind="closed", time_limit=10)


def test_the_moves_of_no_cover_are_dropped_and_no_others():
    for board in (Board(3, 10), Board(5, 6), Board(3, 4, leaps=((0, 1),))):
        task, effort = Task(board.graph.neighbours), Effort()
        patcher = Patcher(task.neighbours, range(task.size), True, effort)
        patcher.search(1)
        usable = usable_moves(task, task.neighbours, patcher.cover)
        for seed in range(30):
            assert all(b in usable[a] for a, b in pairwise(solve(task, Effort(seed))))
    with pytest.raises(kt.NoTour, match="separate circuits"):
        kt.find(Board(4, 200).graph.edges, kind="closed")


def test_limits_are_named():
    with pytest.raises(kt.TooLarge, match="10,000,000"):
        kt.find("99999x99999")
    with pytest.raises(kt.TooLarge, match="1,000,000"):
        kt.find("2000x2000", piece="king")
    with pytest.raises(kt.Unfinished, match="time limit"):
        kt.find("50x50", time_limit=1e-9)
    check_goal(Goal(Board(10**9, 10**9), "closed"))


def test_a_wrong_result_is_never_returned(monkeypatch):
    monkeypatch.setattr(methods, "auto", lambda goal, effort: list(range(goal.size)))
    with pytest.raises(kt.Inconsistent):
        kt.find("5x5")


def test_the_seed_decides_the_tour():
    assert kt.find(8, seed=1) == kt.find(8, seed=1) != kt.find(8, seed=2)


def test_a_graph_gives_its_own_nodes():
    tour = kt.find([("a", "b"), ("b", "c"), ("c", "d"), ("b", "d")], end="c")
    assert list(tour) == ["a", "b", "d", "c"] and not tour.closed


def test_the_puzzle_has_one_completion():
    assert kt.find(complete=PUZZLE).grid[0] == [26, 55, 46, 3, 58, 23, 14, 35]
    clues = {int(step) - 1: v for v, step in enumerate(PUZZLE.replace("/", "").split()) if step != "0"}
    assert len(list(ClueSearch(Goal(Board(8, 8)), Effort(), clues).solutions(10**7))) == 1


def test_an_opening_is_kept():
    assert kt.find("20x20", complete="a1 b3 c5", kind="closed").names[:3] == ["a1", "b3", "c5"]
    with pytest.raises(kt.NoTour, match="with the given steps"):
        kt.find(complete="example:euler-60")


def test_the_narrow_search_rations_inner_moves_rightly_around_holes():
    chance, found = random.Random(1), set()
    for _ in range(40):
        holes = frozenset(chance.sample(Board(4, 6).cells, chance.randint(1, 4)))
        goal = Goal(Board(4, 6, holes), chance.choice(["open", "closed"]), start=chance.randrange(20))
        if all(goal.neighbours):
            exists = bool(outcome(search, goal, Effort(), backtrack_without_proofs))
            assert bool(outcome(search, goal, Effort(), narrow_alone)) == exists
            found.add(exists)
    assert found == {True, False}
