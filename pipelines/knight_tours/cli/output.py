"""Answers go to standard output and messages to standard error. Nothing here reads markup in its text."""

import json
import logging
import os
import re
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from knight_tours.store.files import replace_file, writing
from tour_engine.errors import BadInput

DONE, NO, BAD_INPUT, UNFINISHED, INTERRUPTED = 0, 1, 2, 3, 130
"""The exit statuses. A command returns one, or raises `typer.Exit` or one of the project's errors."""

_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def message(text: str) -> None:
    """Control characters, which a file's name may hold, are spelt out rather than sent to the terminal."""
    print(_CONTROLS.sub(lambda match: ascii(match[0])[1:-1], text), file=sys.stderr, flush=True)


def error(text: str) -> None:
    message(f"error: {text}")


def print_json(record: Mapping[str, Any]) -> None:
    """One object on one line. Pass counts as text; times become ISO 8601."""
    print(json.dumps(dict(record), default=_plain), flush=True)


def require_writable(path: Path) -> None:
    """Fail before the work, not after it, if `--out` can plainly not be written."""
    target = Path(os.path.realpath(path))
    nearest = next(place for place in (target, *target.parents) if os.path.exists(place))
    if os.path.isdir(path):
        raise BadInput(f"cannot write {path}: it is a folder")
    if not os.path.exists(path) and not nearest.is_dir():
        raise BadInput(f"cannot write {path}: {nearest} is not a folder")
    if not os.access(path if os.path.exists(path) else nearest, os.W_OK):
        raise BadInput(f"cannot write {path}: permission denied")


def write_file(path: Path, data: bytes) -> None:
    """A failure leaves an older file whole. Links are followed; devices and pipes are written in place."""
    require_writable(path)
    if path.exists() and not path.is_file():
        with writing(path):
            path.write_bytes(data)
    else:
        replace_file(path.resolve() if path.is_symlink() else path, data)


@contextmanager
def echo_readers() -> Iterator[None]:
    """While this is open, what the readers log about their input is shown, each sentence once."""
    logger, handler = logging.getLogger("knight_tours.readers"), _Echo()
    level = logger.level
    logger.addHandler(handler)
    logger.setLevel(logging.INFO)
    try:
        yield
    finally:
        logger.removeHandler(handler)
        logger.setLevel(level)


class _Echo(logging.Handler):
    def __init__(self) -> None:
        super().__init__()
        self.said: set[str] = set()

    def emit(self, record: logging.LogRecord) -> None:
        if (text := record.getMessage()) not in self.said:
            self.said.add(text)
            message(text)


def _plain(value: Any) -> Any:
    if hasattr(value, "isoformat"):
        return value.isoformat()
    return value.item() if hasattr(value, "item") else str(value)
