"""The naive twin of the engines: every tour by plain recursion. It imports nothing that it checks."""


def numbered_paths(size, edges):
    """Every directed path through all the vertices."""
    neighbours = {v: set() for v in range(size)}
    for u, v in edges:
        if u != v:
            neighbours[u].add(v)
            neighbours[v].add(u)

    def extend(path):
        if len(path) == size:
            yield path
        for v in sorted(neighbours[path[-1]].difference(path)):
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
        return moves_of(path, closed)
    if closed and not numbered:
        return path[path.index(0) :] + path[: path.index(0)]
    return path


def tours(size, edges, kind, directed, distinct=False, start=None, end=None, symmetries=()):
    """One path for each tour of the question."""
    moves = {frozenset(edge) for edge in edges if edge[0] != edge[1]}
    numbered = start is not None or end is not None
    found = {}
    for path in numbered_paths(size, edges):
        closes = frozenset((path[0], path[-1])) in moves
        if kind == "closed" and not (closes and size >= 3):
            continue
        if kind == "unclosable" and closes:
            continue
        if start in (None, path[0]) and end in (None, path[-1]):
            found.setdefault(identity_of(path, kind, directed, distinct, numbered, symmetries), path)
    return list(found.values())


def tours_of(problem):
    p = problem
    return tours(p.graph.size, p.graph.edges, p.kind, p.directed, p.distinct, p.start, p.end, p.symmetries)
