"""Whole shards in bundles, parts, windows and slices, against the plain sweep of states."""

from contextlib import suppress
from functools import partial
from random import Random

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from strategies import problems
from tour_engine.board import Board
from tour_engine.frontier import bundling, checkpoints, labellings, levels, make_plan
from tour_engine.frontier.checkpoints import count_large_cycles
from tour_engine.frontier.halves import Halves, count_cycles
from tour_engine.frontier.planner import model, tailoring
from tour_engine.frontier.windows import Class, Way, Window
from tour_engine.frontier.workspace import Workspace, workspace
from tour_engine.plans import Limits, ShardTooLarge
from tour_engine.problem import Problem
from wide_cuts import left_to_right, spoked_rings


def always_bundle(monkeypatch, swaps, labels=0):
    """Returns a list that gets how many stages each half left to the states."""
    left, sweep = [], bundling.sweep_in_parts

    def with_swaps(space, entry, count_bits, legs, window, tried):
        if tried < swaps:
            raise ShardTooLarge
        parts, last = sweep(space, entry, count_bits, legs, window, tried)
        left.append(len(legs) - 1 - last)
        return parts, last

    monkeypatch.setattr(checkpoints, "ENOUGH_LABELS", labels)
    monkeypatch.setattr(checkpoints, "HEAD_START", labels // 2)
    monkeypatch.setattr(checkpoints, "ENOUGH_LINKS", 0)
    monkeypatch.setattr(bundling, "sweep_in_parts", with_swaps)
    return left


def values(plan, count):
    found = []
    for term, *pins in plan.shards():
        if program := plan.programs[term]:
            with workspace(Limits(1 << 29)) as space:
                found.append(count(space, program, tuple(pins)))
    return found


def knight_plan(rows, cols, kind="closed", **options):
    board = Board(rows, cols)
    return make_plan(Problem(board.graph, kind, kind == "open", symmetries=board.symmetries), **options)


@settings(max_examples=100)
@given(problems(), st.integers(0, 2), st.integers(0, labellings.MOST_SWAPS), st.integers(0, 2), st.booleans())
def test_any_shard_in_bundles(problem, pins, swaps, labels, heavy):
    plan = make_plan(problem, pins=pins)
    with pytest.MonkeyPatch.context() as monkeypatch:
        always_bundle(monkeypatch, swaps, labels)
        assert values(plan, partial(count_large_cycles, heavy=heavy)) == values(plan, count_cycles)


@pytest.mark.parametrize("swaps", range(labellings.MOST_SWAPS + 1))
@pytest.mark.parametrize(("rows", "cols", "kind"), [(6, 8, "closed"), (5, 7, "open")])
def test_boards_in_parts(monkeypatch, rows, cols, kind, swaps):
    plan, left = knight_plan(rows, cols, kind, pins=1), always_bundle(monkeypatch, swaps, labels=swaps)
    assert values(plan, count_large_cycles) == values(plan, count_cycles)
    assert set(left) == {0}


@pytest.mark.parametrize("swaps", [0, 2])
@pytest.mark.parametrize(("lane_bits", "count_bits"), [(3, 46), (30, 8), (4, 8)])
@pytest.mark.parametrize("pairs", [7, 12])
def test_wide_cuts_whose_counts_overflow(monkeypatch, pairs, lane_bits, count_bits, swaps):
    """Twelve pairs have more live ends than nibbles."""
    _, plan, tours = spoked_rings(pairs)
    left = always_bundle(monkeypatch, swaps)
    monkeypatch.setattr(bundling, "COUNT_BITS", lane_bits)
    monkeypatch.setattr(levels, "MOST_COUNT_BITS", count_bits)
    assert values(plan, count_large_cycles) == [tours]
    assert lane_bits == 30 or all(left)


def test_more_live_ends_than_nibbles_up_to_the_cut(monkeypatch):
    _, plan, tours = spoked_rings(12)
    left = always_bundle(monkeypatch, 1)
    assert values(plan, count_large_cycles) == [tours]
    assert left == [0, 0]


@pytest.mark.parametrize("swaps", [0, 3])
@pytest.mark.parametrize(("bits", "at_the_cut"), [(34, True), (7, False)])
def test_a_half_that_outgrows_its_lanes_goes_on_in_states_while_exact(monkeypatch, bits, at_the_cut, swaps):
    """Or an early level, which is far larger than the last, would be in the other half's way."""
    plan, left, reached = knight_plan(6, 8, pins=1), always_bundle(monkeypatch, swaps), []
    sweep = checkpoints._sweep_exactly

    def noted(halves, stages, *others):
        checkpoint = sweep(halves, stages, *others)
        if isinstance(checkpoint.level, levels.Level):
            reached.append(checkpoint.done == len(stages))
        return checkpoint

    monkeypatch.setattr(checkpoints, "_sweep_exactly", noted)
    monkeypatch.setattr(checkpoints, "_BITS_AFTER_BUNDLES", bits)
    monkeypatch.setattr(bundling, "COUNT_BITS", 5)
    assert values(plan, count_large_cycles) == values(plan, count_cycles)
    assert max(left) > 1 and reached and all(reached) == at_the_cut


def slices_of_at_most(monkeypatch, share):
    """A larger one runs out of room once its count has begun. Returns a list that gets the others."""
    asked, counted, states, count = [], [], bundling.Bundled.states, Halves.count

    def noted(bundled, blocks):
        asked.append((blocks, bundled.blocks))
        return states(bundled, blocks)

    def cramped(halves, *starts):
        if starts and asked:
            blocks, every = asked[-1]
            if len(blocks) > max(1, share * len(every)):
                halves.scratch.sums[:] = halves._batch.inputs[:] = halves._batch.waiting[:] = 1
                raise ShardTooLarge
            counted.append(blocks)
        return count(halves, *starts)

    monkeypatch.setattr(bundling.Bundled, "states", noted)
    monkeypatch.setattr(Halves, "count", cramped)
    monkeypatch.setattr(checkpoints, "_entry", lambda legs: 0)
    return counted


@pytest.mark.parametrize("heavy", [False, True])
@pytest.mark.parametrize(("lane_bits", "count_bits"), [(30, 46), (5, 46), (4, 8)])
@pytest.mark.parametrize(("rows", "cols", "kind"), [(6, 8, "closed"), (5, 7, "open")])
def test_slices_add_up_to_the_count(monkeypatch, rows, cols, kind, lane_bits, count_bits, heavy):
    plan = knight_plan(rows, cols, kind, pins=1)
    expected, _, counted = (
        values(plan, count_cycles),
        always_bundle(monkeypatch, 1),
        slices_of_at_most(monkeypatch, 0.2),
    )
    monkeypatch.setattr(bundling, "COUNT_BITS", lane_bits)
    monkeypatch.setattr(levels, "MOST_COUNT_BITS", count_bits)
    assert values(plan, partial(count_large_cycles, heavy=heavy)) == expected
    assert len(counted) >= 5


@pytest.mark.parametrize("pairs", [7, 8, 9, 12])
@pytest.mark.parametrize("turns", [(0, 1), (1, 0)])
def test_slices_of_wide_blocks(monkeypatch, pairs, turns):
    (_, plan, tours), _, counted = (
        spoked_rings(pairs),
        always_bundle(monkeypatch, 0),
        slices_of_at_most(monkeypatch, 0.3),
    )
    monkeypatch.setattr(checkpoints, "_rehearsals", lambda *_: {half: [] for half in turns})
    monkeypatch.setattr(bundling, "COUNT_BITS", 3)
    assert values(plan, partial(count_large_cycles, heavy=True)) == [tours]
    assert len(counted) > 1


def test_counts_too_wide_for_the_join_start_again_with_the_bits_of_the_widest_level(monkeypatch):
    plan, bits, one_pass = knight_plan(6, 6, pins=0), [], Halves.one_pass
    expected, _ = values(plan, count_cycles), always_bundle(monkeypatch, 0)
    monkeypatch.setattr(levels, "MOST_COUNT_BITS", 20)
    monkeypatch.setattr(checkpoints, "count_bits_for", lambda _: 30)
    monkeypatch.setattr(checkpoints, "_count_in_slices", overflowing(checkpoints._count_in_slices))
    monkeypatch.setattr(Halves, "one_pass", lambda *each: bits.append(each[0].count_bits) or one_pass(*each))
    assert values(plan, count_large_cycles) == expected
    assert bits == [30, 20]


def overflowing(function):
    def then_overflow(*arguments):
        function(*arguments)
        raise bundling.Overflow

    return then_overflow


def test_a_large_count_takes_bundles_and_orders_of_its_own(monkeypatch):
    plan, left = knight_plan(6, 8, pins=2), always_bundle(monkeypatch, 0, labels=3)
    expected = [value * plan.multiplier(0) for value in values(plan, count_cycles)]
    monkeypatch.setattr(model, "LARGE_SECONDS", 0)
    monkeypatch.setattr(model, "BUNDLED_CUT", 0)
    monkeypatch.setattr(tailoring, "_LEAST_SECONDS", 0)
    monkeypatch.setattr(tailoring, "_WORTHWHILE", 1)
    plan.warm_up()
    left.clear()
    assert [plan.run(shard, Limits()).values[0] for shard in plan.shards()] == expected
    assert left
    children = [child for shard in plan.shards() for child in plan.split(shard)]
    assert sum(plan.run(child, Limits()).values[0] for child in children) == sum(expected)
    assert any(map(plan._tailored, children))
    assert not any(map(plan._tailored, plan.shards()))
    assert not any(map(plan.reordered(1)._tailored, children))


@pytest.mark.parametrize("swaps", [0, 1])
def test_counts_that_really_outgrow_32_bits(monkeypatch, swaps):
    plan, left = knight_plan(5, 24, pins=0), always_bundle(monkeypatch, swaps)
    assert values(plan, count_large_cycles) == values(plan, count_cycles)
    assert max(left) > 0


def test_bundles_that_are_nearly_empty_are_given_up(monkeypatch):
    """The wazir's paths cannot cross, so few labellings occur."""
    board, left = Board(10, 10, leaps=((0, 1),)), always_bundle(monkeypatch, 0)
    plan = make_plan(Problem(board.graph, "closed", False), pins=0)
    monkeypatch.setattr(bundling, "_JUDGED_WORDS", 1000)
    monkeypatch.setattr(bundling, "_EVERY", 1)
    monkeypatch.setattr(bundling, "LEAST_FILL", 0.3)
    assert values(plan, count_large_cycles) == values(plan, count_cycles)
    assert not left


@pytest.mark.parametrize("heavy", [False, True])
def test_any_memory_gives_the_count_or_a_refusal(monkeypatch, heavy):
    """Somewhere in this range a half that does not fit whole does fit in parts."""
    program, pins, tried, sweep = left_to_right(8, 7), (1, 1, 1, 1, 1, 1, 2, 0), [], bundling.sweep_in_parts
    monkeypatch.setattr(checkpoints, "ENOUGH_LINKS", 0)
    monkeypatch.setattr(checkpoints, "_ENTRY_WORDS", 0)
    monkeypatch.setattr(bundling, "sweep_in_parts", lambda *each: tried.append(each[-1]) or sweep(*each))
    roomy = Workspace(Limits(1 << 29))
    tours, swaps = count_large_cycles(roomy, program, pins), set()
    for eighths in range(3, 10):
        tried.clear()
        with suppress(ShardTooLarge):
            space = Workspace(Limits(roomy.peak_bytes * eighths // 8))
            assert count_large_cycles(space, program, pins, heavy=heavy) == tours
            swaps.add(max(tried))
    assert tours == count_cycles(Workspace(Limits(1 << 29)), program, pins) > 0
    assert swaps > {0}


def rehearsals_in(monkeypatch):
    found = []
    monkeypatch.setattr(checkpoints, "rehearse", lambda *a: found.append(bundling.rehearse(*a)) or found[-1])
    return found


@pytest.mark.parametrize("swaps", range(labellings.MOST_SWAPS + 1))
def test_a_rehearsal_foretells_the_real_levels(monkeypatch, swaps):
    program, pins, sizes = left_to_right(8, 7), (1, 1, 1, 1, 1, 1, 2, 0), {}
    always_bundle(monkeypatch, swaps, labels=3)
    rehearsals = rehearsals_in(monkeypatch)

    def note(part, _, words):
        if part.number == 0:
            sizes.setdefault(part, []).append(len(words))

    monkeypatch.setattr(bundling._Part, "_inspect", note)
    count_large_cycles(Workspace(Limits(1 << 29)), program, pins, heavy=True)
    rehearsals.sort(key=lambda levels: -max(level.words[0] for level in levels))
    assert len(rehearsals) == 2
    for foretold, found in zip(rehearsals, sizes.values(), strict=True):
        for level, words in zip(foretold, found, strict=True):
            # Each block has from 1 to 4 words more, for its size and its alignment, and a level up to 3.
            assert 1 <= (words - level.words[swaps]) / len(level.patterns) <= 4 + 3 / len(level.patterns)


def windows_everywhere(monkeypatch, random):
    """Each half gets a random window, with classes by random squares. Returns how many classes those had."""
    numbers = []

    def ways(levels, _room):
        first = random.randrange(1, max(2, len(levels)))
        last = min(first + random.randrange(6), len(levels) - 1)
        bits = sum(3 << 2 * slot for slot in random.sample(range(8), 3))
        classes = [Class(bits, value) for value in np.unique(levels[last].patterns & bits).tolist()]
        numbers.append(len(classes))
        return [Way(0, swaps, Window(first, last, classes)) for swaps in range(labellings.MOST_SWAPS + 1)]

    monkeypatch.setattr(bundling, "ways_to_fit", ways)
    return numbers


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("lane_bits", [30, 6, 3])
def test_any_window_gives_the_count_even_if_it_overflows_inside(monkeypatch, seed, lane_bits):
    plan = knight_plan(6, 8, pins=2) if seed % 2 else knight_plan(5, 7, "open", pins=2)
    always_bundle(monkeypatch, swaps=seed % 3, labels=seed // 2)
    numbers = windows_everywhere(monkeypatch, Random(seed))
    monkeypatch.setattr(bundling, "COUNT_BITS", lane_bits)
    assert values(plan, partial(count_large_cycles, heavy=True)) == values(plan, count_cycles)
    assert lane_bits < 30 or max(numbers) > 1


def test_a_window_fits_a_half_that_would_not_fit_without(monkeypatch):
    program, pins, tried, sweep = left_to_right(8, 8), (1, 1, 1, 1, 1, 1, 2, 0), [], bundling.sweep_in_parts
    monkeypatch.setattr(checkpoints, "ENOUGH_LINKS", 0)
    monkeypatch.setattr(checkpoints, "_ENTRY_WORDS", 0)
    monkeypatch.setattr(bundling, "sweep_in_parts", lambda *each: tried.append(each[-2:]) or sweep(*each))
    roomy = Workspace(Limits(1 << 30))
    tours = count_large_cycles(roomy, program, pins, heavy=True)
    assert tried == [(None, 0)] * 2
    tight = Workspace(Limits(roomy.peak_bytes * 7 // 8))
    assert count_large_cycles(tight, program, pins, heavy=True) == tours > 0
    assert any(window and len(window.classes) > 1 for window, _ in tried)
