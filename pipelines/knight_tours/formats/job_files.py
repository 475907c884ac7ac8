"""Job files: TOML with `[[count]]` tables, whose keys are the options of `count`.

A key above the first table is a default for every table. The whole file is checked before anything runs.
"""

import os
import re
import tomllib
from pathlib import Path
from typing import Any, NamedTuple

from knight_tours.formats.boards import is_drawn
from knight_tours.formats.questions import questions_on
from knight_tours.formats.sizes import is_size
from knight_tours.formats.text import read_text
from knight_tours.options import OPTIONS
from knight_tours.question import Question
from knight_tours.settings import Settings, make_settings
from knight_tours.text import quote, suggest
from tour_engine.errors import BadInput, KnightToursError

MAX_JOB_BYTES = 1 << 20

_TYPES: dict[str, tuple[type, ...]] = {
    name: (option.type,) for name, option in OPTIONS.items() if name != "progress"
}
_TYPES |= {"through": (list, str), "avoid": (list, str), "memory": (str, int), "effort": (float, int)}
_TYPES |= {"boards": (list, str, int), "kind": (str, list), "undirected": (bool,)}
_TYPE_NAMES = {
    list: "a list",
    str: "text in quotes",
    int: "a whole number",
    float: "a decimal",
    bool: "true or false",
}


class Entry(NamedTuple):
    """One `[[count]]` table."""

    questions: list[Question]
    settings: Settings


def read_job_file(
    path: str | os.PathLike[str], usual_results: Path | None = None, **overrides: Any
) -> list[Entry]:
    """Paths in the file are relative to its folder. `overrides` are options that outrank the file's."""
    name, folder = os.fspath(path), Path(path).parent
    defaults = _parse(read_text(path, limit=MAX_JOB_BYTES), name)
    tables = defaults.pop("count", [])
    tables = [tables] if isinstance(tables, dict) else tables
    where = name
    try:
        defaults = _checked(defaults, ["count", *_TYPES])
        if not (isinstance(tables, list) and tables and all(isinstance(table, dict) for table in tables)):
            raise BadInput('there is no [[count]] table, with a line such as boards = ["6x6"]')
        entries = []
        for number, table in enumerate(tables, 1):
            where = f"{name}, [[count]] table {number}"
            options = defaults | _checked(table, list(_TYPES))
            paths = {key: _path(options[key], folder) for key in ("results", "plan") if key in options}
            entries.append(_entry({"results": usual_results} | options | paths | overrides, folder))
        return entries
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


def _entry(options: dict[str, Any], folder: Path) -> Entry:
    boards, kinds = _listed(options.pop("boards", [])), options.pop("kind", None)
    if not boards:
        raise BadInput('it names no boards: add a line such as boards = ["6x6"]')
    if kinds == []:
        raise BadInput("the list of kinds is empty")
    if options.get("jobs", 1) < 1:
        raise BadInput(f"jobs must be at least 1, not {options['jobs']}")
    if "plan" in options and "plan_seed" in options:
        raise BadInput("plan_seed cannot go with plan: a saved plan is used as it is")
    settings = make_settings(**options)
    return Entry(questions_on([_board(board, folder) for board in boards], kinds, **options), settings)


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _board(value: Any, folder: Path) -> str:
    if type(value) not in (str, int):
        raise BadInput(f'{quote(value)} is not a board: write a size such as "6x8", or the path of a mask')
    text = str(value)
    if is_size(text) or is_drawn(text) or not text.strip():
        return text
    return os.path.join(folder, os.path.expanduser(text))


def _path(value: str, folder: Path) -> Path:
    if "\0" in value:
        raise BadInput(f"{quote(value)} is not a path")
    return folder / os.path.expanduser(value)
