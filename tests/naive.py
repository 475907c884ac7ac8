"""The naive twin of the engines: every tour by plain recursion. It imports nothing that it checks."""

from collections import Counter
from fractions import Fraction
from itertools import combinations, product
from math import acos, atan2, degrees, hypot
from operator import mul


def numbered_paths(size, edges, lengths=None, arcs=None):
    """Every directed path through all the vertices, or through so many, and perhaps only along these arcs."""
    neighbours, (least, most) = {v: set() for v in range(size)}, lengths or (size, size)
    for u, v in arcs or [*edges, *((v, u) for u, v in edges)]:
        if u != v:
            neighbours[u].add(v)

    def extend(path):
        if len(path) >= least:
            yield path
        for v in sorted(neighbours[path[-1]].difference(path)) if len(path) < most else ():
            yield from extend((*path, v))

    for v in range(size):
        yield from extend((v,))


def moves_of(path, closed):
    """A tour with its numbering and direction forgotten."""
    steps = zip(path, path[1:] + path[:1] if closed else path[1:], strict=False)
    return frozenset(frozenset(step) for step in steps)


def identity_of(path, kind, directed, distinct=False, numbered=False, symmetries=()):
    """A value that two paths share exactly when they are the same tour for the question."""
    closed = kind == "closed"
    if distinct:
        images = [tuple(image[v] for v in path) for image in symmetries] or [path]
        return frozenset(moves_of(image, closed) for image in images)
    if not directed:
        return moves_of(path, closed) or path
    if closed and not numbered:
        return path[path.index(min(path)) :] + path[: path.index(min(path))]
    return path


def way_fixed(path, closed, image):
    """`rotated` or `reflected` if the symmetry maps the tour's moves to themselves, otherwise None."""
    moved = tuple(image[v] for v in path)
    if moves_of(moved, closed) != moves_of(path, closed):
        return None
    shift = path.index(moved[0]) if closed else 0
    return "rotated" if moved == path[shift:] + path[:shift] else "reflected"


def is_symmetric(path, closed, rule, image, symmetries):
    if rule in ("any", "none"):
        return any(way_fixed(path, closed, other) for other in symmetries[1:]) == (rule == "any")
    return way_fixed(path, closed, image) in (("rotated", "reflected") if rule == "fixed" else (rule,))


def tours(
    size,
    edges,
    kind,
    directed,
    distinct=False,
    start=None,
    end=None,
    symmetries=(),
    wanted=None,
    lengths=None,
    arcs=None,
):
    """One path for each tour of the question. `wanted` is a further test of a path."""
    moves = set(arcs or [*map(tuple, edges), *((v, u) for u, v in edges)])
    numbered = start is not None or end is not None
    found = {}
    for path in numbered_paths(size, edges, lengths, arcs):
        closes = (path[-1], path[0]) in moves and len(path) > 1
        if kind == "closed" and not (closes and len(path) >= 3):
            continue
        if kind == "unclosable" and closes:
            continue
        if start in (None, path[0]) and end in (None, path[-1]) and (wanted is None or wanted(path)):
            found.setdefault(identity_of(path, kind, directed, distinct, numbered, symmetries), path)
    return list(found.values())


def meets_conditions(problem, path):
    p, closed = problem, problem.kind == "closed"
    if p.through or p.avoid:
        made = moves_of(path, closed)
        if not made.issuperset(map(frozenset, p.through)) or not made.isdisjoint(map(frozenset, p.avoid)):
            return False
    return p.symmetric is None or is_symmetric(path, closed, *p.symmetric, p.symmetries)


def tours_of(problem):
    p = problem
    options = p.kind, p.directed, p.distinct, p.start, p.end, p.symmetries
    return tours(
        p.graph.size, p.graph.edges, *options, lambda path: meets_conditions(p, path), p.lengths, p.arcs
    )


def table_of(problem, tours=None):
    tours, closed = tours_of(problem) if tours is None else tours, problem.kind == "closed"
    moves = Counter(move for tour in tours for move in moves_of(tour, closed))
    if closed and problem.start is None and problem.end is None:
        starts = Counter(v for tour in tours for v in tour)
    else:
        starts = Counter(
            v for tour in tours for v in ({tour[0]} if problem.directed else {tour[0], tour[-1]})
        )
    graph = problem.graph
    return len(tours), [starts[v] for v in range(graph.size)], [moves[frozenset(e)] for e in graph.edges]


def board_moves(sides, leaps, wrap="none", holes=()):
    """Every move as a set of two cells, found by laying copies of the board side by side."""
    rows, cols = sides[:2]
    cells = [cell for cell in product(*map(range, sides)) if cell not in holes]
    far = max(map(max, leaps)) + 1
    across = range(-far, far + 1) if wrap in ("columns", "both", "mobius", "klein") else [0]
    down = range(-far, far + 1) if wrap in ("rows", "both", "klein") else [0]
    shapes = [sorted((*leap, 0)[: len(sides)]) for leap in leaps]
    moves = set()
    for a, (row, col, *layer), i, j in product(cells, cells, down, across):
        shown = rows - 1 - row if j % 2 and wrap in ("mobius", "klein") else row
        copy = (shown + i * rows, col + j * cols, *layer)
        if sorted(abs(x - y) for x, y in zip(a, copy, strict=True)) in shapes:
            moves.add(frozenset((a, (row, col, *layer))))
    return {move for move in moves if len(move) == 2}


def features(cells, closed):
    """Crossings, the angle at each corner and the slope of each move, for a tour of an unwrapped board."""
    points = [(*cell, 0)[:3] for cell in cells]
    moves = list(zip(points, points[1:] + points[:closed], strict=False))
    ways = [tuple(y - x for x, y in zip(a, b, strict=True)) for a, b in moves]
    angles = Counter(
        round(degrees(acos(max(-1, min(1, -sum(map(mul, u, v)) / hypot(*u) / hypot(*v))))))
        for u, v in zip(ways, ways[1:] + ways[:closed], strict=False)
    )
    slopes = Counter(round(degrees(atan2(-down, right))) % 180 for down, right, _ in ways)
    return sum(cross(*pair) for pair in combinations(moves, 2)), angles, slopes


def cross(one, other):
    """Whether two segments meet in one point that is an end of neither."""
    (a, b), (c, d) = one, other
    for i, j in combinations(range(3), 2):
        if whole := (b[i] - a[i]) * (d[j] - c[j]) - (b[j] - a[j]) * (d[i] - c[i]):
            s = Fraction((c[i] - a[i]) * (d[j] - c[j]) - (c[j] - a[j]) * (d[i] - c[i]), whole)
            t = Fraction((c[i] - a[i]) * (b[j] - a[j]) - (c[j] - a[j]) * (b[i] - a[i]), whole)
            meet = all(a[k] + s * (b[k] - a[k]) == c[k] + t * (d[k] - c[k]) for k in range(3))
            return meet and 0 < s < 1 and 0 < t < 1
    return False
