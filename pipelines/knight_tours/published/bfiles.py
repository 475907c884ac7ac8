"""OEIS b-files: one `n value` a line. They are written strictly and read leniently."""

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from knight_tours.formats.text import read_text
from knight_tours.published.sequences import Family, Sequence, find_sequence
from knight_tours.published.values import Published, Values
from knight_tours.text import exact_int, quote
from tour_engine.errors import BadInput

MAX_DIGITS = 100_000
SIGNATURE = "Counted by knight-tours"
"""The start of a comment in each b-file that the project writes."""

_NAME = re.compile(r"(?<![a-z])[ab]([0-9]{6})(?![0-9])")
_TERM = re.compile(r"([0-9]{1,9})(?:\s*[,;:]\s*|\s+)([0-9]+)[\s,;]*")


@dataclass(frozen=True)
class BFile:
    name: str
    sequence: Sequence | Family
    terms: Mapping[int, int]
    ours: bool

    @cached_property
    def values(self) -> Values:
        """The terms that are counts of the sequence's boards."""
        return Values(
            (
                self.sequence.question(n),
                Published(f"{self.sequence.term(n)} in {self.name}", tours, self.ours),
            )
            for n, tours in self.terms.items()
            if self.sequence.has(n)
        )


def read_bfile(path: str | os.PathLike[str], sequence: Sequence | Family | None = None) -> BFile:
    """Without a sequence, the file's name says which: `b175881.txt`, `b175881 (1).txt`, `A175881.txt`."""
    name, text = Path(path).name, read_text(path)
    if sequence is None:
        if not (match := _NAME.search(name.lower())):
            raise BadInput(
                f"{quote(name)} is not named after an OEIS entry, as b175881.txt is. "
                "Add the boards that it counts, as in: 5x3..20 --kind closed"
            )
        sequence = find_sequence(match[1])
    return BFile(name, sequence, parse_terms(text, sequence, os.fspath(path)), SIGNATURE in text)


def parse_terms(text: str, sequence: Sequence | Family, name: str) -> dict[int, int]:
    """The terms by index. Gaps are allowed, and so is a title or a header above the first term."""
    terms: dict[int, int] = {}
    for number, whole in enumerate(text.split("\n"), 1):
        line = whole.partition("#")[0].replace('"', "").strip()
        if not line.strip(",; \t") or (not terms and line[0].isalpha()):
            continue
        where = f"line {number} of {name}"
        match = _TERM.fullmatch(line)
        if match is None:
            raise BadInput(f"{where} is not an index and a count written in plain digits: {quote(line)}")
        if len(match[2]) > MAX_DIGITS:
            raise BadInput(f"{where} has {len(match[2]):,} digits; the limit is {MAX_DIGITS:,}")
        n, tours = int(match[1]), exact_int(match[2])
        if n < sequence.offset and isinstance(sequence, Sequence):
            raise BadInput(f"{where} has the index {n}, but {sequence.name} starts at {sequence.offset}")
        if terms.setdefault(n, tours) != tours:
            raise BadInput(f"{where} gives term {n} a second, different value")
    if not terms:
        raise BadInput(f"{name} holds no terms: a b-file has an index and a count on each line")
    return terms
