"""Symmetric tours and set moves in both engines, against the naive twin that filters all the tours."""

from collections import Counter
from dataclasses import replace
from functools import cache
from itertools import product

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

import naive
from strategies import KING, PIECES, SYMMETRIC_BOARDS, WAZIR, conditioned_problems, total
from tour_engine import frontier, prefix
from tour_engine.errors import Inconsistent
from tour_engine.frontier import congruence
from tour_engine.model.board import Board
from tour_engine.model.problem import Problem, Symmetric
from tour_engine.prefix.forest import Forest
from tour_engine.prefix.listing import as_asked, first_shards

tours_of = cache(naive.tours_of)


def identity(p, path):
    numbered = p.start is not None or p.end is not None
    return naive.identity_of(tuple(path), p.kind, p.directed, p.distinct, numbered, p.symmetries)


def symmetric_problems(board, kind, distinct):
    group = board.symmetries
    rules = ["fixed", "rotated", "reflected"] if kind == "closed" else ["fixed"]
    for wanted in [Symmetric("any"), Symmetric("none"), *(Symmetric(r, g) for r in rules for g in group)]:
        yield Problem(board.graph, kind, False, distinct, symmetries=group, symmetric=wanted)


def attempts(problem, n):
    sampler = frontier.make_sampler(problem)
    weights = total(sampler)
    orders = {s: (round(n * w / sum(weights.values())), seed) for seed, (s, w) in enumerate(weights.items())}
    drawn = total(sampler.draws({shard: order for shard, order in orders.items() if order[0]}))
    return [tour for tours in drawn.values() for tour in tours if tour]


@settings(max_examples=150)
@given(conditioned_problems())
def test_counts_listings_and_the_congruence(problem):
    tours = tours_of(problem)
    assert total(frontier.make_plan(problem)) == len(tours)
    assert total(prefix.make_plan(problem)) == len(tours)
    if found := congruence(problem):
        assert (len(tours) + total(found.fixed)) % found.modulus == 0
    forest, listed = Forest(problem, symmetry=problem.distinct, bitboards=False), []
    for search in map(forest.search, first_shards(forest, 3)):
        while not search.finished:
            listed += as_asked(problem, search.paths(1000, 7)).tolist()
    assert Counter(identity(problem, row) for row in listed) == Counter(identity(problem, t) for t in tours)
    assert all(naive.meets_conditions(problem, tuple(row)) for row in listed)


@pytest.mark.parametrize("kind", ["closed", "unclosable"])
@pytest.mark.parametrize("board", SYMMETRIC_BOARDS[:-2], ids=range(len(SYMMETRIC_BOARDS) - 2))
def test_every_symmetry(board, kind):
    """These tours are fixed by groups of up to 8 symmetries, which random boards seldom have."""
    tours, group = naive.tours(board.squares, board.graph.edges, kind, False), board.symmetries
    for distinct in (False, True):
        for problem in symmetric_problems(board, kind, distinct):
            wanted = [
                path
                for path in tours
                if naive.is_symmetric(path, kind == "closed", *problem.symmetric, group)
            ]
            expected = len({identity(problem, path) for path in wanted})
            assert total(frontier.make_plan(problem)) == total(prefix.make_plan(problem)) == expected


@settings(max_examples=80)
@given(conditioned_problems())
def test_tables(problem):
    problem = replace(problem, distinct=False)
    assert total(frontier.make_table_plan(problem)) == naive.table_of(problem)


@settings(max_examples=40)
@given(conditioned_problems())
def test_samples_are_the_tours_of_the_question(problem):
    tours = {identity(problem, path) for path in tours_of(problem)}
    assume(
        len(tours) <= 12
        and (len(tours_of(replace(problem, symmetric=None))) <= 48 or problem.symmetric.image)
    )
    drawn = attempts(problem, 1500 if tours else 50)
    assert {identity(problem, path) for path in drawn} == tours
    assert all(naive.meets_conditions(problem, path) for path in set(drawn))


@pytest.mark.parametrize(("kind", "distinct"), [("closed", False), ("closed", True), ("open", False)])
def test_samples_are_uniform_across_folds(kind, distinct):
    board = Board(3, 4, leaps=KING) if kind == "closed" else Board(3, 3, leaps=KING)
    problem = next(symmetric_problems(board, kind, distinct))
    seen, tours = (
        Counter(identity(problem, t) for t in attempts(problem, 6000)),
        total(prefix.make_plan(problem)),
    )
    mean = seen.total() / tours
    assert len(seen) == tours > 10
    assert sum((n - mean) ** 2 / mean for n in seen.values()) < tours + 4 * (2 * tours) ** 0.5


@settings(max_examples=50)
@given(
    st.tuples(st.integers(1, 4), st.integers(1, 4), st.sampled_from([1, 1, 2, 3])),
    st.sampled_from([*PIECES, ((2, 3),)]),
    st.sampled_from(["none", "rows", "columns", "both", "mobius", "klein"]),
)
def test_the_moves_and_motions_of_boxes_and_twisted_boards(sides, leaps, wrap):
    board = Board(*sides[:2], leaps=leaps, wrap=wrap, layers=sides[2])
    moves = {frozenset((board.cells[u], board.cells[v])) for u, v in board.graph.edges}
    assert moves == naive.board_moves(board.sides, leaps, wrap)
    assert all(board.graph.is_symmetry(board.permutation(motion)) for motion in board.motions)


def test_a_twist_ties_a_margin_to_the_other_side():
    board = Board(3, 4, frozenset((0, col) for col in range(4)), KING, "mobius")
    assert len(board.symmetries) == 2
    assert all(map(board.graph.is_symmetry, board.symmetries))


def test_conditions_must_fit_the_graph_and_its_symmetries():
    board = Board(2, 3, leaps=WAZIR)
    for options in (
        {"through": ((0, 1),), "symmetries": board.symmetries},
        {"avoid": ((0, 5),)},
        {"through": ((0, 1),), "avoid": ((0, 1),)},
        {"symmetric": Symmetric("fixed", board.symmetries[1])},
    ):
        with pytest.raises(Inconsistent):
            Problem(board.graph, "open", True, **options)


@pytest.mark.parametrize("wrap", ["none", "rows", "columns", "both", "mobius", "klein"])
def test_every_motion_of_a_small_box_keeps_its_moves(wrap):
    for rows, cols, layers in product(range(1, 5), repeat=3):
        board = Board(rows, cols, wrap=wrap, layers=layers)
        assert all(board.graph.is_symmetry(board.permutation(motion)) for motion in board.motions)
        Problem(board.graph, "closed", False, symmetries=board.symmetries)  # It checks that they are a group.
