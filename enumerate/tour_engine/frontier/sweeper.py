"""Following a schedule: each stage makes a *level*, which has a block of states for each of its patterns.

Blocks are made in chores, which workers share. Each worker writes on a *page* of its own, and a page is freed
when no level needs a block on it. Most links come from a pattern near their target, so a level that is
*spent* while the next is made gives its pages back nearly as fast as that takes them.
"""

import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from tour_engine.frontier.blocks import TALLIES, Made, Span
from tour_engine.frontier.pairings import ARRAY_PAIRS, PAIRINGS, Tools
from tour_engine.frontier.rank_tables import TABLE_PAIRS, tables_for
from tour_engine.frontier.ranks import new_ranking
from tour_engine.frontier.schedule import Stage, bits_of
from tour_engine.frontier.states import Arithmetic, Sums, further_shift, make_blocks
from tour_engine.frontier.words import SOURCE_SHIFT
from tour_engine.frontier.workspace import Workspace
from tour_engine.native.bits import Array

WORK_PER_CALL = 1 << 22
"""A kernel returns after about so many transitions, so that a shard can be stopped."""
_STAGING = 1 << 10
_MOST_CHORES, _LINKS_TOGETHER = 1024, 1 << 10
_PAGES_A_LEVEL = 256
_MORE_NEEDS, _LEAST_PAGES = 3, 64
"""A page has room for a few more blocks like its first, unless that is much of the memory."""

Kernel = Callable[[Tools, Array, Span], Made]
Pages = deque[tuple[int, list[Array]]]


class Level(NamedTuple):
    """The blocks take `size` words. An entry of `pages` holds some of those before an index.

    Counts have `bits` bits, of which they use only those in `seen`, and have been divided by 2**scale.
    """

    blocks: Array
    size: int
    pages: Pages
    seen: int
    bits: int = 0
    scale: int = 0

    def narrowed(self, needed: Array) -> "Level":
        """With only these blocks."""
        blocks = self.blocks[needed]
        return self._replace(blocks=blocks, size=int(np.diff(blocks).sum()))


@dataclass
class _Desk:
    """Where one worker at a time writes: on a page, from the cursor to the limit."""

    tools: Tools
    pages: list[Array] = field(default_factory=list)
    cursor: int = 0
    limit: int = 0

    def end_page(self, space: Workspace) -> None:
        """A block asks for far more room than it keeps, so the rest of the last page goes back."""
        for page in self.pages:
            space.trim(page, self.cursor)
        self.limit, self.pages = self.cursor, []

    def turn_page(self, space: Workspace, least: int, wanted: int) -> None:
        self.end_page(space)
        self.pages = [space.page(least, wanted)]
        self.cursor = space.address(self.pages[0])
        self.limit = self.cursor + len(self.pages[0])


class _Spender:
    """Gives a source level's pages back as soon as no link into a block that is still to make leaves them."""

    def __init__(self, source: Level, stage: Stage) -> None:
        least = np.minimum.reduceat(stage.links, np.arange(0, len(stage.links), _LINKS_TOGETHER))
        self._needed = np.minimum.accumulate(least[::-1])[::-1] >> SOURCE_SHIFT
        self._pages, self._firsts, self._lock = source.pages, stage.firsts, threading.Lock()
        self._made, self._ahead = 0, dict[int, int]()

    def note(self, first: int, last: int) -> None:
        """These blocks are made, though earlier ones may not be."""
        with self._lock:
            self._ahead[first] = last
            while self._made in self._ahead:
                self._made = self._ahead.pop(self._made)
            needed = self._needed[min(self._firsts[self._made] // _LINKS_TOGETHER, len(self._needed) - 1)]
            while self._pages[0][0] <= needed:
                self._pages.popleft()


class Sweeper:
    """For blocks of up to `pairs` pairs."""

    def __init__(self, space: Workspace, pairs: int) -> None:
        self.space, self.pairs = space, pairs
        self._tables = tables_for(min(pairs, TABLE_PAIRS), space.limits)
        self._desks: list[_Desk] = []

    @contextmanager
    def _desk(self) -> Iterator[_Desk]:
        try:
            desk = self._desks.pop()
        except IndexError:
            space, ranks = self.space, int(PAIRINGS[min(self.pairs, ARRAY_PAIRS)]) + 1
            cells, touched = space.zeros(ranks, np.uint64), space.take(max(ranks, TALLIES), np.uint32)
            desk = _Desk(Tools(*self._tables, cells, touched, space.take(_STAGING, np.uint64), new_ranking()))
        try:
            yield desk
        finally:
            self._desks.append(desk)

    @contextmanager
    def tools(self) -> Iterator[Tools]:
        """A set that no other worker has meanwhile."""
        with self._desk() as desk:
            yield desk.tools

    def end_pages(self) -> None:
        """The next level then shares no page with the last, so neither keeps any of the other's memory."""
        for desk in self._desks:
            desk.end_page(self.space)

    def fill(
        self, kernel: Kernel, firsts: Array, guess: int, share: float = 0.0, spender: "_Spender | None" = None
    ) -> Level:
        """The level that a kernel makes, of about `guess` words.

        `firsts` has the links, or other units of work, before each block.
        """
        space, blocks = self.space, self.space.take(2 * (len(firsts) - 1)).reshape(-1, 2)
        cuts = space.cuts(firsts, min(guess, _MOST_CHORES * space.chore) / max(1, int(firsts[-1])))
        page = max(1 << (guess // _PAGES_A_LEVEL).bit_length() >> 1, min(2 * guess, space.chore))

        def chore(start: int, last: int) -> tuple[list[Array], int, int, int]:
            first, size, work, seen = start, 0, 0, 0
            with self._desk() as desk:
                pages = desk.pages[:]
                while first < last:
                    space.limits.poll()
                    span = first, last, desk.cursor, desk.limit, WORK_PER_CALL
                    first, cursor, need, done, bits = kernel(desk.tools, blocks, span)
                    size, work, seen = size + cursor - desk.cursor, work + done, seen | bits
                    desk.cursor = cursor
                    if need:
                        more = min(_MORE_NEEDS * need, len(space.words) // _LEAST_PAGES)
                        desk.turn_page(space, need, need + more + page)
                        pages += desk.pages
            if spender:
                spender.note(start, last)
            space.limits.advance(share / (len(cuts) - 1))
            return pages, size, work, seen

        pages, size, seen = Pages(), 0, 0
        for last, (own, words, work, bits) in zip(cuts[1:], space.in_chores(chore, cuts), strict=True):
            pages.append((last, own))
            size, seen, space.work = size + words, seen | bits, space.work + work
        return Level(blocks, size, pages, seen)

    def start(self) -> Level:
        """The level before any step: no loose ends, in one way."""
        page = self.space.joined([np.ones(1, np.uint64)])
        return Level(self.space.address(page) + np.array([[0, 1]]), 1, deque([(1, [page])]), seen=1, bits=1)

    def _try(self, source: Level, stage: Stage, modulus: int, shift: int, spend: bool) -> Level:
        """The next level, whose counts may have overflowed. If they cannot, the source may be spent."""
        bits = bits_of(self.space, stage)
        spend = spend and source.size > self.space.chore
        if spend and not modulus:  # A link brings each state up to twice, and FUSE makes several into one.
            spend = source.seen * int(np.diff(stage.firsts).max()) * 2 * (2 * stage.pairs + 1) >> bits == 0
        arithmetic = Arithmetic(source.bits, bits, modulus, shift)
        kernel = partial(
            make_blocks, Sums(self.space.words, source.blocks, stage.links, stage.firsts, arithmetic)
        )
        level = self.fill(
            kernel, stage.firsts, source.size, stage.share, _Spender(source, stage) if spend else None
        )
        # A block that is only mapped is not looked at.
        seen = level.seen if shift else level.seen | source.seen
        return level._replace(seen=seen, bits=bits, scale=source.scale + shift)

    def step(self, source: Level, stage: Stage, modulus: int = 0, spend: bool = False) -> Level:
        """The next level. If it overflows, it is made again with every count divided and rounded up."""
        shift, level = 0, self._try(source, stage, modulus, 0, spend)
        while further := further_shift(level.seen, level.bits):
            level.pages.clear()
            level = self._try(source, stage, modulus, shift := shift + further, spend)
        return level

    def while_exact(self, first: Level, stages: list[Stage]) -> Level:
        """The last level that does not overflow. The stages that lead there are taken off the list."""
        level = first
        while (
            stages and not (after := self._try(level, stages[0], 0, 0, level is not first)).seen >> after.bits
        ):
            level = after
            del stages[0]
        return level

    def last_level(self, first: Level, stages: Sequence[Stage], modulus: int = 0) -> Level:
        level = first
        for stage in stages:
            level = self.step(level, stage, modulus, spend=level is not first)
        return level

    def all_levels(self, stages: Sequence[Stage], modulus: int = 0) -> list[Level]:
        return list(accumulate(stages, partial(self.step, modulus=modulus), initial=self.start()))
