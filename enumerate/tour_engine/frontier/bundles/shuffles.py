"""The lanes that the labellings have in a bundle, and the shuffles that move their counts.

The sweep treats all labels alike, so the sum and the difference of the counts over a swap of two labels
evolve separately. With s swaps (of labels 0 and 1, 2 and 3, ...) a sweep falls into 2**s sectors, each about
that much smaller. Bit i of a sector's number says that it takes the difference over swap i. A sector has one
lane for each orbit of labellings under the swaps, but for those whose differences cancel.
"""

from collections.abc import Iterator
from functools import cache
from itertools import permutations
from typing import NamedTuple

import numpy as np

from tour_engine.frontier.bundles.labellings import (
    SHAPES,
    affected,
    after_compounds,
    compounds_on,
    effects_on,
    followed,
    index_of,
    rows_of,
)
from tour_engine.frontier.bundles.merging import CHUNK_WORDS, LABELS, Shuffles
from tour_engine.frontier.bundles.outlines import EFFECTS, effect
from tour_engine.frontier.bundles.packing import TETHER, Labellings
from tour_engine.native.bits import Array
from tour_engine.native.vectors import CHUNK

MOST_SWAPS = LABELS // 2
_TOGETHER = 32
"""The effects whose rows are worked out at once. More would only take more memory."""


def _renamed(labels: int, tethers: int, names: list[int]) -> Array:
    """The index of each labelling once its first labels have these names."""
    rename = np.array([*names, *range(len(names), 2 * TETHER)])
    rows = np.empty_like(rows_of(labels, tethers))
    rows[:, rename[:labels]] = rename[rows_of(labels, tethers)]
    return index_of(rows, tethers)


@cache
def _swapped(labels: int, tethers: int) -> Array:
    """A row of images for each set of swaps, whose bits are the row's number."""
    pairs = labels // 2
    sets = ([label ^ swaps >> label // 2 & 1 for label in range(2 * pairs)] for swaps in range(1 << pairs))
    return np.array([_renamed(labels, tethers, names) for names in sets])


@cache
def _lane_order(labels: int, tethers: int) -> Array:
    """Labellings that are renamings of each other stay so under every effect.

    So those that differ by swaps, or else by the order of the swaps' pairs, share a chunk, and most chunks
    move whole. Any order would give the same counts.
    """
    by_swaps = _swapped(labels, tethers).min(axis=0)
    names = (
        [2 * pair + side for pair in order for side in (0, 1)] for order in permutations(range(labels // 2))
    )
    by_pairs = np.min([by_swaps[_renamed(labels, tethers, each)] for each in names], axis=0)
    return np.lexsort((by_swaps, by_pairs, -np.bincount(by_swaps)[by_swaps]))


class _Basis(NamedTuple):
    """Each labelling's lane, its sign there (0 if it has none), and how many sets of swaps keep it."""

    lanes: Array
    signs: Array
    kept_by: Array
    leaders: Array
    """For each lane, the labelling that stands for it."""

    @property
    def words(self) -> int:
        return -(-len(self.leaders) // CHUNK) * CHUNK_WORDS


@cache
def _basis(labels: int, tethers: int, swaps: int, sector: int) -> _Basis:
    images = _swapped(labels, tethers)[: 1 << swaps]
    own, least = np.arange(images.shape[1]), images.min(axis=0)
    sign_of = np.array([(-1) ** (sector & each).bit_count() for each in range(len(images))])
    kept_by = sign_of @ (images == own)
    order = _lane_order(labels, tethers)
    leaders = order[((least == own) & (kept_by != 0))[order]]
    lanes = np.zeros_like(own)
    lanes[leaders] = np.arange(len(leaders))
    return _Basis(lanes[least], sign_of[images.argmin(axis=0)] * (kept_by != 0), kept_by, leaders)


def _adding_rows(targets: Array, signs: Array) -> tuple[Array, Array, Array]:
    """The rows that add each lane, times its sign, to its target lane. Both have a line for each effect.

    Two chunks need one row, and one more for each further lane of the first that has the same target. This
    gives each effect's number of rows, and each row's two chunks and its shuffle.
    """
    effects, sources = np.nonzero(signs)
    targets, lanes = targets[effects, sources], len(rows_of(LABELS, LABELS))
    chunks = effects * lanes + sources // CHUNK * CHUNK
    order = np.argsort(meeting := chunks * lanes + targets, kind="stable")
    turn = np.empty_like(order)
    turn[order] = np.arange(len(order)) - np.searchsorted(meeting[order], meeting[order])
    _, first, row = np.unique((chunks + turn) * lanes + targets // CHUNK, True, True)
    shuffles = np.zeros((len(first), 2, CHUNK), np.int8)
    shuffles[row, :, targets % CHUNK] = np.column_stack([sources % CHUNK, signs[effects, sources]])
    ends = np.column_stack([sources[first], targets[first]]) // CHUNK * CHUNK
    return np.bincount(effects[first], minlength=len(signs)), ends.astype(np.uint16), shuffles


def _moves(labels: int, tethers: int, rows: Array) -> Iterator[tuple[range, tuple[int, int], Array]]:
    """In their order, some codes of effects, the shape that they lead to, and these labellings after each."""
    for kind, a, b, more, left in effects_on(labels, tethers):
        code = effect(kind, a, b)
        yield range(code, code + 1), (more, left), affected(rows, kind, a, b)[None]
    for left, codes in compounds_on(tethers).items():
        for at in range(0, len(codes), _TOGETHER):
            some = slice(at, at + _TOGETHER)
            yield codes[some], (labels, left), after_compounds(rows, rows_of(tethers, left)[some])


@cache
def shuffles_for(swaps: int, sector: int) -> Shuffles:
    lengths = np.zeros((LABELS + 1, (LABELS + 1) * EFFECTS + 1), np.int32)
    widths, pieces = np.zeros((LABELS + 1, LABELS + 1), np.int64), []
    for labels, tethers in SHAPES:
        basis, own = _basis(labels, tethers, swaps, sector), lengths[labels, tethers * EFFECTS + 1 :]
        widths[labels, tethers] = basis.words
        for codes, shape, rows in _moves(labels, tethers, rows_of(labels, tethers)[basis.leaders]):
            after, images = _basis(*shape, swaps, sector), index_of(rows, shape[1])
            own[codes], *piece = _adding_rows(after.lanes[images], after.signs[images])
            pieces.append(piece)
    chunks, shuffles = map(np.concatenate, zip(*pieces, strict=True))
    starts = lengths.cumsum(dtype=np.int32).reshape(lengths.shape)
    sources, targets = np.ascontiguousarray(chunks.T)
    return Shuffles(starts, sources, targets, shuffles, widths, followed())


@cache
def no_shuffles() -> Shuffles:
    """Those that carry no counts, so that a sweep makes only its outlines."""
    whole = shuffles_for(0, 0)
    widths = np.zeros_like(whole.widths)
    widths[0] = whole.widths[0]  # The way in writes a chunk for each state.
    return whole._replace(starts=np.zeros_like(whole.starts), widths=widths)


@cache
def labellings(swaps: int) -> Labellings:
    sizes = np.zeros((LABELS + 1, LABELS + 2), np.int64)
    for labels, tethers in SHAPES:
        sizes[labels, tethers + 1] = len(rows_of(labels, tethers))
    partners = np.concatenate([np.pad(rows_of(q, t), ((0, 0), (0, LABELS - q))) for q, t in SHAPES])
    bases = [[_basis(*shape, swaps, sector) for shape in SHAPES] for sector in range(1 << swaps)]
    return Labellings(
        sizes.cumsum().reshape(sizes.shape),
        partners.astype(np.uint8),
        np.array([np.concatenate([basis.lanes for basis in sector]) for sector in bases], np.uint16),
        np.array(
            [np.concatenate([basis.signs * basis.kept_by for basis in sector]) for sector in bases], np.int8
        ),
        np.array([shuffles_for(swaps, sector).widths for sector in range(1 << swaps)]),
    )
