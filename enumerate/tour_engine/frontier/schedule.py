"""Degrees first: which patterns lie on a tour of one shard, and which feed which.

Both halves' patterns are swept forward to the cut. Those whose complement the other half reaches are kept,
and a backward sweep drops every pattern that cannot get there. What is left is the *schedule*, which the far
more numerous states follow.
"""

from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from tour_engine.frontier import patterns as kernels
from tour_engine.frontier.layout import Pins
from tour_engine.frontier.pairings import count_bits_for
from tour_engine.frontier.patterns import DELTA, END, Rule
from tour_engine.frontier.rules import Program
from tour_engine.frontier.words import MAX_LINKS, SLOTS, SOURCE_SHIFT
from tour_engine.frontier.workspace import Workspace
from tour_engine.native.bits import Array
from tour_engine.native.vectors import LANES
from tour_engine.plans import ShardTooLarge

PADDING = np.full(LANES, END)
_SAMPLES_A_CHORE = 32


class Stage(NamedTuple):
    """One step's links. Those into target t are `links[firsts[t]:firsts[t + 1]]`."""

    links: Array
    firsts: Array
    patterns: Array
    """The targets', if they were asked for."""
    pairs: int
    """The most in a target block, here or in a later stage. So counts never lose bits as a sweep goes on."""
    share: float
    """A guess at its share of the shard's time."""

    @property
    def targets(self) -> int:
        return len(self.firsts) - 1

    def sources(self, wanted: Array) -> Array:
        """The source of each link into the targets that this mask marks."""
        return self.links[wanted.repeat(np.diff(self.firsts))] >> SOURCE_SHIFT

    def links_into(self, wanted: Array) -> tuple[Array, Array]:
        """The `links` and `firsts` that a stage would have whose targets were those at these places."""
        sizes = np.diff(self.firsts)[wanted]
        firsts = np.concatenate([[0], sizes.cumsum(dtype=np.int64)])
        if firsts[-1] >= MAX_LINKS:
            raise ShardTooLarge
        places = (self.firsts[wanted] - firsts[:-1]).repeat(sizes) + np.arange(firsts[-1])
        return self.links[places], firsts.astype(np.uint32)


class Schedule(NamedTuple):
    """Block `places[0][i]` of the first half's last level has `patterns[i]`, and meets `places[1][i]`.

    With a `mirror` there is one half, and those blocks are its own, to be reflected: slot s goes to that bit.
    """

    halves: list[list[Stage]]
    patterns: Array
    weights: Array
    places: tuple[Array, Array]
    mirror: Array | None

    @property
    def pairs(self) -> int:
        return max((stages[0].pairs for stages in self.halves if stages), default=0)


def make_schedule(
    space: Workspace, program: Program, pins: Pins, mirrors: bool = False, keep_patterns: bool = False
) -> Schedule | None:
    """None if the shard is empty. With `mirrors`, a half that is the other's image is left out."""
    mirror = program.layout.mirror(pins) if mirrors else -1
    rules = [program.rules(half, pins) for half in range(2 if mirror < 0 else 1)]
    lists = [forward(space, np.zeros(1, np.int64), half) for half in rules]
    first, second = lists[0][-1][:-LANES], lists[-1][-1]
    weights, partners = space.take(len(first), np.uint8), space.take(len(first), np.uint32)

    def match(a: int, b: int) -> None:
        kernels.match(
            first[a:b],
            second,
            program.full,
            program.closed,
            program.images,
            mirror,
            weights[a:b],
            partners[a:b],
        )

    space.in_chores(match, _even_cuts(space, len(first), len(program.layout.cut)))
    if not len(ours := np.flatnonzero(weights)):
        return None
    patterns = space.joined([first[ours]])
    wanted, places = _marked([len(each[-1]) - LANES for each in lists], ours, partners[ours])
    keep = keep_patterns or space.tuning.bundling is not None
    halves = [backward(space, *each, keep_patterns=keep) for each in zip(lists, rules, wanted, strict=True)]
    whole = sum(stage.share for stages in halves for stage in stages)
    return Schedule(
        [[stage._replace(share=stage.share / whole) for stage in stages] for stages in halves],
        patterns,
        space.joined([weights[ours]]),
        (space.joined([places[0]]), space.joined([places[1]])),
        None if mirror < 0 else program.images[mirror, :-1],
    )


def _marked(sizes: Sequence[int], ours: Array, theirs: Array) -> tuple[list[Array], tuple[Array, Array]]:
    """For one or two last levels, a mask of the blocks that meet; and their places among those marked."""
    wanted = [np.zeros(size, np.bool_) for size in sizes]
    wanted[0][ours] = wanted[-1][theirs] = True
    places = [np.cumsum(mask, dtype=np.int32) - 1 for mask in wanted]
    return wanted, (places[0][ours], places[-1][theirs])


def _even_cuts(space: Workspace, size: int, worth: int) -> list[int]:
    return [*range(0, size, max(1, space.chore // max(1, worth))), size]


def forward(space: Workspace, patterns: Array, rules: Sequence[Rule]) -> list[Array]:
    """These patterns and those after each rule, in padded lists."""
    lists = [space.joined([patterns, PADDING])]
    for rule in rules:
        lists.append(_advance(space, lists[-1][:-LANES], rule))
    return lists


def _advance(space: Workspace, source: Array, rule: Rule) -> Array:
    """Each chore makes the patterns in one range of values. A sample of all the results gives the ranges."""
    deltas = rule.choices[:, DELTA]
    chores = min(1 + len(source) * len(deltas) // space.chore, max(1, len(source)))
    runs = np.zeros((chores + 1, len(deltas)), np.int64)
    runs[-1] = len(source)
    if chores > 1:
        sample = np.sort(source[:: 1 + len(source) // (_SAMPLES_A_CHORE * chores), None] + deltas, axis=None)
        borders = sample[np.arange(1, chores) * len(sample) // chores].clip(0, 4**SLOTS - 1)
        runs[1:-1] = source.searchsorted(borders[:, None] - deltas)

    def chore(a: int, b: int) -> Array:
        room = space.take(3 * (int((runs[b] - runs[a]).sum()) + 1)).reshape(3, -1)
        row, size = kernels.advance(source, rule, runs[a : b + 1], room)
        return room[row, :size] if chores == 1 else space.joined([room[row, :size]])

    return space.joined([*space.in_chores(chore, range(chores + 1)), PADDING])


def backward(
    space: Workspace,
    lists: list[Array],
    rules: Sequence[Rule],
    wanted: Array,
    prune: bool = True,
    keep_patterns: bool = False,
) -> list[Stage]:
    """Link back from the patterns of the last list that the mask `wanted` marks, and use the lists up.

    Patterns that lead nowhere are dropped, but never from the first list, whose blocks exist already.
    """
    stages: list[Stage] = []
    targets, pairs = space.joined([lists.pop()[:-LANES][wanted]]), 0
    for done, rule in reversed(list(enumerate(rules))):
        stage, sources = _link(space, lists.pop(), targets, rule, prune and done > 0)
        patterns, pairs = space.joined([targets]) if keep_patterns else PADDING[:0], max(pairs, stage.pairs)
        # Blocks fill up as a sweep goes on.
        stages.append(stage._replace(patterns=patterns, pairs=pairs, share=stage.share * (done + 1) ** 2))
        targets = sources
    return stages[::-1]


def _link(space: Workspace, padded: Array, targets: Array, rule: Rule, prune: bool) -> tuple[Stage, Array]:
    """The stage that leads to `targets`, all of which the padded list reaches, and the patterns it leaves."""
    choices, cuts = len(rule.choices), _even_cuts(space, len(targets), len(rule.choices))
    firsts, used = space.take(len(targets) + 1, np.uint32), space.take(len(padded) - LANES, np.uint32)
    firsts[0], used[:] = 0, not prune

    def find(a: int, b: int) -> Array:
        room, cursors = space.take((b - a) * choices + 1), np.empty(choices, np.int64)
        size = kernels.find_links(padded, targets[a:b], rule, cursors, room, firsts[a + 1 : b + 1], used)
        return room[:size] if len(cuts) == 2 else space.joined([room[:size]])

    found = space.in_chores(find, cuts)
    starts = [0, *accumulate(map(len, found))]
    if max(starts[-1], len(padded)) >= MAX_LINKS:
        raise ShardTooLarge
    kept, links = padded[: kernels.keep_used(padded, used)], space.take(starts[-1])

    def finish(a: int, b: int) -> tuple[int, int]:
        firsts[cuts[a] + 1 : cuts[b] + 1] += starts[a]
        return kernels.finish_links(found[a], kept, used, rule, links[starts[a] : starts[b]])

    pairs, work = zip((0, 0), *space.in_chores(finish, range(len(cuts))), strict=True)
    return Stage(links, firsts, targets, max(pairs), sum(work)), kept


def narrowed(stages: Sequence[Stage], wanted: Array) -> tuple[list[Stage], Array]:
    """The stages with only what leads to the last one's `wanted` targets, and the sources that they need.

    Both are given by their places, in order. The stages must have their patterns.
    """
    found: list[Stage] = []
    for stage in reversed(stages):
        links, firsts = stage.links_into(wanted)
        sources, places = np.unique(links >> SOURCE_SHIFT, return_inverse=True)
        links += places - (links >> SOURCE_SHIFT) << SOURCE_SHIFT
        share = stage.share * len(links) / len(stage.links)
        found.insert(0, Stage(links, firsts, stage.patterns[wanted], stage.pairs, share))
        wanted = sources
    return found, wanted


def bits_of(space: Workspace, stage: Stage) -> int:
    """Those that the counts of the stage's targets have."""
    return min(space.tuning.count_bits, count_bits_for(stage.pairs))
