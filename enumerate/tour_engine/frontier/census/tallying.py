"""One shard's cycles by their sums.

The shard has the schedule of a plain count, but each pattern falls into *nodes*, one for each *tag*: the sum
of the gains so far, and the `labels` of the loose ends. A tag depends on the choices made and not on the
pairing, so the usual kernels sweep a node's block as they would a pattern's.
"""

from collections import Counter
from collections.abc import Iterator
from itertools import pairwise
from math import comb
from operator import itemgetter
from typing import NamedTuple

import numpy as np

from tour_engine.frontier import join
from tour_engine.frontier.census import lifting
from tour_engine.frontier.census.labels import MARK_BITS, Changes
from tour_engine.frontier.census.lifting import SUM, Change, Lifted, Line, Nodes
from tour_engine.frontier.joining import complete, new_dense, numbering, whole
from tour_engine.frontier.layout import Pins
from tour_engine.frontier.pairings import SLIDE, count_bits_for, operation
from tour_engine.frontier.residues import combine, moduli_for
from tour_engine.frontier.schedule import Schedule, Stage, bits_of, make_schedule
from tour_engine.frontier.sweeper import Level, Sweeper
from tour_engine.frontier.words import LOOSE, MAX_LINKS, SOURCE_SHIFT
from tour_engine.frontier.workspace import Workspace
from tour_engine.native.bits import Array
from tour_engine.plans import ShardTooLarge

_SWEEPS_SHARE = 0.5
_NODES_A_SLICE = 1 << 14
_MOST_TERMS = 1 << 17
"""Of one sum of counts: see `Tuning.count_bits`."""
_WORDS_A_SUM = 8
"""What numpy takes, outside the workspace, for each sum of one half with each of the other."""
_NO_CHANGE = Change(np.zeros((0, 3), np.int64), np.zeros((1, 0, 1, 2), np.int64), np.zeros(1, np.int64), 1)


class _Swept(NamedTuple):
    nodes: Nodes
    level: Level


def tally_cycles(space: Workspace, changes: Changes, pins: Pins) -> Counter[int]:
    """The shard's weighted number of cycles with each sum."""
    if (schedule := make_schedule(space, changes.program, pins, keep_patterns=True)) is None:
        return Counter()
    sweeper, form = Sweeper(space, schedule.pairs), changes.form
    found, exact = _one_pass(sweeper, schedule, changes, 0)
    if not exact:
        bits = min(bits_of(space, stages[0]) for stages in schedule.halves if stages)
        moduli = moduli_for(max(found.values(), default=0), bits)
        passes = [_one_pass(sweeper, schedule, changes, modulus)[0] for modulus in moduli]
        found = Counter({key: combine([each[key] for each in passes], moduli, found[key]) for key in found})
    sums = Counter[int]()
    for key, cycles in found.items():
        marks, own = divmod(key + form.base, 1 << form.bits)
        for gained, times in _expanded(marks, changes.marked_gains):
            sums[own + gained] += times * cycles
    return sums


def _expanded(marks: int, gains: list[int]) -> Iterator[tuple[int, int]]:
    """The exponents and coefficients of the product of x^gain - 1 over the marks."""
    if not gains:
        yield 0, 1
        return
    others, own = divmod(marks, 1 << MARK_BITS)
    for gained, times in _expanded(others, gains[1:]):
        for k in range(own + 1):
            yield gained + k * gains[0], times * comb(own, k) * (-1) ** (own - k)


def _one_pass(
    sweeper: Sweeper, schedule: Schedule, changes: Changes, modulus: int
) -> tuple[Counter[int], bool]:
    """The cycles by their sums and marks, and whether those are exact. If not, they are upper bounds."""
    halves = []
    for stages, steps in zip(schedule.halves, changes.steps, strict=True):
        level = sweeper.start()
        swept = _Swept(Nodes(np.arange(2), np.zeros((1, 2), np.int64), level.blocks), level)
        for stage, change in zip(stages, steps, strict=True):
            swept = _step(sweeper, swept, stage._replace(share=stage.share * _SWEEPS_SHARE), change, modulus)
        halves.append(swept)
    sizes = sum(np.diff(half.nodes.starts)[own] for half, own in zip(halves, schedule.places, strict=True))
    totals = np.concatenate([[0], np.cumsum(sizes)])
    cuts = sweeper.space.cuts(totals, sweeper.space.tuning.chore / _NODES_A_SLICE)
    found, exact = Counter[int](), True
    for some in (slice(*bounds) for bounds in pairwise(cuts)):
        patterns, marked = schedule.patterns[some], []
        for swept, places, markings in zip(halves, schedule.places, changes.markings, strict=True):
            growths = [(_growth(each, patterns), each) for each in markings]
            needed = [each for growth, each in sorted(growths, key=itemgetter(0)) if growth]
            for number, change in enumerate(needed or [_NO_CHANGE]):
                copying = _copying(
                    np.arange(len(patterns)) if number else places[some], patterns, schedule.pairs
                )
                swept = _step(sweeper, swept, copying, change, modulus, spend=False)
            marked.append(swept)
        scale = sum(each.level.scale for each in marked)
        exact &= not scale
        for key, cycles in _joined(sweeper, marked[0], marked[1], patterns, schedule.weights[some]):
            found[key] += cycles << scale
        sweeper.space.limits.advance((1 - _SWEEPS_SHARE) / (len(cuts) - 1))
    return found, exact


def _growth(marking: Change, patterns: Array) -> int:
    """Roughly the nodes that it adds, which every later marking has to copy."""
    loose_ends = int((patterns[:, None] >> marking.fields[:, 2] & 1).sum())
    return loose_ends * (1 + int((marking.table[..., 0] > 0).sum()))


def _copying(sources: Array, patterns: Array, most_pairs: int) -> Stage:
    pairs = np.bitwise_count(patterns & LOOSE).astype(np.int64) // 2
    links = sources.astype(np.int64) << SOURCE_SHIFT | operation(SLIDE, pairs, 0, 0)
    return Stage(links, np.arange(len(links) + 1, dtype=np.uint32), patterns, most_pairs, 0.0)


def _step(
    sweeper: Sweeper, swept: _Swept, stage: Stage, change: Change, modulus: int, spend: bool = True
) -> _Swept:
    lifted = _lifted(sweeper.space, swept.nodes, stage, change)
    if np.diff(lifted.firsts).max(initial=0) * 2 * (2 * stage.pairs + 1) >= _MOST_TERMS:
        raise ShardTooLarge
    level = swept.level._replace(blocks=swept.level.blocks[:0])
    if len(lifted.links):
        level = sweeper.step(
            swept.level, stage._replace(links=lifted.links, firsts=lifted.firsts), modulus, spend
        )
    return _Swept(Nodes(lifted.starts, lifted.tags, level.blocks), level)


def _lifted(space: Workspace, source: Nodes, stage: Stage, change: Change) -> Lifted:
    sizes = space.joined([np.diff(source.starts)[stage.links >> SOURCE_SHIFT]])
    most = np.add.reduceat(sizes, stage.firsts[:-1].astype(np.int64)) * change.ways
    totals, largest = np.concatenate([[0], most.cumsum()]), int(most.max())
    if (size := int(totals[-1])) >= MAX_LINKS:
        raise ShardTooLarge
    del sizes
    tags, firsts, links = (space.page(words, words) for words in (2 * size + 2, size // 2 + 1, size + 1))
    out = Lifted(
        links.view(np.int64),
        firsts.view(np.uint32),
        space.zeros(stage.targets + 1),
        tags.view(np.int64).reshape(-1, 2),
        space.take(2 * largest).reshape(-1, 2),
        space.take(4 * largest + 2, np.int32),
    )
    out.firsts[0] = 0
    for a, b in pairwise(space.cuts(totals)):
        space.limits.poll()
        lifting.lift(
            stage.links, stage.firsts[a : b + 1], stage.patterns[a:b], most[a:b], source, change, out, a
        )
    nodes = int(out.starts[-1])
    size = int(out.firsts[nodes])
    for page, words in ((tags, 2 * nodes), (firsts, nodes // 2 + 1), (links, size)):
        space.trim(page, space.address(page) + words)
    return out._replace(links=out.links[:size], firsts=out.firsts[: nodes + 1], tags=out.tags[:nodes])


def _joined(
    sweeper: Sweeper, first: _Swept, second: _Swept, patterns: Array, weights: Array
) -> Iterator[tuple[int, int]]:
    """Each node of the first half is joined just once, with the states of all the nodes that it meets."""
    space, bits = sweeper.space, count_bits_for(sweeper.pairs)
    ours, theirs, runs = _meeting_nodes(space, first.nodes, second.nodes, patterns)
    our_sums, rows = np.unique(first.nodes.tags[ours, SUM], return_inverse=True)
    their_sums, columns = np.unique(second.nodes.tags[theirs, SUM], return_inverse=True)
    before = numbering(blocks := second.level.blocks[theirs])
    if (size := int(before[-1])) >> bits:
        raise ShardTooLarge
    line = Line(space.take(size, np.uint64), space.take(size), space.take(size, np.int32))
    lifting.line_up(space.words, blocks, second.level.bits, columns, line, bits)
    _room = space.take(_WORDS_A_SUM * len(our_sums) * len(their_sums))
    sums, groups = np.unique(np.add.outer(our_sums, their_sums).ravel(), return_inverse=True)
    groups, totals = groups.reshape(len(our_sums), len(their_sums)), np.zeros((len(sums), 3), np.uint64)
    places, runs = (
        first.nodes.starts.searchsorted(ours, "right") - 1,
        space.address(line.states) + before[runs],
    )
    states, dense = numbering(runs), new_dense(sweeper)
    for a, b in pairwise(space.cuts(states)):
        space.limits.poll()
        own = first.level.blocks[ours[a:b]], runs[a:b], patterns[places[a:b]]
        meeting = join.Meeting(space.words, *own, first.level.bits, bits)
        complete(sweeper, meeting, dense, ways := space.take(int(states[b] - states[a]), np.uint64))
        lifting.add_up(meeting, line, weights[places[a:b]], ways, rows[a:b], groups, totals)
    found = totals.any(axis=1)
    yield from zip(sums[found].tolist(), map(whole, totals[found].tolist()), strict=True)


def _meeting_nodes(space: Workspace, first: Nodes, second: Nodes, patterns: Array) -> tuple[Array, ...]:
    """Each half's nodes that meet any, and for each of the first's the run of the second's that it meets.

    Nodes meet if they have the same pattern and marks. Without their sums, such nodes are lifted to one.
    """
    size, count = len(patterns), len(first.tags)
    both = Nodes(
        np.concatenate([first.starts[:-1], count + second.starts]),
        space.joined([first.tags.ravel(), second.tags.ravel()]).reshape(-1, 2),
        np.concatenate([first.blocks, second.blocks]),
    )
    both.tags[:, SUM] = 0
    sources = np.arange(2 * size).reshape(2, -1).T.ravel() << SOURCE_SHIFT
    stage = Stage(sources, np.arange(0, 2 * size + 1, 2, dtype=np.uint32), patterns, 0, 0.0)
    lifted = _lifted(space, both, stage, _NO_CHANGE)
    nodes, firsts = lifted.links >> SOURCE_SHIFT, lifted.firsts.astype(np.int64)
    sizes, is_theirs = np.diff(firsts), nodes >= count
    # The first half's nodes come first among the links.
    meets = (~is_theirs[firsts[:-1]] & is_theirs[firsts[1:] - 1]).repeat(sizes)
    ours, theirs = meets & ~is_theirs, meets & is_theirs
    before, group = np.concatenate([[0], theirs.cumsum()])[firsts], np.arange(len(sizes)).repeat(sizes)[ours]
    return nodes[ours], nodes[theirs] - count, np.stack([before[group], before[group + 1]], axis=1)
