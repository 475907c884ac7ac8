"""A recipe is a plan with its question, as plain data: the header of a shard file, and a saved plan."""

import json
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from knight_tours.question import KINDS, Question
from knight_tours.readers.text import read_text
from knight_tours.store import files
from tour_engine.board import Board
from tour_engine.errors import BadInput
from tour_engine.graph import Graph


@dataclass(frozen=True)
class Recipe:
    """`plan` is the plan's id and `data` its description. A `sweep` counts every length of a strip."""

    question: Question
    engine: str
    revision: int
    plan: str
    seed: int
    effort: float
    sweep: bool
    data: dict[str, Any]

    def to_json(self) -> dict[str, Any]:
        return {"format": files.FORMAT, **vars(self), "question": question_to_json(self.question)}

    @classmethod
    def from_json(cls, data: Any, path: Path) -> "Recipe":
        """Raises ValueError if `data` is no recipe."""
        try:
            files.require_format(data["format"], path)
            return cls(
                question_from_json(data["question"]),
                str(data["engine"]),
                int(data["revision"]),
                str(data["plan"]),
                int(data["seed"]),
                float(data["effort"]),
                bool(data["sweep"]),
                dict(data["data"]),
            )
        except (KeyError, TypeError, OverflowError) as error:
            raise ValueError(str(error)) from None


def save_recipe(recipe: Recipe, path: Path) -> None:
    lines = [f"  {json.dumps(name)}: {json.dumps(value)}" for name, value in recipe.to_json().items()]
    if os.path.isdir(path):
        raise BadInput(f"cannot write {path}: it is a folder")
    files.replace_file(path, ("{\n" + ",\n".join(lines) + "\n}\n").encode())


def read_recipe(path: Path) -> Recipe:
    text = read_text(path)
    try:
        return Recipe.from_json(json.loads(text), path)
    except BadInput:
        raise
    except (ValueError, RecursionError):
        raise BadInput(f"{path} is damaged, or is not a plan saved by 'knight-tours plan --out'") from None


def question_to_json(question: Question) -> dict[str, Any]:
    data = {name: getattr(question, name) for name in ("key", "name", "kind", "directed", "distinct")}
    data |= {"start": question.start, "end": question.end}
    if board := question.board:
        shape = {"rows": board.rows, "cols": board.cols, "holes": sorted(board.holes)}
        return data | shape | {"leaps": board.leaps, "wrap": board.wrap}
    return data | {"labels": list(map(str, question.labels)), "edges": question.problem.graph.edges}


def question_from_json(data: dict[str, Any]) -> Question:
    board, graph, labels = None, None, tuple(data.get("labels", ()))
    if "edges" in data:
        graph = Graph.of(len(labels), data["edges"])
    else:
        holes, leaps = frozenset(map(tuple, data["holes"])), tuple(map(tuple, data["leaps"]))
        board = Board(data["rows"], data["cols"], holes, leaps, data["wrap"])
    start, end = (None if data[name] is None else tuple(data[name]) for name in ("start", "end"))
    options = (data["kind"], data["directed"], data["distinct"], start, end)
    question = Question(str(data["name"]), board, *options, labels, graph)
    if question.key != data["key"] or question.kind not in KINDS:
        raise ValueError("the question does not match its hash")
    return question
