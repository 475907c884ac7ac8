"""Answers go to standard output and messages to standard error. Nothing here reads markup in its text."""

import csv
import json
import logging
import math
import re
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from datetime import datetime
from itertools import chain, islice
from shutil import get_terminal_size
from textwrap import TextWrapper
from typing import Literal

from knight_tours.records import EXACT
from knight_tours.text import decimal_text, printable, spreadsheet_cell

DONE, NO, BAD_INPUT, UNFINISHED, FAULT, INTERRUPTED = 0, 1, 2, 3, 4, 130
"""The exit statuses. A command returns one, or raises one of the project's errors."""
WIDTH = 80
"""The columns that tables fit."""
Form = Literal["text", "json", "csv"]

_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def message(text: str) -> None:
    """Control characters, which a file's name may hold, are spelt out rather than sent to the terminal."""
    text = _CONTROLS.sub(lambda match: ascii(match[0])[1:-1], text)
    if sys.stderr.isatty():  # An indented line is a command, to be copied whole.
        wrap = TextWrapper(get_terminal_size().columns, break_long_words=False, break_on_hyphens=False).fill
        text = "\n".join(line if line[:1] == " " else wrap(line) for line in text.split("\n"))
    print(text, file=sys.stderr, flush=True)


def error(text: str) -> None:
    message(f"error: {text}")


def print_rows(rows: Iterable[Mapping[str, object]], form: Form, *, alike: bool = True) -> None:
    """As lines of JSON or CSV, each as it comes. CSV waits for all the rows unless their keys are `alike`."""
    plain = ({name: _plain(name, value) for name, value in row.items()} for row in rows)
    if form == "json":
        for row in plain:
            print(json.dumps(row), flush=True)
    elif first := list(islice(plain, 1 if alike else None)):
        writer = csv.DictWriter(sys.stdout, dict.fromkeys(chain(*first)), lineterminator="\n")
        writer.writeheader()
        for row in chain(first, plain):
            writer.writerow({name: spreadsheet_cell(value) for name, value in row.items()})
            sys.stdout.flush()


def print_columns(
    names: Sequence[str], rows: Iterable[Mapping[str, object]], *, heading: bool = True
) -> None:
    lines = [names] * heading + [[printable(str(_plain(name, row[name]))) for name in names] for row in rows]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    for line in lines:
        print(*map(str.rjust, line, widths), sep=" " * (1 + heading))


def print_facts(facts: Mapping[str, str]) -> None:
    """Each name with its text beside it, wrapped between words."""
    margin = max(map(len, facts)) + 2
    width = max(get_terminal_size().columns, 2 * margin)
    wrapper = TextWrapper(
        width, subsequent_indent=" " * margin, break_long_words=False, break_on_hyphens=False
    )
    print("\n".join(wrapper.fill(f"{name:{margin}}{text}") for name, text in facts.items()))


def _plain(name: str, value: object) -> object:
    """JSON has no times, no infinity and no long integers."""
    if isinstance(value, Mapping):
        return {key: _plain(key, each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(name, each) for each in value]
    if isinstance(value, float) and not math.isfinite(value):
        return None
    if isinstance(value, int) and name in EXACT:
        return decimal_text(value)
    return value.isoformat() if isinstance(value, datetime) else value


@contextmanager
def notices() -> Iterator[None]:
    """While this is open, what the library logs is shown, each sentence once."""
    handler = _Echo()
    with ExitStack() as stack:
        for logger in map(logging.getLogger, ("knight_tours", "tour_engine")):
            stack.callback(logger.setLevel, logger.level)
            stack.callback(logger.removeHandler, handler)
            logger.addHandler(handler)
            logger.setLevel(logging.INFO)
        yield


class _Echo(logging.Handler):
    def __init__(self) -> None:
        super().__init__()
        self.said: set[str] = set()

    def emit(self, record: logging.LogRecord) -> None:
        if (text := record.getMessage()) not in self.said:
            self.said.add(text)
            message(text)
