"""The labellings of an outline, their lanes in a bundle, and the programs that move their counts.

Frozen ends are labelled 0, 1, ... as they freeze. A *labelling* gives each label its partner: another label,
or a line. What an action does to it depends on nothing but the numbers of labels and lines.

The sweep treats all labels alike, so the sum and the difference of the counts over a swap of two labels
evolve separately. With s swaps (of labels 0 and 1, 2 and 3, ...) a sweep falls into 2**s *parts*, each about
that much smaller. Bit i of a part's number says that it takes the difference over swap i. A part has one lane
for each orbit of labellings under the swaps, but for those whose differences cancel.
"""

from collections.abc import Iterator
from functools import cache
from itertools import combinations, permutations, product
from typing import NamedTuple

import numpy as np

from tour_engine.frontier.kernels.bundles import CHUNK_WORDS, Programs
from tour_engine.frontier.kernels.lanes import CHUNK
from tour_engine.frontier.kernels.outlines import ACTIONS, CLOSE, OPEN, SHIFT, TIE, action
from tour_engine.frontier.kernels.packing import LINE, Labellings
from tour_engine.frontier.kernels.words import Array

LABELS = 6
"""The most ends that are frozen in a block. With more, too many of a bundle's counts are zero."""
MOST_SWAPS = LABELS // 2
PROGRAM_BYTES = 6 << 20
"""All that a process keeps for the programs of every part."""
_SHAPES = [(labels, lines) for labels in range(LABELS + 1) for lines in range(labels % 2, labels + 1, 2)]


def _acted(rows: Array, kind: int, a: int, b: int) -> Array:
    """Labellings, one a row, after an action."""
    everyone, labels = np.arange(len(rows)), rows.shape[1]
    if kind == OPEN:
        return np.column_stack([rows + (rows >= LINE + b), np.full(len(rows), LINE + b)])
    after = rows - (rows > LINE + a)
    if not labels or (kind == SHIFT and a == b):
        return rows
    holder = (rows == LINE + a).argmax(axis=1)
    if kind == SHIFT:
        after += after >= LINE + b
        after[everyone, holder] = LINE + b
    elif kind == TIE:
        other = (rows == LINE + b).argmax(axis=1)
        after -= rows > LINE + b
        after[everyone, holder], after[everyone, other] = other, holder
    else:
        after[everyone, holder] = labels
        after = np.column_stack([after, holder])
    return np.asarray(after)


def _codes(rows: Array) -> Array:
    return np.asarray(rows @ 16 ** np.arange(rows.shape[1]))


@cache
def _rows(labels: int, lines: int) -> Array:
    """Every labelling, in the order of their codes."""
    if labels == 0:
        return np.zeros((1, 0), np.int64)
    opened = [_acted(_rows(labels - 1, lines - 1), OPEN, 0, b) for b in range(lines)]
    closed = [_acted(_rows(labels - 1, lines + 1), CLOSE, a, 0) for a in range(lines + 1) if lines < labels]
    rows = np.concatenate(opened + closed)
    return np.asarray(rows[np.unique(_codes(rows), return_index=True)[1]])


def _index(rows: Array, lines: int) -> Array:
    return np.searchsorted(_codes(_rows(rows.shape[1], lines)), _codes(rows))


def _renamed(labels: int, lines: int, names: list[int]) -> Array:
    """The index of each labelling once its first labels have these names."""
    rename = np.array([*names, *range(len(names), 2 * LINE)])
    rows = np.empty_like(_rows(labels, lines))
    rows[:, rename[:labels]] = rename[_rows(labels, lines)]
    return _index(rows, lines)


@cache
def _swapped(labels: int, lines: int) -> Array:
    """A row of images for each set of swaps, whose bits are the row's number."""
    pairs = labels // 2
    sets = ([label ^ swaps >> label // 2 & 1 for label in range(2 * pairs)] for swaps in range(1 << pairs))
    return np.array([_renamed(labels, lines, names) for names in sets])


@cache
def _lane_order(labels: int, lines: int) -> Array:
    """Labellings that are renamings of each other stay so under every action.

    So those that differ by swaps, or else by the order of the swaps' pairs, share a chunk, and most chunks
    move whole. Any order would give the same counts.
    """
    by_swaps = _swapped(labels, lines).min(axis=0)
    names = (
        [2 * pair + side for pair in order for side in (0, 1)] for order in permutations(range(labels // 2))
    )
    by_pairs = np.min([by_swaps[_renamed(labels, lines, each)] for each in names], axis=0)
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
def _basis(labels: int, lines: int, swaps: int, part: int) -> _Basis:
    images = _swapped(labels, lines)[: 1 << swaps]
    own, least = np.arange(images.shape[1]), images.min(axis=0)
    sign_of = np.array([(-1) ** (part & each).bit_count() for each in range(len(images))])
    kept_by = sign_of @ (images == own)
    order = _lane_order(labels, lines)
    leaders = order[((least == own) & (kept_by != 0))[order]]
    lanes = np.zeros_like(own)
    lanes[leaders] = np.arange(len(leaders))
    return _Basis(lanes[least], sign_of[images.argmin(axis=0)] * (kept_by != 0), kept_by, leaders)


def _actions(labels: int, lines: int) -> Iterator[tuple[int, int, int, int, int]]:
    """Each action in the order of their codes, with the labels and lines after it."""
    yield from ((SHIFT, a, b, labels, lines) for a, b in product(range(max(1, lines)), repeat=2))
    yield from ((TIE, a, b, labels, lines - 2) for a, b in combinations(range(lines), 2))
    if labels < LABELS:
        yield from ((OPEN, 0, b, labels + 1, lines + 1) for b in range(lines + 1))
        yield from ((CLOSE, a, 0, labels + 1, lines - 1) for a in range(lines))


def _shuffles(targets: Array, signs: Array) -> tuple[Array, Array]:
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
def programs(swaps: int, part: int) -> Programs:
    lengths = np.zeros((LABELS + 1, (LABELS + 1) * ACTIONS + 1), np.int64)
    widths, pieces = np.zeros((LABELS + 1, LABELS + 1), np.int64), []
    for labels, lines in _SHAPES:
        basis = _basis(labels, lines, swaps, part)
        widths[labels, lines], leaders = basis.words, _rows(labels, lines)[basis.leaders]
        for kind, a, b, *shape in _actions(labels, lines):
            after, images = _basis(*shape, swaps, part), _index(_acted(leaders, kind, a, b), shape[1])
            pieces.append(_shuffles(after.lanes[images], after.signs[images]))
            lengths[labels, lines * ACTIONS + action(kind, a, b) + 1] = len(pieces[-1][0])
    chunks, shuffles = map(np.concatenate, zip(*pieces, strict=True))
    starts = lengths.cumsum().reshape(lengths.shape).astype(np.int32)
    sources, targets = np.ascontiguousarray(chunks.T, np.uint16)
    return Programs(starts, sources, targets, shuffles, widths)


@cache
def no_programs() -> Programs:
    """Those that carry no counts, so that a sweep makes only its outlines."""
    whole = programs(0, 0)
    widths = np.zeros_like(whole.widths)
    widths[0] = whole.widths[0]  # The way in writes a chunk for each state.
    return whole._replace(starts=np.zeros_like(whole.starts), widths=widths)


@cache
def labellings(swaps: int) -> Labellings:
    sizes = np.zeros((LABELS + 1, LABELS + 2), np.int64)
    for labels, lines in _SHAPES:
        sizes[labels, lines + 1] = len(_rows(labels, lines))
    partners = np.concatenate([np.pad(_rows(q, t), ((0, 0), (0, LABELS - q))) for q, t in _SHAPES])
    bases = [[_basis(*shape, swaps, part) for shape in _SHAPES] for part in range(1 << swaps)]
    return Labellings(
        sizes.cumsum().reshape(sizes.shape),
        partners.astype(np.uint8),
        np.array([np.concatenate([basis.lanes for basis in part]) for part in bases], np.uint16),
        np.array(
            [np.concatenate([basis.signs * basis.kept_by for basis in part]) for part in bases], np.int8
        ),
        np.array([programs(swaps, part).widths for part in range(1 << swaps)]),
    )
