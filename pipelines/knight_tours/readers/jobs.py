"""Job files: TOML with `[[count]]` tables, whose keys are the options of `count`.

A key above the first table is a default for every table. The whole file is checked before anything runs.
"""

import os
import re
import tomllib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from knight_tours.question import Question, choose, make_questions
from knight_tours.readers.boards import is_drawn
from knight_tours.readers.sizes import is_size, parse_memory
from knight_tours.readers.text import quote, read_text, suggest
from knight_tours.running.settings import ENGINES
from tour_engine.errors import BadInput, KnightToursError

MAX_JOB_BYTES = 1 << 20

_QUESTION_KEYS = ("directed", "distinct", "start", "end", "piece", "wrap", "free")
_TYPES: dict[str, tuple[type, ...]] = {
    "boards": (list, str, int),
    "kind": (str, list),
    "directed": (bool,),
    "undirected": (bool,),
    "distinct": (bool,),
    **dict.fromkeys(("start", "end", "piece", "wrap", "free", "engine"), (str,)),
    "jobs": (int,),
    "memory": (str, int),
    **dict.fromkeys(("results", "plan", "part", "dask"), (str,)),
    "plan_seed": (int,),
    "effort": (float, int),
    "recount": (bool,),
    "force": (bool,),
}
_TYPE_NAMES = {
    list: "a list",
    str: "text in quotes",
    int: "a whole number",
    float: "a decimal",
    bool: "true or false",
}


@dataclass(frozen=True)
class JobCount:
    """One `[[count]]` table. None stands for an option that the file leaves open."""

    questions: tuple[Question, ...]
    engine: str | None = None
    jobs: int | None = None
    memory: int | None = None
    results: Path | None = None
    plan: Path | None = None
    plan_seed: int | None = None
    effort: float | None = None
    part: str | None = None
    dask: str | None = None
    recount: bool = False
    force: bool = False


@dataclass(frozen=True)
class Job:
    counts: tuple[JobCount, ...]
    results: Path | None = None
    """The top-level `results`, which is also that of each table without its own."""


def read_job(path: str | os.PathLike[str]) -> Job:
    """Paths in the file are relative to its folder."""
    name, folder = os.fspath(path), Path(path).parent
    defaults = _parse(read_text(path, limit=MAX_JOB_BYTES), name)
    tables = defaults.pop("count", [])
    tables = [tables] if isinstance(tables, dict) else tables
    where = name
    try:
        defaults = _checked(defaults, ["count", *_TYPES])
        if not (isinstance(tables, list) and tables and all(isinstance(table, dict) for table in tables)):
            raise BadInput('there is no [[count]] table, with a line such as boards = ["6x6"]')
        counts = []
        for number, table in enumerate(tables, 1):
            where = f"{name}, [[count]] table {number}"
            counts.append(_count(defaults | _checked(table, list(_TYPES)), folder))
        return Job(tuple(counts), _path(defaults.get("results"), folder))
    except KnightToursError as error:
        raise type(error)(f"{where}: {error}") from None


def _parse(text: str, name: str) -> dict[str, Any]:
    # A first line that could be no key, table or comment is a title. Its line stays, for the line numbers.
    text = re.sub(rf"\A(\s*)(?!(?:{'|'.join(_TYPES)})\b)[^\W\d][^=\[\n]*\n", r"\1\n", text)
    text = re.sub("(\"[^\"\n]*\"|'[^'\n]*')|\u00a0", lambda match: match[1] or " ", text)  # no-break spaces
    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        hint = ""
        if re.search("[\u2018\u2019\u201c\u201d]", text):
            hint = '; it has curly quotes, where TOML needs straight ones (")'
        elif re.search(r'"[^"\n]*\\[^"\n]*"', text):
            hint = "; write a path with / or in single quotes"
        elif "Invalid value" in str(error) or "Unclosed array" in str(error):
            hint = '; text needs quotes, as in boards = ["6x6"]'
        raise BadInput(f"{name} is not valid TOML: {error}{hint}") from None


def _checked(table: dict[str, Any], known: list[str]) -> dict[str, Any]:
    """The table with its keys and types checked, and `undirected` turned into `directed`."""
    for key, value in table.items():
        if key not in _TYPES:
            raise BadInput(f"unknown key {quote(key)}: {suggest(key, known)}")
        if type(value) not in _TYPES[key]:
            wanted = " or ".join(_TYPE_NAMES[sort] for sort in _TYPES[key])
            raise BadInput(f"{key} must be {wanted}, not {quote(value)}")
    if "undirected" in table:
        directed = not table.pop("undirected")
        if table.setdefault("directed", directed) != directed:
            raise BadInput("directed and undirected contradict each other")
    return table


def _count(table: dict[str, Any], folder: Path) -> JobCount:
    boards, kinds = _listed(table.get("boards", [])), _listed(table.get("kind", ["closed", "open"]))
    if not boards:
        raise BadInput('it names no boards: add a line such as boards = ["6x6"]')
    if not kinds:
        raise BadInput("the list of kinds is empty")
    for key, least in (("jobs", 1), ("plan_seed", 0)):
        if table.get(key, least) < least:
            raise BadInput(f"{key} must be at least {least}, not {table[key]}")
    if "plan" in table and "plan_seed" in table:
        raise BadInput("plan_seed cannot go with plan: a saved plan is used as it is")
    options = {key: table[key] for key in _QUESTION_KEYS if key in table}
    questions = [
        question
        for board in boards
        for kind in kinds
        for question in make_questions(_board(board, folder), kind=kind, **options)
    ]
    return JobCount(
        tuple(questions),
        engine=choose("engine", table["engine"], ENGINES) if "engine" in table else None,
        memory=parse_memory(table["memory"]) if "memory" in table else None,
        results=_path(table.get("results"), folder),
        plan=_path(table.get("plan"), folder),
        **{
            key: table[key]
            for key in ("jobs", "plan_seed", "effort", "part", "dask", "recount", "force")
            if key in table
        },
    )


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _board(value: Any, folder: Path) -> str:
    if type(value) not in (str, int):
        raise BadInput(f'{quote(value)} is not a board: write a size such as "6x8", or the path of a mask')
    text = str(value)
    if is_size(text) or is_drawn(text) or not text.strip():
        return text
    return os.path.join(folder, os.path.expanduser(text))


def _path(value: str | None, folder: Path) -> Path | None:
    if value is not None and "\0" in value:
        raise BadInput(f"{quote(value)} is not a path")
    return None if value is None else folder / os.path.expanduser(value)
