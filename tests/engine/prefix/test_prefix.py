import pickle
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import naive
from strategies import problems, total
from tour_engine.errors import BadInput, TooLarge
from tour_engine.model.board import Board
from tour_engine.model.graph import Graph
from tour_engine.model.problem import Problem
from tour_engine.plans import Cancelled, Limits
from tour_engine.prefix import load_plan, make_plan
from tour_engine.prefix.forest import Forest
from tour_engine.prefix.plan import PrefixPlan


def problem_of(rows, cols, kind, directed=False, distinct=False):
    board = Board(rows, cols)
    return Problem(board.graph, kind, directed, distinct, symmetries=board.symmetries)


@settings(max_examples=200)
@given(problems())
def test_counts_match_the_naive_twin_with_and_without_symmetry_and_bitboards(problem):
    expected = len(naive.tours_of(problem))
    for symmetry in (True, False):
        for bitboards in (True, False):
            assert total(PrefixPlan(Forest(problem, symmetry=symmetry, bitboards=bitboards))) == expected


@settings(max_examples=60)
@given(problems())
def test_children_add_up_to_their_parent_at_every_depth(problem):
    plan = make_plan(problem)
    waiting = list(plan.shards())[:3]
    for shard in waiting:
        if children := plan.split(shard):
            assert all(child[:-1] == shard for child in children)
            parts = [plan.run(child, Limits()).values[0] for child in children]
            assert sum(parts) == plan.run(shard, Limits()).values[0]
            waiting += children[:2]


@settings(max_examples=40)
@given(problems(), st.integers(58, 70))
def test_a_move_stretched_into_a_long_corridor_matches_the_twin(problem, extra):
    """These graphs have about 64 squares or more, on both sides of the bitboards' limit."""
    size, edges = problem.graph.size, list(problem.graph.edges)
    if not edges or len(edges) > 12:
        return
    u, v = edges.pop()
    corridor = [u, *range(size, size + extra), v]
    graph = Graph.of(size + extra, edges + list(pairwise(corridor)))
    long = Problem(graph, problem.kind, problem.directed, start=problem.start, end=problem.end)
    assert total(make_plan(long)) == len(naive.tours_of(long))


@pytest.mark.parametrize(
    ("rows", "cols", "kind", "directed", "distinct", "expected"),
    [
        (5, 5, "open", True, False, 1728),
        (6, 6, "closed", False, False, 9862),
        (6, 6, "closed", False, True, 1245),
        (6, 6, "open", True, False, 6637920),
        (6, 6, "unclosable", True, False, 5927856),
        (3, 10, "unclosable", False, False, 2568),
    ],
)
def test_known_counts(rows, cols, kind, directed, distinct, expected):
    assert total(make_plan(problem_of(rows, cols, kind, directed, distinct))) == expected


@pytest.mark.parametrize("cols", [32, 33, 40])
def test_ladders_of_64_squares_and_more(cols):
    board = Board(2, cols, leaps=((0, 1),))
    problem = Problem(board.graph, "open", False, symmetries=board.symmetries)
    assert total(make_plan(problem)) == cols * cols - cols + 2


def test_a_square_of_more_than_15_neighbours():
    spokes = 17
    wheel = Graph.of(spokes + 1, [(v, other) for v in range(spokes) for other in (spokes, (v + 1) % spokes)])
    assert total(make_plan(Problem(wheel, "closed", False))) == spokes


def test_symmetry_saves_work_and_the_estimate_is_near_it():
    problem = problem_of(6, 7, "closed")
    work = {}
    for symmetry in (True, False):
        plan = make_plan(problem, symmetry=symmetry)
        work[symmetry] = sum(plan.run(shard, Limits()).work for shard in plan.shards())
        estimate = sum(map(plan.cost, plan.shards())) / Forest(problem, symmetry=symmetry).node_seconds
        assert work[symmetry] / 3 < estimate < work[symmetry] * 3
    assert work[True] < 1_200_000
    assert work[True] < work[False] / 2.5


def test_roots_that_the_survey_skips_are_still_counted(monkeypatch):
    monkeypatch.setattr("tour_engine.prefix.plan._SURVEY_SECONDS", 0)
    problem = problem_of(3, 7, "open")
    assert Forest(problem, symmetry=False).estimate((0,), 16).nodes == 0
    assert total(make_plan(problem, symmetry=False)) == 52


def test_a_large_search_is_cut_into_many_shards_and_can_be_cancelled():
    plan = make_plan(problem_of(6, 8, "closed"))
    costs = [plan.cost(shard) for shard in plan.shards()]
    assert max(costs) < sum(costs) / 15
    with pytest.raises(Cancelled):
        plan.run(max(plan.shards(), key=plan.cost), Limits(cancelled=lambda: True))


@pytest.mark.parametrize(
    ("rows", "cols", "kind"), [(10, 10, "closed"), (12, 12, "open"), (3, 100, "closed"), (40, 40, "closed")]
)
def test_hopeless_problems_are_refused(rows, cols, kind):
    with pytest.raises(TooLarge, match="prefix engine"):
        make_plan(problem_of(rows, cols, kind))


def test_a_plan_survives_saving_and_pickling_and_knows_its_problem():
    problem = problem_of(5, 6, "open")
    plan = make_plan(problem)
    for copy in (load_plan(problem, plan.describe()), pickle.loads(pickle.dumps(plan))):
        assert (copy.id, copy.shards(), total(copy)) == (plan.id, plan.shards(), 18784)
    bare = Problem(problem.graph, "open", False)
    assert make_plan(bare).id != plan.id != make_plan(problem, symmetry=False).id
    for other, data in [(bare, plan.describe()), (problem, {}), (problem, [1])]:
        with pytest.raises(BadInput):
            load_plan(other, data)
