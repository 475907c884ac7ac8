"""Orders from measured levels: the cheapest path against every order, and real shards before and after."""

from dataclasses import replace
from itertools import permutations
from random import Random

import pytest

from forced import knight_plan, left_to_right, space_of
from strategies import totals_of
from tour_engine.frontier.planner.refining import Lattice, level_sizes
from tour_engine.plans import Limits, ShardTooLarge


def cheapest_of(layout, orders, size):
    lattice = Lattice(layout)
    for order in orders:
        lattice.note(order, [size[frozenset(order[: done + 1])] for done in range(len(order))])
    return lattice.cheapest()


@pytest.mark.parametrize("seed", range(3))
def test_the_cheapest_path_is_the_best_of_all_orders(seed):
    layout, random = left_to_right(6, 6).layout, Random(seed)
    orders = list(permutations(random.sample(layout.orders[0], 5)))
    size = {frozenset(order[:done]): random.randrange(10**6) for order in orders for done in range(1, 6)}
    assert cheapest_of(layout, orders, size) == min(cheapest_of(layout, [each], size) for each in orders)


def test_two_trials_give_an_order_that_neither_had():
    layout = left_to_right(6, 6).layout
    a, b, c, d = layout.orders[1][:4]
    size = {frozenset(steps): 1 for steps in [(a,), (a, b), (a, b, d), (a, b, c, d)]}
    size |= {frozenset(steps): 100 for steps in [(b,), (a, b, c)]}
    assert cheapest_of(layout, [(a, b, c, d), (b, a, d, c)], size)[1] == (a, b, d, c)


def test_a_level_does_not_depend_on_the_order_of_its_steps():
    layout, space = left_to_right(6, 7).layout, space_of()
    other = replace(layout, orders=tuple((*order[:9][::-1], *order[9:]) for order in layout.orders))
    for ours, theirs in zip(
        level_sizes(space, layout, (1, 1)), level_sizes(space, other, (1, 1)), strict=True
    ):
        assert ours[8:] == theirs[8:] and ours[:8] != theirs[:8]


@pytest.fixture(scope="module")
def poor_plan():
    def sorted_orders(layout):
        return replace(layout, orders=tuple(tuple(sorted(order)) for order in layout.orders))

    return replace(knight_plan(6, 8, pins=4).with_layouts(sorted_orders), tailoring=False)


def test_refining_saves_real_work_and_keeps_every_value(poor_plan):
    trials = []
    better = replace(poor_plan.refined(20, Limits(), on_trial=lambda: trials.append(1)), tailoring=False)
    before, after = (sum(plan.run(s, Limits()).work for s in plan.shards()) for plan in (poor_plan, better))
    assert after < 0.8 * before and len(trials) == 20
    assert better.fingerprint == poor_plan.fingerprint and totals_of(better) == totals_of(poor_plan)
    assert poor_plan.refined(20, Limits()).id == better.id != poor_plan.refined(20, Limits(), seed=1).id


def test_refining_without_room_for_a_shard_says_so(poor_plan):
    with pytest.raises(ShardTooLarge):
        poor_plan.refined(1, Limits(1 << 12))
