"""The frontier engine's counts and plans."""

import json
import pickle
from math import factorial

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import naive
from forced import build_plan, tuned
from strategies import problems, total
from tour_engine import prefix
from tour_engine.cycles.multigraph import Cycles
from tour_engine.cycles.reduction import terms
from tour_engine.errors import BadInput, TooLarge
from tour_engine.frontier import load_plan, make_plan, make_table_plan
from tour_engine.frontier.layout import Layout
from tour_engine.frontier.planner.cuts import Terrain, search_cut, signed_groups
from tour_engine.frontier.planner.drafts import Cooling, Draft
from tour_engine.frontier.planner.search import Request, find_layout, finish
from tour_engine.model.board import Board
from tour_engine.model.graph import Graph
from tour_engine.model.problem import Problem
from tour_engine.plans import Cancelled, Limits, ShardTooLarge

WAZIR, KING = ((0, 1),), ((0, 1), (1, 1))


def problem_of(board, kind="closed", **options):
    directed = kind != "closed" and not options.get("distinct")
    return Problem(board.graph, kind, directed, symmetries=board.symmetries, **options)


@settings(max_examples=500)
@given(problems(), st.integers(0, 99), st.integers(0, 3), st.booleans())
def test_counts_agree_with_the_naive_twin(problem, seed, pins, symmetry):
    assert total(make_plan(problem, seed=seed, pins=pins, symmetry=symmetry)) == len(naive.tours_of(problem))


@pytest.mark.parametrize("kind", ["closed", "open", "unclosable"])
@pytest.mark.parametrize(
    "board",
    [
        Board(6, 6),
        Board(5, 5),
        Board(3, 10),
        Board(4, 4, wrap="both"),
        Board(3, 6, wrap="columns"),
        Board(4, 4, leaps=KING),
        Board(6, 6, leaps=WAZIR),
    ],
    ids=str,
)
def test_distinct_counts_agree_with_the_prefix_engine(board, kind):
    problem = problem_of(board, kind, distinct=True)
    assert total(make_plan(problem)) == total(prefix.make_plan(problem))


@pytest.mark.parametrize(
    ("board", "kind", "tours", "shares_edges"),
    [
        (Board(6, 6), "closed", 9862, False),  # No symmetry of 6x6 turns a move into itself.
        (Board(5, 5), "open", 1728, True),
        (Board(5, 8), "closed", 44202, True),
    ],
    ids=["6x6", "5x5", "5x8"],
)
def test_every_cut_group_and_number_of_pins_gives_the_same_count(board, kind, tours, shares_edges):
    parts = terms(problem_of(board, kind))
    terrain = Terrain(parts[0].cycles, seed=0)
    cuts = [cut for group in signed_groups(terrain.members) if (cut := search_cut(terrain, group, 500))]
    drafts = [Draft.of(terrain, cut).annealed(Cooling(50, 0.1)) for cut in cuts]
    assert len(drafts) >= 8
    assert any(draft.layout().shared for draft in drafts) == shares_edges
    for pins, draft in enumerate(drafts):
        data = finish(draft, Request()).describe() | {"pins": min(pins % 5, len(draft.cut.vertices))}
        assert total(build_plan(parts, lambda _, cycles, data=data: Layout.load(cycles, data))) == tours


def test_each_shard_is_the_sum_of_its_children():
    plan = make_plan(problem_of(Board(6, 6), "open"), pins=0)
    shards = list(plan.shards())
    for shard in shards:
        children = plan.split(shard)
        assert (
            sum(plan.run(child, Limits()).values[0] for child in children)
            == plan.run(shard, Limits()).values[0]
        )
        shards += children if len(shard) < 4 else ()
    assert len(shards) > 10


@pytest.mark.parametrize("count_bits", [7, 12])
def test_counts_that_overflow_their_bits_are_still_exact(count_bits):
    assert total(tuned(make_plan(problem_of(Board(6, 8))), count_bits=count_bits)) == 55488142


def test_blocks_of_more_than_eight_pairs():
    """A ring of 20 squares, each with a spoke: cutting every spoke leaves up to ten pairs of loose ends."""
    n = 20
    ring = [(i, (i + step) % n) for i in range(n) for step in ([1, 3] if i % 10 == 0 else [1])]
    spokes = [(i + shift, i + shift + n) for i in range(n) for shift in (0, n)]
    graph = Graph.of(3 * n, [*ring, *spokes, *((u + 2 * n, v + 2 * n) for u, v in ring)])
    problem = Problem(graph, "closed", False)
    layout = Layout(
        Cycles(graph.size, graph.edges),
        tuple(range(n, 2 * n)),
        (tuple(range(n)), tuple(range(2 * n, 3 * n))),
        0,
    )
    wide = build_plan(terms(problem), lambda *_: layout)
    assert total(wide) == total(prefix.make_plan(problem)) > 0
    narrow = make_table_plan(problem)
    assert total(narrow) == total(make_table_plan(problem, wide.describe()))


def test_a_complete_graph_has_no_cut_but_can_be_counted():
    graph = Graph.of(10, ((u, v) for u in range(10) for v in range(u)))
    assert total(make_plan(Problem(graph, "closed", False))) == factorial(9) // 2


def test_a_shard_keeps_to_its_memory_and_can_be_stopped():
    plan = make_plan(problem_of(Board(6, 8)), pins=0)
    (shard,) = plan.shards()
    with pytest.raises(ShardTooLarge):
        plan.run(shard, Limits(100_000))
    with pytest.raises(Cancelled):
        plan.run(shard, Limits(cancelled=lambda: True))
    assert plan.run(shard, Limits(1 << 24)).peak_bytes <= 1 << 24


def test_a_plan_depends_on_the_problem_alone_and_can_be_saved():
    problem = problem_of(Board(6, 7), "unclosable")
    plan = make_plan(problem)
    loaded = load_plan(problem, json.loads(json.dumps(plan.describe())))
    assert make_plan(problem).id == loaded.id == plan.id != make_plan(problem, seed=1).id
    assert total(pickle.loads(pickle.dumps(loaded))) == total(plan)


@pytest.mark.parametrize(
    "damage",
    [
        lambda layout: layout["cut"].pop(),
        lambda layout: layout["orders"][0].append(layout["orders"][0][0]),
        lambda layout: layout["orders"][0].append(layout["cut"].pop()),
        lambda layout: layout["orders"][0].append(-1),
        lambda layout: layout.update(symmetries=[[1, True], [2, True], [3, True]]),
        lambda layout: layout.update(symmetries=[[4, False]]),
        lambda layout: layout.update(symmetries=[[99, False]]),
        lambda layout: layout.update(pins=99),
        lambda layout: layout.update(orders=None),
    ],
)
def test_a_damaged_plan_is_refused(damage):
    problem = problem_of(Board(6, 6))
    data = make_plan(problem).describe()
    damage(data["layouts"][0])
    with pytest.raises(BadInput):
        load_plan(problem, data)


@pytest.mark.parametrize("cut", [[], [0], [1, 9]])
@pytest.mark.parametrize("side", [1, -1])
def test_a_cut_with_all_the_board_on_one_side_is_refused(cut, side):
    problem = problem_of(Board(6, 6))
    inner = [~e for e, ends in enumerate(problem.graph.edges) if set(ends) <= set(cut)]
    orders = [inner, [v for v in range(36) if v not in cut]][::side]
    with pytest.raises(BadInput, match="does not separate"):
        load_plan(
            problem, {"seed": 0, "layouts": [{"cut": cut, "orders": orders, "pins": 0, "symmetries": []}]}
        )


@settings(max_examples=200)
@given(problems(), st.randoms(use_true_random=True))
def test_any_layout_that_passes_its_check_counts_rightly(problem, random):
    def any_layout(_, cycles):
        for _ in range(100):
            sides = [random.randrange(3) for _ in range(cycles.size)]
            cut, *orders = ([v for v, each in enumerate(sides) if each == side] for side in range(3))
            for edge, (u, v) in enumerate(cycles.edges):
                for order in random.sample(orders, random.choice([1, 1, 2])) * (sides[u] == sides[v] == 0):
                    order.append(~edge)
            cut, *orders = (tuple(random.sample(each, len(each))) for each in (cut, *orders))
            if not (layout := Layout(cycles, cut, tuple(orders), random.randrange(3))).fault():
                return layout
        return find_layout(cycles, Request())  # A dense graph has too few cuts to find one by chance.

    assert total(build_plan(terms(problem), any_layout)) == len(naive.tours_of(problem))


@pytest.mark.parametrize(
    ("board", "kind", "most"),
    [(Board(7, 8), "closed", 6e7), (Board(7, 7), "open", 6e7), (Board(3, 400), "closed", 2e7)],
    ids=str,
)
def test_the_planner_keeps_the_work_down(board, kind, most):
    plan = make_plan(problem_of(board, kind))
    assert sum(plan.run(shard, Limits()).work for shard in plan.shards()) < most


def test_a_wide_board_is_refused_but_an_odd_one_needs_no_shard():
    with pytest.raises(TooLarge, match="limit is 31"):
        make_plan(problem_of(Board(20, 20)))
    assert make_plan(problem_of(Board(21, 21))).shards() == []
