"""Verdicts on written tours of a board or a graph, with the moves and symmetry that the options demand."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np

from knight_tours.formats.conditions import named_symmetry
from knight_tours.formats.grids import Route
from knight_tours.formats.questions import make_question
from knight_tours.question import CLOSED_ONLY, KINDS, Question
from knight_tours.single.asking import Mapped, Written, node_lists_of, routes_of
from knight_tours.single.find import conditions_of, goal_of
from knight_tours.single.verify import Verdict, judge, of_kind, vertices_of
from knight_tours.text import choose, quote
from knight_tours.tour import Tour
from tour_engine.board import Board
from tour_engine.finding.conditions import Conditions
from tour_engine.places import Indexes


def verdicts_of(
    written: Written, board: object, options: Mapping[str, Any], *, origin: int | None, holes: str | None
) -> Sequence[Verdict]:
    """Each is made when it is wanted."""
    closed_only = named_symmetry(options.get("symmetry")) in CLOSED_ONLY
    kind = choose("kind", options["kind"], KINDS)
    asked = {**options, "kind": "closed" if closed_only and kind == "open" else kind}
    given = None if board is None else make_question(board, **asked)
    if given and given.board is None:
        vertex, conditions = {str(label): v for v, label in enumerate(given.labels)}, conditions_of(given)
        return Mapped(
            lambda names: _on_graph(given, conditions, vertex, names), node_lists_of(written, vertex)
        )

    @cache
    def demands(shape: Board) -> tuple[Question, Conditions]:
        question = make_question(shape, **asked)
        return question, conditions_of(question)

    def verdict_on(route: Route) -> Verdict:
        question, conditions = demands(route.board)
        verdict = judge(route, question.kind)
        if not (verdict and verdict.tour and conditions):
            return verdict
        return _held_to(verdict, question, conditions, vertices_of(route.board, verdict.tour))

    return Mapped(verdict_on, routes_of(written, given and given.board, options, origin=origin, holes=holes))


def _held_to(verdict: Verdict, question: Question, conditions: Conditions, route: Indexes) -> Verdict:
    """A tour that can close is an open one too, so unless it must be closed, either will do."""
    readings = {"closed": [True], "open": [False, verdict.closed], "unclosable": [False]}[question.kind]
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
    question: Question, conditions: Conditions, vertex: Mapping[str, int], names: list[str]
) -> Verdict:
    """A list may name its first node again at the end, and so claim to be closed."""
    size, neighbours = question.squares, goal_of(question).neighbours
    blank = Verdict(valid=False, rows=None, cols=None, squares=size)
    steps: dict[int, int] = {}
    for step, name in enumerate(names, 1):
        fault = None
        if name not in vertex:
            fault = f"step {step}, {quote(name)}, is not a node of the graph"
        elif step > 1 and vertex[name] not in neighbours[vertex[names[step - 2]]]:
            fault = f"step {step - 1} on {names[step - 2]} to step {step} on {name} is not an edge"
        elif (before := steps.setdefault(vertex[name], step)) != step and (before, step) != (
            1,
            max(size, 3) + 1,
        ):
            fault = f"step {step} returns to {name}, visited at step {before}"
        if fault:
            return replace(blank, fault=fault, fault_step=step)
    if len(steps) < size:
        fault = f"it stops at step {len(steps)}, leaving {size - len(steps)} of {size} nodes unvisited"
        return replace(blank, fault=fault, fault_step=len(steps) + 1)
    route = list(steps)
    closed = size >= 3 and route[0] in neighbours[route[-1]]
    tour = Tour(None, tuple(question.labels[v] for v in route), closed=closed)
    verdict = of_kind(replace(blank, valid=True, closed=closed, tour=tour), question.kind, size)
    return _held_to(verdict, question, conditions, np.array(route)) if verdict else verdict
