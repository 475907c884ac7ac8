"""The labellings of an outline, their lanes in a bundle, and the shuffles that move their counts.

What an effect does to it depends on nothing but the numbers of labels and tethers.

The sweep treats all labels alike, so the sum and the difference of the counts over a swap of two labels
evolve separately. With s swaps (of labels 0 and 1, 2 and 3, ...) a sweep falls into 2**s sectors, each about
that much smaller. Bit i of a sector's number says that it takes the difference over swap i. A sector has one
lane for each orbit of labellings under the swaps, but for those whose differences cancel.
"""

from collections.abc import Iterator
from functools import cache
from itertools import combinations, permutations, product
from typing import NamedTuple

import numpy as np

from tour_engine.frontier.bundles.merging import CHUNK_WORDS, LABELS, Shuffles
from tour_engine.frontier.bundles.outlines import CLOSE, EFFECTS, OPEN, SHIFT, TIE, effect
from tour_engine.frontier.bundles.packing import TETHER, Labellings
from tour_engine.native.bits import Array
from tour_engine.native.vectors import CHUNK

MOST_SWAPS = LABELS // 2
_SHAPES = [(labels, tethers) for labels in range(LABELS + 1) for tethers in range(labels % 2, labels + 1, 2)]


def _affected(rows: Array, kind: int, a: int, b: int) -> Array:
    """Labellings, one a row, after an effect."""
    everyone, labels = np.arange(len(rows)), rows.shape[1]
    if kind == OPEN:
        return np.column_stack([rows + (rows >= TETHER + b), np.full(len(rows), TETHER + b)])
    after = rows - (rows > TETHER + a)
    if not labels or (kind == SHIFT and a == b):
        return rows
    holder = (rows == TETHER + a).argmax(axis=1)
    if kind == SHIFT:
        after += after >= TETHER + b
        after[everyone, holder] = TETHER + b
    elif kind == TIE:
        other = (rows == TETHER + b).argmax(axis=1)
        after -= rows > TETHER + b
        after[everyone, holder], after[everyone, other] = other, holder
    else:
        after[everyone, holder] = labels
        after = np.column_stack([after, holder])
    return np.asarray(after)


def _codes(rows: Array) -> Array:
    return np.asarray(rows @ 16 ** np.arange(rows.shape[1]))


@cache
def _rows(labels: int, tethers: int) -> Array:
    """Every labelling, in the order of their codes."""
    if labels == 0:
        return np.zeros((1, 0), np.int64)
    opened = [_affected(_rows(labels - 1, tethers - 1), OPEN, 0, b) for b in range(tethers)]
    closed = [
        _affected(_rows(labels - 1, tethers + 1), CLOSE, a, 0) for a in range(tethers + 1) if tethers < labels
    ]
    rows = np.concatenate(opened + closed)
    return np.asarray(rows[np.unique(_codes(rows), return_index=True)[1]])


def _index(rows: Array, tethers: int) -> Array:
    return np.searchsorted(_codes(_rows(rows.shape[1], tethers)), _codes(rows))


def _renamed(labels: int, tethers: int, names: list[int]) -> Array:
    """The index of each labelling once its first labels have these names."""
    rename = np.array([*names, *range(len(names), 2 * TETHER)])
    rows = np.empty_like(_rows(labels, tethers))
    rows[:, rename[:labels]] = rename[_rows(labels, tethers)]
    return _index(rows, tethers)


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


def _effects(labels: int, tethers: int) -> Iterator[tuple[int, int, int, int, int]]:
    """Each effect in the order of their codes, with the labels and tethers after it."""
    yield from ((SHIFT, a, b, labels, tethers) for a, b in product(range(max(1, tethers)), repeat=2))
    yield from ((TIE, a, b, labels, tethers - 2) for a, b in combinations(range(tethers), 2))
    if labels < LABELS:
        yield from ((OPEN, 0, b, labels + 1, tethers + 1) for b in range(tethers + 1))
        yield from ((CLOSE, a, 0, labels + 1, tethers - 1) for a in range(tethers))


def _adding_rows(targets: Array, signs: Array) -> tuple[Array, Array]:
    """The rows that add each lane, times its sign, to its target lane.

    Two chunks need one row, and one more for each further lane of the first that has the same target.
    """
    sources = np.flatnonzero(signs)
    if not len(sources):
        return np.zeros((0, 2), np.int64), np.zeros((0, 2, CHUNK), np.int8)
    targets, span = targets[sources], int(targets.max()) + CHUNK
    meeting = sources // CHUNK * span + targets
    order = np.argsort(meeting, kind="stable")
    turn = np.empty_like(order)
    turn[order] = np.arange(len(order)) - np.searchsorted(meeting[order], meeting[order])
    _, first, row = np.unique((sources // CHUNK * CHUNK + turn) * span + targets // CHUNK, True, True)
    shuffles = np.zeros((len(first), 2, CHUNK), np.int8)
    shuffles[row, 0, targets % CHUNK], shuffles[row, 1, targets % CHUNK] = sources % CHUNK, signs[sources]
    return np.column_stack([sources[first], targets[first]]) // CHUNK * CHUNK, shuffles


@cache
def shuffles_for(swaps: int, sector: int) -> Shuffles:
    lengths = np.zeros((LABELS + 1, (LABELS + 1) * EFFECTS + 1), np.int64)
    widths, pieces = np.zeros((LABELS + 1, LABELS + 1), np.int64), []
    for labels, tethers in _SHAPES:
        basis = _basis(labels, tethers, swaps, sector)
        widths[labels, tethers], leaders = basis.words, _rows(labels, tethers)[basis.leaders]
        for kind, a, b, *shape in _effects(labels, tethers):
            after, images = _basis(*shape, swaps, sector), _index(_affected(leaders, kind, a, b), shape[1])
            pieces.append(_adding_rows(after.lanes[images], after.signs[images]))
            lengths[labels, tethers * EFFECTS + effect(kind, a, b) + 1] = len(pieces[-1][0])
    chunks, shuffles = map(np.concatenate, zip(*pieces, strict=True))
    starts = lengths.cumsum().reshape(lengths.shape).astype(np.int32)
    sources, targets = np.ascontiguousarray(chunks.T, np.uint16)
    return Shuffles(starts, sources, targets, shuffles, widths)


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
    for labels, tethers in _SHAPES:
        sizes[labels, tethers + 1] = len(_rows(labels, tethers))
    partners = np.concatenate([np.pad(_rows(q, t), ((0, 0), (0, LABELS - q))) for q, t in _SHAPES])
    bases = [[_basis(*shape, swaps, sector) for shape in _SHAPES] for sector in range(1 << swaps)]
    return Labellings(
        sizes.cumsum().reshape(sizes.shape),
        partners.astype(np.uint8),
        np.array([np.concatenate([basis.lanes for basis in sector]) for sector in bases], np.uint16),
        np.array(
            [np.concatenate([basis.signs * basis.kept_by for basis in sector]) for sector in bases], np.int8
        ),
        np.array([shuffles_for(swaps, sector).widths for sector in range(1 << swaps)]),
    )
