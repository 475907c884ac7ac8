"""Bundles against plain pairings: outlines and their effects, and the shuffles."""

from collections import Counter
from itertools import combinations, product
from random import Random

import numpy as np
import pytest

from tour_engine.frontier.bundles import labellings, outlines, wide_outlines
from tour_engine.frontier.bundles import shuffles as shuffling
from tour_engine.frontier.bundles.outlines import CLOSE, DROP, EFFECTS, FREEZE, NIBBLES, OPEN, SHIFT, TIE
from tour_engine.frontier.bundles.packing import TETHER
from tour_engine.frontier.pairings import FUSE, INSERT, SLIDE, operation


def random_paths(random, ends):
    """A name for each live end: a pair shares a letter, and a tether has its number."""
    tethers = random.randrange(ends % 2, min(ends, labellings.LABELS) + 1, 2)
    names = [f"pair {n}" for n in range((ends - tethers) // 2)] * 2 + [None] * tethers
    random.shuffle(names)
    numbers = iter(range(tethers))
    return [next(numbers) if name is None else name for name in names]


def outline_of(names):
    mates = [
        next((b for b, other in enumerate(names) if other == name and b != a), a)
        for a, name in enumerate(names)
    ]
    return wide_outlines.written(np.array([*mates, 0]), len(names))


def operated(names, kind, i, j):
    """The names afterwards, or None if they close a cycle, and the tethers that were tied."""
    names = list(names)
    if kind == INSERT:
        names.insert(i, "new")
        names.insert(j, "new")
    elif kind == SLIDE and names:
        names.insert(j, names.pop(i))
    elif kind in (FUSE, FREEZE):
        b = names.pop(j) if kind == FUSE else TETHER
        a = names.pop(i)
        if a == b:
            return None, ()
        if isinstance(a, int) and isinstance(b, int):
            return names, (a, b)
        keep, drop = (b, a) if isinstance(b, int) else (a, b)
        names[names.index(drop)] = keep
    return names, ()


def affected(tethers, code):
    """What an effect says: the old tethers' order, with TETHER for the end that froze, and those tied."""
    order, kind, a, b = list(range(tethers)), code >> 6, code >> 3 & 7, code & 7
    if kind == SHIFT and order:
        order.insert(b, order.pop(a))
    if kind == OPEN:
        order.insert(b, TETHER)
    tied = {TIE: (a, b), CLOSE: (a, TETHER)}.get(kind, ())
    return [tether for tether in order if tether not in tied], tied


@pytest.mark.parametrize("ends", [0, 1, 2, 5, 8, 14, 15, 16, 17, 18, wide_outlines.LIVE_ENDS])
def test_every_operation_on_outlines(ends):
    random = Random(ends)
    cases = [random_paths(random, ends) for _ in range(20 if ends <= NIBBLES else 4)]
    sources = np.array([outline_of(names) for names in cases], np.uint64)
    for kind, i, j in [
        *((INSERT, i, j) for i, j in combinations(range(ends + 2), 2) if ends + 2 <= wide_outlines.LIVE_ENDS),
        *((SLIDE, i, j) for i, j in product(range(max(ends, 1)), repeat=2)),
        *((FUSE, i, j) for i, j in combinations(range(ends), 2)),
        *((FREEZE, i, 0) for i in range(ends)),
    ]:
        code, (mapped, effects) = operation(kind, 0, i, j), np.zeros((2, len(cases)), np.uint64)
        if ends + 2 * (kind == INSERT) <= NIBBLES:
            outlines.map_outlines(sources, ends, code, mapped, effects)
        else:
            wide_outlines.map_wide_outlines(sources, ends, code, mapped, effects, np.zeros((2, 32), np.int64))
        for names, outline, effect in zip(cases, mapped.tolist(), effects.tolist(), strict=True):
            after, tied = operated(names, kind, i, j)
            tethers, effect = divmod(effect, EFFECTS)
            assert tethers == sum(isinstance(name, int) for name in names)
            assert (effect == DROP) == (after is None)
            if after is not None:
                assert outline == outline_of(after)
                assert affected(tethers, effect) == ([name for name in after if isinstance(name, int)], tied)


def relabelled(partners, order, tied):
    """A labelling after an effect, as `affected` describes that."""
    partners = [*partners, 2 * TETHER] if TETHER in (*order, *tied) else list(partners)
    if tied:
        a, b = (partners.index(TETHER + tether) for tether in tied)
        partners[a], partners[b] = b, a
    return tuple(each if each < TETHER else TETHER + order.index(each - TETHER) for each in partners)


def lanes(labels, tethers):
    table = shuffling.labellings(0)
    rows = range(*table.first[labels, tethers : tethers + 2])
    return {tuple(table.partners[row, :labels].tolist()): int(table.lanes[0, row]) for row in rows}


def moved_lanes(labels, code):
    """How often the shuffles of an effect add each lane to each other."""
    (starts, sources, targets, shuffles, *_), found = shuffling.shuffles_for(0, 0), Counter()
    for row in range(*starts[labels, code : code + 2]):
        for lane, (source, sign) in enumerate(shuffles[row].T.tolist()):
            found[int(sources[row]) + source, int(targets[row]) + lane] += sign
    return +found


def test_every_shuffle_against_moving_each_count():
    assert [len(lanes(6, tethers)) for tethers in (0, 2, 4, 6)] == [15, 90, 360, 720]
    for labels, tethers in labellings.SHAPES:
        before = lanes(labels, tethers)
        assert max(before.values()) < 2 * shuffling.shuffles_for(0, 0).widths[labels, tethers]
        for kind, a, b, *shape in labellings.effects_on(labels, tethers):
            effect, after = outlines.effect(kind, a, b), lanes(*shape)
            moved = affected(tethers, effect)
            expected = {(lane, after[relabelled(each, *moved)]): 1 for each, lane in before.items()}
            assert moved_lanes(labels, tethers * EFFECTS + effect) == expected


@pytest.mark.parametrize(("labels", "tethers"), labellings.SHAPES)
def test_compound_effects_against_one_effect_after_another(labels, tethers):
    random, followed, dropped = Random(labels + tethers), labellings.followed(), tethers * EFFECTS + DROP
    for _ in range(20):
        now, left, code = lanes(labels, tethers), tethers, None
        places = {lane: each for each, lane in now.items()}
        for _ in range(4):
            kind, a, b, _, after = random.choice(list(labellings.effects_on(labellings.LABELS, left)))
            effect = outlines.effect(kind, a, b)
            places = {lane: relabelled(each, *affected(left, effect)) for lane, each in places.items()}
            code = tethers * EFFECTS + effect if code is None else int(followed[code, effect])
            now, left = lanes(labels, after), after
            assert moved_lanes(labels, code) == {(lane, now[each]): 1 for lane, each in places.items()}
            assert followed[code, DROP] == followed[dropped, effect] == dropped
    assert not moved_lanes(labels, dropped)
