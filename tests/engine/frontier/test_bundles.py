"""Bundles against plain pairings: outlines and their actions, and the programs."""

from collections import Counter
from itertools import combinations, product
from random import Random

import numpy as np
import pytest

from tour_engine.frontier import labellings
from tour_engine.frontier.kernels import outlines, wide_outlines
from tour_engine.frontier.kernels.outlines import ACTIONS, CLOSE, DROP, FREEZE, NIBBLES, OPEN, SHIFT, TIE
from tour_engine.frontier.kernels.packing import LINE
from tour_engine.frontier.kernels.pairings import INSERT, JOIN, MOVE, operation


def random_paths(random, ends):
    """A name for each live end: a pair shares a letter, and a line has its number."""
    lines = random.randrange(ends % 2, min(ends, labellings.LABELS) + 1, 2)
    names = [f"pair {n}" for n in range((ends - lines) // 2)] * 2 + [None] * lines
    random.shuffle(names)
    numbers = iter(range(lines))
    return [next(numbers) if name is None else name for name in names]


def outline_of(names):
    mates = [
        next((b for b, other in enumerate(names) if other == name and b != a), a)
        for a, name in enumerate(names)
    ]
    return wide_outlines.written(np.array([*mates, 0]), len(names))


def operated(names, kind, i, j):
    """The names afterwards, or None if they close a cycle, and the lines that were tied."""
    names = list(names)
    if kind == INSERT:
        names.insert(i, "new")
        names.insert(j, "new")
    elif kind == MOVE and names:
        names.insert(j, names.pop(i))
    elif kind in (JOIN, FREEZE):
        b = names.pop(j) if kind == JOIN else LINE
        a = names.pop(i)
        if a == b:
            return None, ()
        if isinstance(a, int) and isinstance(b, int):
            return names, (a, b)
        keep, drop = (b, a) if isinstance(b, int) else (a, b)
        names[names.index(drop)] = keep
    return names, ()


def acted(lines, code):
    """What an action says of the old lines, with LINE for the end that froze: their order, and those tied."""
    order, kind, a, b = list(range(lines)), code >> 6, code >> 3 & 7, code & 7
    if kind == SHIFT and order:
        order.insert(b, order.pop(a))
    if kind == OPEN:
        order.insert(b, LINE)
    tied = {TIE: (a, b), CLOSE: (a, LINE)}.get(kind, ())
    return [line for line in order if line not in tied], tied


@pytest.mark.parametrize("ends", [0, 1, 2, 5, 8, 14, 15, 16, 17, 18, wide_outlines.LIVE_ENDS])
def test_every_operation_on_outlines(ends):
    random = Random(ends)
    cases = [random_paths(random, ends) for _ in range(20 if ends <= NIBBLES else 4)]
    sources = np.array([outline_of(names) for names in cases], np.uint64)
    for kind, i, j in [
        *((INSERT, i, j) for i, j in combinations(range(ends + 2), 2) if ends + 2 <= wide_outlines.LIVE_ENDS),
        *((MOVE, i, j) for i, j in product(range(max(ends, 1)), repeat=2)),
        *((JOIN, i, j) for i, j in combinations(range(ends), 2)),
        *((FREEZE, i, 0) for i in range(ends)),
    ]:
        code, (mapped, actions) = operation(kind, 0, i, j), np.zeros((2, len(cases)), np.uint64)
        if ends + 2 * (kind == INSERT) <= NIBBLES:
            outlines.map_outlines(sources, ends, code, mapped, actions)
        else:
            wide_outlines.map_wide_outlines(sources, ends, code, mapped, actions, np.zeros((2, 32), np.int64))
        for names, outline, action in zip(cases, mapped.tolist(), actions.tolist(), strict=True):
            after, tied = operated(names, kind, i, j)
            lines, action = divmod(action, ACTIONS)
            assert lines == sum(isinstance(name, int) for name in names)
            assert (action == DROP) == (after is None)
            if after is not None:
                assert outline == outline_of(after)
                assert acted(lines, action) == ([name for name in after if isinstance(name, int)], tied)


def relabelled(partners, order, tied):
    """A labelling after an action, as `acted` describes that."""
    partners = [*partners, 2 * LINE] if LINE in (*order, *tied) else list(partners)
    if tied:
        a, b = (partners.index(LINE + line) for line in tied)
        partners[a], partners[b] = b, a
    return tuple(each if each < LINE else LINE + order.index(each - LINE) for each in partners)


def test_every_program_against_moving_each_count():
    table, (starts, sources, targets, shuffles, widths) = labellings.labellings(0), labellings.programs(0, 0)

    def lanes(labels, lines):
        rows = range(*table.first[labels, lines : lines + 2])
        return {tuple(table.partners[row, :labels].tolist()): int(table.lanes[0, row]) for row in rows}

    assert [len(lanes(6, lines)) for lines in (0, 2, 4, 6)] == [15, 90, 360, 720]
    for labels, lines in labellings._SHAPES:
        before = lanes(labels, lines)
        assert max(before.values()) < 2 * widths[labels, lines]
        for kind, a, b, *shape in labellings._actions(labels, lines):
            action, after, found = outlines.action(kind, a, b), lanes(*shape), Counter()
            for row in range(*starts[labels, lines * ACTIONS + action :][:2]):
                for lane, (source, sign) in enumerate(shuffles[row].T.tolist()):
                    found[int(sources[row]) + source, int(targets[row]) + lane] += sign
            moved = acted(lines, action)
            assert +found == {(lane, after[relabelled(each, *moved)]): 1 for each, lane in before.items()}
