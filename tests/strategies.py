"""Random small problems, and the sum of a plan's shards."""

from dataclasses import replace
from itertools import combinations, product

from hypothesis import assume
from hypothesis import strategies as st

from tour_engine.model.board import Board
from tour_engine.model.features import Features
from tour_engine.model.graph import Graph
from tour_engine.model.groups import edge_image, keeps, powers
from tour_engine.model.problem import Problem, Symmetric, any_length
from tour_engine.model.scores import COMPARISONS, Demand
from tour_engine.plans import Limits

WAZIR, KING = ((0, 1),), ((0, 1), (1, 1))
PIECES = [((1, 2),), ((0, 1),), ((0, 1), (1, 1)), ((0, 1), (1, 2)), ((1, 1), (1, 2)), ((0, 1), (0, 2))]


def totals_of(plan):
    totals = {}
    while shards := [s for s in [*plan.shards(), *plan.further_shards(totals)] if s not in totals]:
        totals |= {shard: plan.run(shard, Limits()).values for shard in shards}
    return totals


def total(plan):
    return plan.finish(totals_of(plan))


@st.composite
def graphs(draw):
    size = draw(st.integers(1, 7))
    return Graph.of(size, [pair for pair in combinations(range(size), 2) if draw(st.integers(0, 3)) < 3])


@st.composite
def boards(draw):
    """Boards small enough for the naive twin; their holes often keep a symmetry."""
    rows, cols = draw(st.integers(1, 4)), draw(st.integers(1, 4))
    leaps = draw(st.sampled_from(PIECES))
    wrap = draw(st.sampled_from(["none", "none", "rows", "columns", "both", "mobius", "klein"]))
    twin = draw(
        st.sampled_from(
            [lambda r, c: (r, c), lambda r, c: (rows - 1 - r, cols - 1 - c), lambda r, c: (r, cols - 1 - c)]
        )
    )
    board = Board(rows, cols, frozenset(), leaps, wrap)
    spare = draw(st.integers(0, 2))
    for cell in draw(st.permutations(list(product(range(rows), range(cols))))):
        small = board.squares <= 7 or len(board.graph.edges) <= 21
        if small and (spare == 0 or board.squares <= 2):
            break
        spare = max(spare - 1, 0)
        board = Board(rows, cols, board.holes | {cell, twin(*cell)}, leaps, wrap)
    return board


@st.composite
def problems(draw, shapes=None):
    if draw(st.integers(0, 3)) < 3:
        board = draw(boards() if shapes is None else shapes)
        graph, symmetries = board.graph, board.symmetries
    else:
        graph, symmetries = draw(graphs()), ()
    kind = draw(st.sampled_from(["closed", "open", "unclosable"]))
    form = draw(st.sampled_from(["directed", "undirected", "distinct", "distinct", "start", "end", "both"]))
    if form in ("directed", "undirected", "distinct"):
        return Problem(graph, kind, form == "directed", form == "distinct", symmetries=symmetries)
    order = draw(st.permutations(range(graph.size)))
    start = order[0] if form != "end" else None
    end = order[-1] if form == "end" or (form == "both" and graph.size > 1) else None
    return Problem(graph, kind, True, False, start, end, symmetries)


SYMMETRIC_BOARDS = [
    Board(1, 1),
    Board(1, 2, leaps=WAZIR),
    Board(1, 3, leaps=WAZIR, wrap="columns"),
    Board(1, 6, leaps=PIECES[5], wrap="columns"),
    Board(2, 2, leaps=WAZIR),
    Board(2, 2, leaps=KING),
    Board(2, 3, leaps=KING),
    Board(2, 4, leaps=KING),
    Board(3, 3, leaps=WAZIR),
    Board(3, 3, leaps=KING),
    Board(3, 3, frozenset({(1, 1)})),
    Board(3, 3, frozenset({(1, 1)}), KING),
    Board(3, 3, frozenset({(1, 1)}), PIECES[3]),
    Board(3, 3, frozenset({(0, 0), (2, 2)}), KING),
    Board(3, 4),
    Board(4, 4, leaps=WAZIR),
    Board(4, 4, frozenset({(0, 0), (0, 3), (3, 0), (3, 3), (1, 1), (1, 2), (2, 1), (2, 2)}), KING, "both"),
    Board(2, 4, leaps=WAZIR, wrap="mobius"),
    Board(2, 3, wrap="klein"),
    Board(2, 2, leaps=WAZIR, layers=2),
    Board(2, 3, leaps=WAZIR, layers=2),
]
"""Small boards whose tours have many symmetries, down to those that fold to a single square."""


@st.composite
def conditioned_problems(draw, shapes=None):
    """With moves to make or avoid, or a symmetry to have, or both."""
    problem = draw(problems(st.sampled_from(SYMMETRIC_BOARDS) | boards() if shapes is None else shapes))
    group, named = problem.symmetries or problem.group, ({}, {})
    free_ends = problem.start is None and problem.end is None
    rule = (
        draw(st.sampled_from(["fixed", "any", "none", "rotated", "reflected", None])) if free_ends else None
    )
    image = draw(st.sampled_from(group[::-1]))
    for _ in range(draw(st.integers(rule is None, 3)) if problem.graph.edges else 0):
        move, images = (
            draw(st.sampled_from(problem.graph.edges)),
            draw(st.sampled_from([powers(image), group])),
        )
        orbit = dict.fromkeys(
            edge_image(each, move)
            for each in (images if rule else draw(st.sampled_from([group[:1], images])))
        )
        if not orbit.keys() & {*named[0], *named[1]}:
            named[draw(st.integers(0, 1))].update(orbit)
    through, avoid = (tuple(sorted(each)) for each in named)
    group = tuple(each for each in group if keeps(each, through) and keeps(each, avoid))
    if problem.kind != "closed" and rule in ("rotated", "reflected"):
        rule = "fixed"
    symmetric = rule and Symmetric(rule, None if rule in ("any", "none") else image)
    return replace(problem, symmetries=group, through=through, avoid=avoid, symmetric=symmetric)


def shortened(draw, problem):
    least, most = sorted(draw(st.integers(1, problem.graph.size + 1)) for _ in "ab")
    usual = any_length(problem.kind, problem.graph.size)
    lengths = draw(st.sampled_from([usual, usual, (least, most)]))
    return replace(problem, lengths=lengths, distinct=False, symmetric=None)


@st.composite
def short_problems(draw):
    """Of any length or of some, on graphs that need not be connected."""
    problem = draw(conditioned_problems() | problems())
    assume(problem.graph.size <= 8 or len(problem.graph.edges) <= 16)
    return shortened(draw, problem)


@st.composite
def one_way_problems(draw):
    problem = draw(conditioned_problems() | problems())
    assume(problem.graph.edges and problem.graph.size <= 9)
    arcs = [
        arc
        for u, v in problem.graph.edges
        for arc in draw(st.sampled_from([[(u, v), (v, u)], [(u, v)], [(v, u)]]))
    ]
    problem = shortened(draw, problem) if draw(st.integers(0, 3)) == 3 else problem
    return replace(
        problem, arcs=tuple(sorted(arcs)), directed=True, distinct=False, symmetric=None, symmetries=()
    )


@st.composite
def scored_questions(draw, short=False):
    """A board, and a problem on it with a census or demands or both."""
    board = draw(st.sampled_from(SYMMETRIC_BOARDS) | boards())
    problem = draw(conditioned_problems(st.just(board)) | problems(st.just(board)))
    assume(problem.graph == board.graph and not (short and board.squares > 8))
    problem = shortened(draw, problem) if short else problem
    features = Features(board)
    names = [
        name
        for name in features.names
        if not problem.distinct or all(features.score(name).is_kept_by(g, board.graph) for g in problem.group)
    ]
    has_ends = problem.kind != "closed" and problem.directed and not problem.symmetric
    by = draw(st.lists(st.sampled_from(names + ["start", "end"] * has_ends), max_size=2, unique=True))
    demands = st.builds(Demand, st.sampled_from(names), st.sampled_from(list(COMPARISONS)), st.integers(0, 4))
    where = draw(st.lists(demands, min_size=not by, max_size=2))
    scores = tuple(map(features.score, sorted({*by, *(each.name for each in where)}.intersection(names))))
    return board, replace(problem, scores=scores, where=tuple(where), by=tuple(by))
