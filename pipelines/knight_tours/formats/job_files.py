"""Job files: TOML with `[[count]]` tables, whose keys are the options of `count`.

A key above the first table is a default for every table. The whole file is checked before anything runs.
"""

import os
import re
import tomllib
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple, TypeVar

from knight_tours.formats.boards import is_drawn
from knight_tours.formats.questions import questions_on
from knight_tours.formats.sizes import is_size
from knight_tours.formats.text import errors_begin, read_text
from knight_tours.options import OPTIONS, FilePath, file_path, only_given, true_or_false
from knight_tours.question import Question
from knight_tours.settings import Settings, make_settings
from knight_tours.text import quote, suggest
from tour_engine.errors import BadInput

MAX_JOB_BYTES = 1 << 20

_Value = TypeVar("_Value")
_KEYS = ["boards", "undirected", *(name for name in OPTIONS if name != "progress")]
_HINTS = {  # by what the text or the parser's error has
    "[\u2018\u2019\u201c\u201d]": 'it has curly quotes, where TOML needs straight ones (")',
    "\u00a0": "it has no-break spaces, where TOML needs plain ones",
    r'"[^"\n]*\\[^"\n]*"': "write a path with / or in single quotes",
    "Invalid value|Unclosed array": 'text needs quotes, as in boards = ["6x6"]',
    "Expected '='": "a title needs # before it",
}


class Entry(NamedTuple):
    """One `[[count]]` table."""

    questions: list[Question]
    settings: Settings


def read_job_file(
    path: FilePath,
    usual_results: Path | None = None,
    kind_of: Callable[[Path], str | None] = lambda _: None,
    **overrides: object,
) -> list[Entry]:
    """Paths in the file are relative to its folder. `overrides` are options that outrank the file's.

    `kind_of` reads a saved plan's kind, for a table that names a plan and no kind.
    """
    name, folder, text = os.fspath(path), Path(path).parent, read_text(path, limit=MAX_JOB_BYTES)
    try:
        top = tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        hints = [f"; {hint}" for sign, hint in _HINTS.items() if re.search(sign, f"{text}\n{error}")]
        raise BadInput(f"{name} is not valid TOML: {error}{''.join(hints[:1])}") from None
    tables, entries = _listed(top.pop("count", [])), []
    with errors_begin(name):
        defaults = {"results": usual_results} | _options(top, ["count", *_KEYS], folder)
        if not (tables and all(isinstance(table, dict) for table in tables)):
            raise BadInput('there is no [[count]] table, with a line such as boards = ["6x6"]')
    given = only_given(overrides)
    for number, table in enumerate(tables, 1):
        with errors_begin(f"{name}, [[count]] table {number}"):
            options = defaults | _options(table, _KEYS, folder) | given
            boards = [_board(board, folder) for board in _listed(options.pop("boards", []))]
            if not boards:
                raise BadInput('it names no boards: add a line such as boards = ["6x6"]')
            settings = make_settings(**options)
            kind = options.pop("kind") if "kind" in options else settings.plan and kind_of(settings.plan)
            entries.append(Entry(questions_on(boards, kind, **options), settings))
    return entries


def _options(table: dict[str, object], known: list[str], folder: Path) -> dict[str, object]:
    """The table's keys as a function takes them. Squares are text, so that `[1, 1]` is not read from 0."""
    for key, value in table.items():
        if key not in known:
            raise BadInput(f"unknown key {quote(key)}: {suggest(key, known)}")
        if key in ("results", "plan"):
            table[key] = folder / file_path(key, value)
        elif key in ("start", "end", "through", "avoid"):
            table[key] = str(value) if key in ("start", "end") else list(map(str, _listed(value)))
    if "undirected" in table:
        directed = not true_or_false("undirected", table.pop("undirected"))
        if table.setdefault("directed", directed) != directed:
            raise BadInput("directed and undirected contradict each other")
    return table


def _listed(value: _Value | list[_Value]) -> list[_Value]:
    return value if isinstance(value, list) else [value]


def _board(value: object, folder: Path) -> str:
    if type(value) not in (str, int):
        raise BadInput(f'{quote(value)} is not a board: write a size such as "6x8", or the path of a mask')
    text = str(value)
    return (
        text
        if is_size(text) or is_drawn(text) or not text.strip()
        else os.path.join(folder, os.path.expanduser(text))
    )
