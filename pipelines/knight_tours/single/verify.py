"""`verify`: verdicts on written tours of a board or a graph, held to the moves and symmetry demanded."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache
from typing import Unpack

import numpy as np

from knight_tours.formats.conditions import named_symmetry
from knight_tours.formats.grids import Route
from knight_tours.formats.lazy import Mapped
from knight_tours.formats.questions import make_question
from knight_tours.options import keywords
from knight_tours.question import CLOSED_ONLY, KINDS, Question
from knight_tours.single.find import conditions_of, goal_of
from knight_tours.single.options import VerifyOptions, Written
from knight_tours.single.verdict import Verdict, judge, length_fault, of_kind, vertices_of
from knight_tours.single.written import chosen, node_lists_of, refuse_marks, routes_of
from knight_tours.text import choose, quote
from knight_tours.tour import Tour
from tour_engine.finding.conditions import Conditions
from tour_engine.model.board import Board
from tour_engine.model.places import Indexes
from tour_engine.model.problem import Kind


@keywords
def verify(
    tour: Written, *, board: object = None, nth: int | None = None, **options: Unpack[VerifyOptions]
) -> Verdict:
    """Judge text, a file, a Tour, a grid as nested lists, or a list of squares or of pairs.

    The result is true for a tour, and otherwise names the first fault. Only what cannot be read raises.
    Of several tours, `nth` chooses one, from 1.

    >>> verify("example:jaenisch").semimagic
    True
    """
    return chosen(verdicts(tour, board, **options), nth)


def verdicts(written: Written, board: object = None, **options: Unpack[VerifyOptions]) -> Sequence[Verdict]:
    """One for each tour in `written`, made when it is wanted."""
    kind = None if options.get("kind") is None else choose("kind", options["kind"], KINDS)
    if kind is None and named_symmetry(options.get("symmetry")) in CLOSED_ONLY:
        kind = "closed"
    asked = {**options, "kind": kind}
    given = None if board is None else make_question(board, **asked)
    if given and given.board is None:
        refuse_marks(options, "a graph")
        vertex, conditions = {str(label): v for v, label in enumerate(given.labels)}, conditions_of(given)
        lists = node_lists_of(written, vertex)
        return Mapped(lambda names: _on_graph(names, vertex, given, kind, conditions), lists)

    @cache
    def demands(shape: Board) -> tuple[Question, Conditions]:
        question = make_question(shape, **{**asked, "free": None})
        return question, conditions_of(question)

    def verdict_on(route: Route) -> Verdict:
        question, conditions = demands(route.board)
        verdict = judge(route, kind, question.lengths)
        if not (verdict and verdict.tour and conditions):
            return verdict
        return _held_to(verdict, vertices_of(route.board, verdict.tour), question, kind, conditions)

    reading: VerifyOptions = {**options, "free": None} if given else options
    return Mapped(verdict_on, routes_of(written, given and given.board, reading))


def _held_to(
    verdict: Verdict, route: Indexes, question: Question, kind: Kind | None, conditions: Conditions
) -> Verdict:
    """If no kind is demanded, a tour that closes may meet the conditions as a path or as a cycle."""
    readings = [kind == "closed"] if kind else [False, verdict.closed]
    if any(conditions.hold(route, closed) for closed in readings):
        return verdict
    fault = "it has a symmetry" if question.symmetry == "none" else "it has no symmetry"
    if question.symmetry not in ("none", "any"):
        fault = f"it lacks the symmetry {question.symmetry}"
    for move in conditions.wrong_moves(route, readings[-1])[:1]:
        does = "does not make" if move in conditions.through else "makes"
        fault = f"it {does} the move {'-'.join(sorted(map(goal_of(question).name, move)))}"
    return replace(verdict, valid=False, fault=fault)


def _on_graph(
    names: list[str], vertex: Mapping[str, int], question: Question, kind: Kind | None, conditions: Conditions
) -> Verdict:
    """A list may name its first node again at the end, and so claim to be closed."""
    size, neighbours = question.squares, goal_of(question).neighbours
    blank, arcs = Verdict(valid=False, rows=None, cols=None, squares=size), set(question.arcs or ())
    home = 1, max(len(names) - 1 if question.lengths else size, 3) + 1

    def is_move(u: int, v: int) -> bool:
        return (u, v) in arcs if arcs else v in neighbours[u]

    steps: dict[int, int] = {}
    for step, name in enumerate(names, 1):
        fault = None
        if name not in vertex:
            fault = f"step {step}, {quote(name)}, is not a node of the graph"
        elif step > 1 and not is_move(vertex[names[step - 2]], vertex[name]):
            fault = f"step {step - 1} on {names[step - 2]} to step {step} on {name} is not an edge"
        elif (before := steps.setdefault(vertex[name], step)) != step and (before, step) != home:
            fault = f"step {step} returns to {name}, visited at step {before}"
        if fault:
            return replace(blank, fault=fault, fault_step=step)
    if question.lengths and (fault := length_fault(len(steps), question.lengths)):
        return replace(blank, fault=fault, fault_step=len(steps))
    if len(steps) < size and not question.lengths:
        fault = f"it stops at step {len(steps)}, leaving {size - len(steps)} of {size} nodes unvisited"
        return replace(blank, fault=fault, fault_step=len(steps) + 1)
    route = list(steps)
    closed = len(route) >= 3 and is_move(route[-1], route[0])
    tour = Tour(None, tuple(question.labels[v] for v in route), closed=closed)
    verdict = of_kind(blank, tour, kind, size)
    return _held_to(verdict, np.array(route), question, kind, conditions) if verdict else verdict
