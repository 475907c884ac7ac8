"""Whole shards in bundles, sectors, windows and slices, against the plain twin and the sweep of states."""

from contextlib import suppress
from functools import cache
from random import Random
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from forced import knight_plan, left_to_right, plain_totals, space_of, spoked_rings
from strategies import problems, totals_of
from tour_engine.frontier import make_plan
from tour_engine.frontier.bundles import counting, legs, sectors, windows
from tour_engine.frontier.bundles.counting import count_in_bundles
from tour_engine.frontier.bundles.sectors import Bundler
from tour_engine.frontier.bundles.shuffles import MOST_SWAPS
from tour_engine.frontier.bundles.windows import Class, Rehearsed, Way, Window, ways_to_fit
from tour_engine.frontier.counting import count_cycles
from tour_engine.frontier.planner import model, tailoring
from tour_engine.frontier.schedule import Stage
from tour_engine.frontier.sweeper import Sweeper
from tour_engine.frontier.tuning import Bundling
from tour_engine.frontier.words import DOUBLE, SOURCE_SHIFT
from tour_engine.model.board import Board
from tour_engine.model.problem import Problem
from tour_engine.native.vectors import LANES
from tour_engine.plans import Limits, ShardTooLarge

PINS = (1, 1, 1, 1, 1, 1, 2, 0)
"""For `left_to_right`: six ends that are frozen early."""


def always(swaps=0, labels=0, **others):
    return Bundling(labels, 0, labels // 2, least_swaps=swaps, **others)


def in_bundles(plan, bundling, heavy=False, **tuning):
    def cycles(term, *pins):
        program = plan.programs[term]
        return count_in_bundles(space_of(bundling=bundling, **tuning), program, pins, heavy) if program else 1

    return {shard: (cycles(*shard) * plan.multiplier(shard[0]),) for shard in plan.shards()}


@cache
def board(kind, pins=1):
    """A plan, and its shards' plain values."""
    plan = knight_plan(6, 7, pins=pins) if kind == "closed" else knight_plan(5, 6, kind, pins=pins)
    return plan, plain_totals(plan)


@pytest.fixture
def sweeps(monkeypatch):
    """For each half that was swept in bundles: its swaps, its window, and the stages left to states."""
    found, in_sectors = [], Bundler.in_sectors

    def noted(bundler, swaps, window):
        bundled = in_sectors(bundler, swaps, window)
        found.append((swaps, window, len(bundled.rest)))
        return bundled

    monkeypatch.setattr(Bundler, "in_sectors", noted)
    return found


@settings(max_examples=100)
@given(problems(), st.integers(0, 2), st.integers(0, MOST_SWAPS), st.integers(0, 2), st.booleans())
def test_any_shard_in_bundles(problem, pins, swaps, labels, heavy):
    plan = make_plan(problem, pins=pins)
    assert in_bundles(plan, always(swaps, labels), heavy, chore=5 if pins else 1000) == plain_totals(plan)


@pytest.mark.parametrize("swaps", range(MOST_SWAPS + 1))
@pytest.mark.parametrize(("kind", "pins"), [("closed", 0), ("closed", 1), ("open", 0), ("open", 1)])
def test_boards_in_sectors(sweeps, kind, pins, swaps):
    plan, expected = board(kind, pins)
    assert in_bundles(plan, always(swaps, labels=swaps), chore=2000) == expected
    assert set(sweeps) == {(swaps, None, 0)}


@pytest.mark.parametrize("swaps", [0, 3])
@pytest.mark.parametrize("most_steps", [1, 2, 3, 5])
def test_legs_of_any_length(monkeypatch, most_steps, swaps):
    lengths, lengthened, program = set(), legs.lengthened, left_to_right(8, 7)

    def noted(*given):
        lengths.update(len(leg.parts) for leg in lengthened(*given))
        return lengthened(*given)

    monkeypatch.setattr(legs, "_WRITING", 1e6)
    monkeypatch.setattr(sectors, "lengthened", noted)
    tours = count_in_bundles(space_of(bundling=always(swaps, most_steps=most_steps)), program, PINS)
    assert tours == count_cycles(space_of(), program, PINS) > 0
    assert max(lengths) == most_steps


def test_a_half_that_doubles_counts_keeps_a_bit_for_that(monkeypatch):
    bits, sweep = set(), Bundler.sweep

    def noted(bundler):
        bits.add((any((leg.stage.links & DOUBLE).any() for leg in bundler.legs), bundler.lane_bits))
        return sweep(bundler)

    monkeypatch.setattr(Bundler, "sweep", noted)
    for plan in (knight_plan(rows, cols, pins=0) for rows, cols in ((5, 6), (6, 6), (6, 7), (3, 10))):
        assert in_bundles(plan, always()) == totals_of(plan)
    assert bits == {(False, 31), (True, 30)}


def test_the_shipped_thresholds_on_a_shard_of_a_wide_cut(sweeps):
    program, pins = left_to_right(8, 8), PINS
    tours = count_in_bundles(space_of(bundling=Bundling()), program, pins)
    assert sweeps
    assert tours == count_cycles(space_of(1 << 30), program, pins) > 0


@pytest.mark.parametrize("swaps", [0, 2])
@pytest.mark.parametrize(("lane_bits", "count_bits"), [(3, 46), (30, 8), (4, 8), (30, 46)])
@pytest.mark.parametrize("pairs", [7, 12])
def test_wide_cuts_whose_counts_may_overflow(sweeps, pairs, lane_bits, count_bits, swaps):
    """Twelve pairs have more live ends than nibbles."""
    _, plan, tours = spoked_rings(pairs)
    assert in_bundles(plan, always(swaps, lane_bits=lane_bits), count_bits=count_bits) == {(0,): (tours,)}
    assert [left > 0 for *_, left in sweeps] == [min(lane_bits, count_bits) < 30] * 2


@pytest.mark.parametrize("swaps", [0, 1])
def test_counts_that_really_outgrow_32_bits(sweeps, swaps):
    plan = knight_plan(5, 24, pins=0)
    assert in_bundles(plan, always(swaps)) == totals_of(plan)
    assert max(left for *_, left in sweeps) > 0


def test_bundles_that_are_nearly_empty_are_given_up(sweeps):
    """The wazir's paths cannot cross, so few labellings occur."""
    plan = make_plan(Problem(Board(10, 10, leaps=((0, 1),)).graph, "closed", False), pins=0)
    assert in_bundles(plan, always(large_level=1000, least_fill=0.3)) == totals_of(plan)
    assert not sweeps


@pytest.fixture
def slices(monkeypatch):
    """A slice of over a fifth of the cut runs out of room once it is counted. This gets the others."""
    counted, count_slice = [], counting.count_slice

    def cramped(sweeper, schedule, halves, some):
        value = count_slice(sweeper, schedule, halves, some)
        if len(some) > max(1, len(schedule.patterns) // 5):
            raise ShardTooLarge
        counted.append(some)
        return value

    monkeypatch.setattr(counting, "count_slice", cramped)
    return counted


@pytest.mark.parametrize(("lane_bits", "count_bits"), [(30, 46), (3, 46), (3, 8)])
@pytest.mark.parametrize(("kind", "pins"), [("closed", 0), ("closed", 1), ("open", 1)])
def test_slices_add_up_to_the_count(slices, kind, pins, lane_bits, count_bits):
    plan, expected = board(kind, pins)
    assert (
        in_bundles(plan, always(1, lane_bits=lane_bits), heavy=bool(pins), count_bits=count_bits) == expected
    )
    assert len(slices) >= 5


def test_slices_of_a_wide_cut(slices):
    program = left_to_right(8, 8)
    tours = count_in_bundles(space_of(bundling=Bundling()), program, PINS)
    assert len(slices) >= 5 and tours == count_cycles(space_of(1 << 30), program, PINS)


@pytest.mark.parametrize("pairs", [7, 8, 9, 12])
def test_wide_blocks_after_a_rehearsal(pairs):
    _, plan, tours = spoked_rings(pairs)
    assert in_bundles(plan, always(lane_bits=3), heavy=True) == {(0,): (tours,)}


def test_a_large_count_takes_bundles_and_its_split_shards_orders_of_their_own(monkeypatch):
    expected, uses, own = totals_of(knight_plan(6, 8, pins=2)), [], []
    plan, tailored = knight_plan(6, 8, pins=2).with_layouts(lambda layout: layout), tailoring.tailored
    monkeypatch.setattr(model, "has_bundles", lambda *_: True)
    monkeypatch.setattr(tailoring, "_LEAST_SECONDS", 0)
    monkeypatch.setattr(tailoring, "_WORTHWHILE_IF_MISJUDGED", 1)
    monkeypatch.setattr(counting, "_entry", lambda *each: uses.append(each) or 0)
    monkeypatch.setattr(
        "tour_engine.frontier.plan.tailored",
        lambda *each: own.append(tailored(*each) != each[0]) or tailored(*each),
    )
    assert totals_of(plan) == expected
    assert uses and not any(own)
    for shard, (value,) in expected.items():
        assert sum(plan.run(child, Limits()).values[0] for child in plan.split(shard)) == value
    assert any(own)


@pytest.mark.parametrize("heavy", [False, True])
def test_any_memory_gives_the_count_or_a_refusal(sweeps, heavy):
    """Somewhere in this range a half that does not fit whole does fit in a window."""
    program, bundling = left_to_right(8, 8), Bundling(enough_links=0)
    tours, fitted = count_in_bundles(roomy := space_of(bundling=bundling), program, PINS), []
    for sixteenths in range(8, 18):
        sweeps.clear()
        with suppress(ShardTooLarge):
            space = space_of(roomy.most_words * sixteenths // 2, bundling=bundling)
            assert count_in_bundles(space, program, PINS, heavy) == tours > 0
            fitted += [window for _, window, _ in sweeps]
    assert any(fitted)


def levels_of(*words):
    """A rehearsal with these sizes. Each level has the patterns 0, 1 and 2, each linked from itself."""
    stage = Stage(np.arange(3) << SOURCE_SHIFT, np.arange(4), np.arange(3), 0, 0)
    return [Rehearsed(stage, np.full(3, n // 3), [n >> swaps for swaps in range(4)], 1) for n in words]


def test_the_way_to_fit_is_whole_then_a_window_then_sectors_too():
    levels = levels_of(30, 600, 900, 600, 60, 30, 30, 30)
    best = {room: min(ways_to_fit(levels, room), default=None) for room in (2000, 800, 450, 100)}
    assert best[2000][1:] == (0, None)
    assert best[800].swaps == 0 and len(best[800].window.classes) == 3
    assert best[450].swaps == 1 and len(best[450].window.classes) == 3
    assert best[100] is None


def test_no_window_ends_where_the_counts_may_have_outgrown_their_lanes():
    assert not any(way.window for way in ways_to_fit(levels_of(30, 600, 900, 600, 600, 30, 30, 30), 1400))


def rehearsed(room, next_pin, *halves):
    bundlers = [SimpleNamespace(rehearse=lambda: None, rehearsed=levels_of(*words)) for words in halves]
    return counting._rehearse(SimpleNamespace(free_words=room), dict(enumerate(bundlers)), next_pin)


def test_a_shard_is_refused_at_once_if_its_first_half_might_leave_no_room_for_the_second():
    assert rehearsed(1000, 0, [30, 30, 30, 30, 30, 30], [30, 30, 30, 600, 30, 30]) == [1, 0]
    with pytest.raises(ShardTooLarge):
        rehearsed(1000, 0, [30, 30, 30, 600, 30, 30], [30, 30, 30, 600, 30, 30])


def test_a_shard_is_split_where_that_is_clearly_less_work_than_sectors(monkeypatch):
    words = 30, 600, 900, 600, 60, 30, 30, 30
    monkeypatch.setattr(windows, "_OUTLINE_WORDS", 1000)
    assert rehearsed(800, 3, words) == rehearsed(450, 0, words) == [0]
    with pytest.raises(ShardTooLarge):
        rehearsed(450, 3, words)


@pytest.mark.parametrize("swaps", range(MOST_SWAPS + 1))
def test_a_rehearsal_foretells_the_real_levels(monkeypatch, swaps):
    sizes, overflows = {}, Bundler._overflows

    def noted(bundler, level, index):
        sizes.setdefault(bundler, {}).setdefault(index, level.size)
        return overflows(bundler, level, index)

    monkeypatch.setattr(Bundler, "_overflows", noted)
    count_in_bundles(space_of(bundling=always(swaps, labels=3)), left_to_right(8, 7), PINS, heavy=True)
    assert len(sizes) == 2
    for bundler, found in sizes.items():
        for level, words in zip(bundler.rehearsed, found.values(), strict=True):
            # Each block has a few words more, for its size and its alignment.
            assert 1 <= (words - level.words[swaps]) / level.stage.targets <= 8


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("lane_bits", [30, 5, 3])
def test_any_window_gives_the_count_even_if_it_overflows_inside(monkeypatch, sweeps, seed, lane_bits):
    (plan, expected), random = board("closed" if seed % 2 else "open", pins=2), Random(seed)

    def any_way(levels, _room):
        first = random.randrange(1, max(2, len(levels)))
        last = min(first + random.randrange(6), len(levels) - 1)
        bits = sum(3 << 2 * slot for slot in random.sample(range(12), 4))
        classes = [Class(bits, value) for value in np.unique(levels[last].stage.patterns & bits).tolist()]
        return [Way(0, 0, Window(first, last, classes))]

    monkeypatch.setattr(sectors, "ways_to_fit", any_way)
    assert in_bundles(plan, always(seed % 3, seed // 2, lane_bits=lane_bits), heavy=True) == expected
    assert lane_bits < 30 or max(len(window.classes) for _, window, _ in sweeps) > 1


def test_a_class_that_does_not_fit_after_all_is_halved(monkeypatch, sweeps):
    (plan, expected), narrowed, sizes = board("closed"), sectors.narrowed, []

    def cramped(stages, wanted):
        sizes.append(len(wanted))
        if len(wanted) > 1 + stages[-1].targets // 3:
            raise ShardTooLarge
        return narrowed(stages, wanted)

    monkeypatch.setattr(sectors, "ways_to_fit", lambda levels, _: [Way(0, 0, Window(2, len(levels) - 2))])
    monkeypatch.setattr(sectors, "narrowed", cramped)
    assert in_bundles(plan, always(1), heavy=True) == expected
    assert len(sizes) > 7 and all(window for _, window, _ in sweeps)


def test_one_large_block_leaves_the_rest_of_the_memory_free():
    space, need = space_of(1 << 23), 1 << 18

    def kernel(_tools, blocks, span):
        first, _, cursor, limit, _ = span
        blocks[0] = cursor, cursor + need
        return (1, cursor + need, 0, 0, 0) if limit - cursor >= need else (first, cursor, need, 0, 0)

    sweeper = Sweeper(space, 1)
    assert sweeper.fill(kernel, np.arange(2), 1).size == need
    assert space.free_words > 2.5 * need


def test_the_last_level_of_a_window_keeps_no_memory_of_those_before_it(monkeypatch):
    (plan, _), through, held = board("closed", pins=0), Bundler._through, []

    def by_last_digits(levels, _room):
        last = max(range(len(levels)), key=lambda index: levels[index].words[0])
        classes = [Class(63, value) for value in np.unique(levels[last].stage.patterns & 63).tolist()]
        return [Way(0, 0, Window(max(1, last - 4), last, classes))]

    def noted(bundler, source, window, *rest):
        bundler.sweeper.end_pages()
        free, level = bundler.space.free_words, through(bundler, source, window, *rest)
        needed = level.size + level.blocks.size + LANES * (1 + len(window.classes))
        held.append((free - bundler.space.free_words) / needed)
        return level

    monkeypatch.setattr(sectors, "ways_to_fit", by_last_digits)
    monkeypatch.setattr(Bundler, "_through", noted)
    in_bundles(plan, always(), heavy=True)
    assert 0.5 < max(held) <= 1
