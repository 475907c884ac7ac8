"""The planner: second plans, other orders, and graphs that are long or hopeless."""

import gc
import tracemalloc
from dataclasses import replace
from itertools import combinations, product

import pytest

from forced import left_to_right
from strategies import total, totals_of
from tour_engine.cycles.reduction import terms
from tour_engine.errors import TooLarge
from tour_engine.frontier import load_plan, make_plan
from tour_engine.frontier.layout import Symmetry
from tour_engine.frontier.planner import model, search
from tour_engine.frontier.planner.cuts import Terrain
from tour_engine.frontier.planner.drafts import Draft
from tour_engine.frontier.planner.routes import route_of
from tour_engine.model.board import Board
from tour_engine.model.graph import Graph
from tour_engine.model.problem import Problem, Symmetric
from tour_engine.plans import Limits

WAZIR = ((0, 1),)


def problem_of(board, kind="closed", **options):
    return Problem(board.graph, kind, kind != "closed", symmetries=board.symmetries, **options)


def cost_of(plan):
    return sum(map(plan.cost, plan.shards()))


@pytest.mark.parametrize("kind", ["closed", "open"])
def test_a_route_survives_every_translation_and_reflection_of_a_torus(kind):
    board = Board(5, 6, wrap="both")
    layout = make_plan(problem_of(board, kind)).programs[0].layout
    cells = [board.cells[v] for v in layout.cut if v < board.squares]
    cuts = {
        frozenset(board.vertex[(flip * row + down) % 5, (col + right) % 6] for row, col in cells)
        for flip, down, right in product((1, -1), range(5), range(6))
    }
    assert len(cuts) > 1
    assert len({route_of(layout.cycles, [*cut, *layout.cycles.apexes]) for cut in cuts}) == 1


def test_routes_tell_cuts_apart_and_never_change():
    cycles = terms(problem_of(Board(6, 8)))[0].cycles
    routes = [route_of(cycles, [v for v in range(48) if v % 8 in (c, c + 1)]) for c in range(7)]
    assert routes == routes[::-1]
    assert len(set(routes)) == 4
    assert routes[3] == "710db0ea2c763380"


@pytest.mark.parametrize(
    ("board", "kind"),
    [
        (Board(6, 6), "open"),
        (Board(5, 6, wrap="columns"), "closed"),
        (Board(4, 5, wrap="both"), "unclosable"),
    ],
    ids=str,
)
def test_further_plans_take_other_routes_to_the_same_count(board, kind):
    problem, plans = problem_of(board, kind), []
    for _ in range(3):
        plans.append(make_plan(problem, unlike=[route for plan in plans for route in plan.route.split()]))
    routes = [route for plan in plans for route in plan.route.split()]
    assert len(set(routes)) == len(routes) >= 3
    assert len(set(map(total, plans))) == 1


def test_a_route_names_every_term_and_a_second_plan_avoids_them_all():
    problem = problem_of(Board(5, 10), symmetric=Symmetric("any"))
    first = make_plan(problem)
    routes = {route_of(p.layout.cycles, p.layout.cut) for p in first.programs if p}
    assert len(routes) > 1
    assert first.route == " ".join(sorted(routes))
    second = make_plan(problem, seed=1, unlike=routes)
    assert routes.isdisjoint(second.route.split())
    assert total(second) == total(first)


def test_a_plan_without_a_cut_has_no_route():
    assert make_plan(problem_of(Board(5, 5))).route == ""


def test_a_second_plan_costs_little_more():
    problem = problem_of(Board(8, 8))
    first = make_plan(problem)
    second = make_plan(problem, unlike=[first.route])
    assert second.route != first.route
    assert cost_of(second) < 2 * cost_of(first)


def test_a_graph_with_one_route_gets_it_again():
    problem = Problem(Graph.of(3, [(0, 1), (1, 2), (0, 2)]), "closed", False)
    first = make_plan(problem)
    assert make_plan(problem, unlike=[first.route]).id == first.id


@pytest.mark.parametrize(
    "problem",
    [
        problem_of(Board(5, 8)),
        problem_of(Board(6, 6), "unclosable"),
        Problem(Board(6, 6).graph, "closed", False, True, symmetries=Board(6, 6).symmetries),
    ],
    ids=["shared edges", "two terms", "quotients"],
)
def test_other_orders_keep_every_shard(problem):
    plan = make_plan(problem, pins=2)
    others = [plan.reordered(1), plan.reordered(2)]
    assert len({each.id for each in [plan, *others]}) == 3
    assert plan.reordered(1).id == others[0].id
    assert cost_of(others[0]) < 2 * cost_of(plan)
    for other in [*others, others[0].refined(5, Limits())]:
        assert (other.fingerprint, other.route) == (plan.fingerprint, plan.route)
        assert totals_of(other) == totals_of(plan)
        assert load_plan(problem, other.describe()).tailoring is other.tailoring is False
    assert load_plan(problem, plan.describe()).tailoring


def comb(teeth, length):
    """Teeth two squares wide on a spine two squares high: a wazir's only tour is the outline."""
    holes = frozenset(product(range(2, length), range(2, 3 * teeth - 1, 3)))
    return Board(length, 3 * teeth - 1, holes, WAZIR)


@pytest.mark.parametrize(
    ("board", "width"),
    [
        (Board(1, 3000, leaps=WAZIR, wrap="columns"), 6),
        (Board(1, 160, leaps=WAZIR, wrap="columns"), 31),
        (Board(2, 400, leaps=WAZIR, wrap="columns"), 6),
        (Board(3, 200, wrap="columns"), 16),
        (comb(40, 12), 8),
    ],
    ids=["ring", "short ring", "prism", "cylinder", "comb"],
)
def test_thin_graphs_get_narrow_orders(board, width):
    assert make_plan(problem_of(board)).programs[0].layout.width <= width


def test_thin_graphs_are_counted():
    assert total(make_plan(problem_of(Board(1, 3000, leaps=WAZIR, wrap="columns")))) == 1
    # A prism on an even ring has a cycle for each pair of neighbouring rungs, and two that zigzag.
    assert total(make_plan(problem_of(Board(2, 400, leaps=WAZIR, wrap="columns")))) == 402
    assert total(make_plan(problem_of(comb(40, 12)))) == 1


def test_the_planner_s_memory_grows_in_proportion_to_the_squares():
    peaks = []
    for length in (100, 100, 400):
        problem = problem_of(Board(3, length), "open", start=0)
        gc.collect()  # Empties the free lists, whose reuse would go untraced.
        tracemalloc.start()
        make_plan(problem)
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[2] < 6 * peaks[1]


def test_the_cost_of_a_long_count_allows_for_its_passes_modulo_primes():
    short, long = (cost_of(make_plan(problem_of(Board(3, length)))) for length in (200, 1000))
    assert long > 10 * short


def test_a_vast_board_is_refused():
    with pytest.raises(TooLarge, match="limit is 31"):
        make_plan(problem_of(Board(60, 60), "open"))


@pytest.mark.parametrize("ends", [{}, {"start": 0}, {"start": 0, "end": 1}])
def test_a_crowded_graph_is_refused_without_a_search(monkeypatch, ends):
    monkeypatch.delattr(search, "find_drafts")
    with pytest.raises(TooLarge, match=r"at least 5\d squares"):
        make_plan(Problem(Graph.of(110, combinations(range(110), 2)), "open", True, **ends))


def test_a_crowded_graph_that_plainly_has_no_tour_is_still_counted():
    lopsided = Graph.of(202, product(range(100), range(100, 202)))
    assert total(make_plan(Problem(lopsided, "open", True))) == 0


def test_the_pins_whose_images_are_settled_first_lead_and_save_work():
    board = Board(6, 8)
    plan, sweep = make_plan(problem_of(board)), left_to_right(6, 8).layout
    cycles = plan.programs[0].layout.cycles
    mirror = cycles.group.index(tuple(board.vertex[row, 7 - col] for row, col in board.cells))
    outer_first = replace(sweep, cycles=cycles, pins=8, symmetries=(Symmetry(mirror, False),))
    draft = Draft.from_layout(Terrain(cycles, 0), outer_first)
    central_first = search.finish(draft, search.Request(stored=True))
    assert {board.cells[v][1] for v in central_first.cut[:2]} == {3}
    before, after = (
        plan.with_layouts(lambda _, e=e: replace(e, pins=0)) for e in (outer_first, central_first)
    )
    assert after.run((0,), Limits()).work < before.run((0,), Limits()).work
    assert total(before) == total(after) == total(plan)


def test_a_count_in_bundles_keeps_its_late_pins_for_splitting(monkeypatch):
    sweep = left_to_right(8, 8).layout
    early, late = sweep.cut[:4], sweep.cut[-4:-2]
    cut = tuple(dict.fromkeys((*late, *early, *sweep.cut)))
    draft = Draft.from_layout(Terrain(sweep.cycles, 0), replace(sweep, cut=cut, pins=6))
    monkeypatch.setattr(model, "has_bundles", lambda *_: True)
    layout = search.finish(draft, search.Request())
    assert (set(layout.cut[: layout.pins]), set(layout.cut[4:6])) == (set(early), set(late))
    assert search.finish(draft, search.Request(stored=True)).pins == 6
