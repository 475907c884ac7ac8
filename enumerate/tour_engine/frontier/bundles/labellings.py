"""The labellings of an outline, and what effects do to them.

That depends on nothing but the numbers of labels and tethers. Several effects in a row make a *compound*
effect, which says of each old tether which new one it became, or to which other it was tied. So a compound is
itself a labelling, whose labels are the old tethers.
"""

from collections.abc import Iterator
from functools import cache
from itertools import accumulate, combinations, pairwise, product

import numpy as np

from tour_engine.frontier.bundles.merging import LABELS
from tour_engine.frontier.bundles.outlines import (
    CLOSE,
    DROP,
    EFFECTS,
    FIRST_COMPOUND,
    FIRST_FREEZING,
    OPEN,
    SHIFT,
    TIE,
    effect,
)
from tour_engine.frontier.bundles.packing import TETHER
from tour_engine.native.bits import Array

SHAPES = [(labels, tethers) for labels in range(LABELS + 1) for tethers in range(labels % 2, labels + 1, 2)]


def affected(rows: Array, kind: int, a: int, b: int) -> Array:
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
    return np.asarray(rows @ 16 ** np.arange(rows.shape[-1]))


@cache
def rows_of(labels: int, tethers: int) -> Array:
    """Every labelling, in the order of their codes."""
    if labels == 0:
        return np.zeros((1, 0), np.int64)
    found = [affected(rows_of(labels - 1, tethers - 1), OPEN, 0, b) for b in range(tethers)]
    if tethers < labels:
        found += [affected(rows_of(labels - 1, tethers + 1), CLOSE, a, 0) for a in range(tethers + 1)]
    rows = np.concatenate(found)
    return np.asarray(rows[np.unique(_codes(rows), return_index=True)[1]])


def index_of(rows: Array, tethers: int) -> Array:
    return np.searchsorted(_codes(rows_of(rows.shape[-1], tethers)), _codes(rows))


def effects_on(labels: int, tethers: int) -> Iterator[tuple[int, int, int, int, int]]:
    """Each effect in the order of their codes, with the labels and tethers after it."""
    yield from ((SHIFT, a, b, labels, tethers) for a, b in product(range(max(1, tethers)), repeat=2))
    yield from ((TIE, a, b, labels, tethers - 2) for a, b in combinations(range(tethers), 2))
    if labels < LABELS:
        yield from ((OPEN, 0, b, labels + 1, tethers + 1) for b in range(tethers + 1))
        yield from ((CLOSE, a, 0, labels + 1, tethers - 1) for a in range(tethers))


def compounds_on(tethers: int) -> dict[int, range]:
    """The codes of the compound effects, by the tethers that they leave."""
    left = range(tethers % 2, tethers + 1, 2)
    firsts = accumulate((len(rows_of(tethers, each)) for each in left), initial=FIRST_COMPOUND)
    return {each: range(*codes) for each, codes in zip(left, pairwise(firsts), strict=True)}


def after_compounds(rows: Array, compounds: Array) -> Array:
    """For each of these compound effects, the labellings after it."""
    holders = np.argsort(rows, axis=1)[None, :, rows.shape[1] - compounds.shape[1] :]
    compounds = compounds[:, None]
    partners = np.where(compounds >= TETHER, compounds, np.take_along_axis(holders, compounds % TETHER, 2))
    after = np.tile(rows, (len(compounds), 1, 1))
    np.put_along_axis(after, holders, partners, 2)
    return after


@cache
def followed() -> Array:
    """See `Shuffles`."""
    table = np.zeros((LABELS + 1, EFFECTS, FIRST_FREEZING), np.uint16)
    for tethers, own in enumerate(table):
        codes = compounds_on(tethers)
        for left, before in codes.items():
            for kind, a, b, _, after in effects_on(LABELS, left):
                images = index_of(affected(rows_of(tethers, left), kind, a, b), after)
                own[before, effect(kind, a, b)] = codes[after].start + images
        nothing = codes[tethers].start + index_of(TETHER + np.arange(tethers), tethers)
        own[:FIRST_FREEZING] = own[own[nothing]]  # A simple effect has the row of the equal compound.
        own[DROP] = own[:, DROP] = DROP
        own += tethers * EFFECTS
    return table.reshape(-1, FIRST_FREEZING)
