"""Text as rows of cells, for masks, tours and puzzles alike. What a cell means is for the reader above."""

import re
import unicodedata
from bisect import bisect_right
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from knight_tours.formats.text import clean_text
from knight_tours.notation import column_index

_PLAIN = {
    **dict.fromkeys("\u2502\u2503\u2551", "|"),
    **dict.fromkeys("\u2010\u2011\u2012\u2013\u2014\u2015\u2212", "-"),
    **dict.fromkeys("\"'`\u2018\u2019\u201c\u201d\u201e", " "),
    "\ufe0f": "",
}
_LATEX = re.compile(r"\\begin\{\w+\*?\}(\{.*?\})?|\\end\{\w+\*?\}|\\hline|\\\[|\\\]|\$")
_EXPONENT = re.compile(r"\b[0-9](?:\.[0-9]+)?[eE]\+[0-9]{1,2}\b")
_WORD = re.compile(r"[^\W\d_]{3}")
_RULE = re.compile(r"[\s|,;:+=\-\u2500-\u257f]*")
_RULE_MARK = re.compile(r"[:+=\u2500-\u257f]|\| *---|^\W?(?:-+\|)+-*\s*$|^\s*-{3,}[\s,;]*$")


class Row(NamedTuple):
    line: int
    text: str
    """With spaces for separators, so that cells stand where they were written."""
    fields: list[str]
    """The cells, with an empty one wherever two separators have nothing between them."""
    separated: bool = False
    """Whether separators, rather than spaces, part the cells."""
    gap: int = 0
    """The blank lines before it."""

    @property
    def cells(self) -> list[str]:
        return [field for field in self.fields if field]

    def without(self, end: int) -> "Row":
        """Less its first cell (0) or its last (-1)."""
        cell = self.cells[end]
        if end == 0:
            text, fields = (
                self.text.replace(cell, " " * len(cell), 1),
                self.fields[self.fields.index(cell) + 1 :],
            )
        else:
            text, fields = self.text.rpartition(cell)[0], self.fields[: -self.fields[::-1].index(cell) - 1]
        return self._replace(text=text, fields=fields)


def plain_text(text: str) -> str:
    # NFKC turns the ellipsis that word processors make of three dots back into them.
    return unicodedata.normalize("NFKC", clean_text(text))


def read_rows(text: str, marks: str = "", *, slashes: bool = False) -> list[Row]:
    """The rows of lines, nested lists or LaTeX, without rules. `marks` are never taken for punctuation."""
    text = plain_text(text).translate({ord(a): b for a, b in _PLAIN.items() if a not in marks})
    if "+" in text:  # as numpy.savetxt writes whole numbers
        text = _EXPONENT.sub(lambda number: f"{float(number[0]):.15g}".rjust(len(number[0])), text)
    separators = "".join(mark for mark in "|,;" if mark not in marks)
    brackets = set(marks).isdisjoint("[](){}")
    if "\\begin{" in text or re.search(r"(?m)^[^&\n]*&.*\\\\", text):
        text = re.sub(r"\\\\ *(?=\S)", "\n", _LATEX.sub("", text)).replace("\\\\", "").replace("&", ";")
    elif brackets and re.search(r"[\[({]\s*[\[({]", text):
        return _nested(text)
    lines = text.split("\n")
    ruled = {line for line in lines if _RULE.fullmatch(line) and _RULE_MARK.search(line)}
    if marks and ruled:
        ruled -= _rows_of_holes(ruled, lines, marks, separators)
    rows, gap = [], 0
    for number, line in enumerate(lines, 1):
        gap += not line.strip()
        parts = line.split("/") if slashes and not _WORD.search(line) else [line]
        for part in parts if line not in ruled else ():
            if part.strip() or part.count("\t") > 1:
                part = re.sub(r"[\[\](){}]", " ", part) if brackets and _is_bracketed(part) else part
                rows.append(_row(number, part, separators)._replace(gap=gap))
                gap = 0
    return rows


def _rows_of_holes(ruled: set[str], lines: list[str], marks: str, separators: str) -> set[str]:
    """What looks like a rule is a row if the other rows have its marks, or it is one mark and no wider."""
    bare = {line: "".join(line.translate(dict.fromkeys(map(ord, separators))).split()) for line in lines}
    others = [
        cells
        for line, cells in bare.items()
        if line not in ruled and not _WORD.search(line.translate(dict.fromkeys(map(ord, marks))))
    ]
    known, width = set(marks).union(*others), max(map(len, others), default=0)
    return {
        line
        for line in ruled
        if (set(bare[line]) <= known or (len(set(bare[line])) == 1 and len(bare[line]) <= width))
        and not re.search(r"\| *:?---", line)
    }


def _nested(text: str) -> list[Row]:
    rows, line, done = [], 1, 0
    for match in re.finditer(r"[\[({]([^\[\](){}]*)[\])}]", text):
        before, done = text[done : match.start()], match.start()
        line += before.count("\n")
        if cells := match[1].replace(",", " ").split():
            rows.append(Row(line, " ".join(cells), cells, True, gap=len(re.findall(r"[\])}]", before)) > 1))
    return rows


def _is_bracketed(line: str) -> bool:
    return bool(re.search(r"[\[({].*[\])}]|^\s*[\[({](\s*$|.*,)|[\])}][,;\s]*$", line))


def _row(number: int, line: str, separators: str) -> Row:
    line = re.sub(r"^(\s*\w+):(?=\s)|^(\s*[0-9]+):", r"\1\2 ", line)  # a row's label
    line = re.sub(r"\*\*(\w+)\*\*", r"  \1  ", line) if "**" in line else line
    used = "".join(mark for mark in separators if mark in line)
    inner = line.strip().removeprefix("|").removesuffix("|") if "|" in used else line
    parts = [part.split() or [""] for part in re.split(f"[{used or chr(9)}]", inner)]
    text = line.translate(dict.fromkeys(map(ord, used), " ")).expandtabs()
    return Row(
        number, text, [cell for part in parts for cell in part], len(parts) > 1 == max(map(len, parts))
    )


def in_columns(rows: Sequence[Row]) -> list[list[str]] | None:
    """The cells as they line up, with an empty one for each blank. None if they do not line up."""
    spans = []
    for row in rows:
        stop = 0
        spans.append([(at := row.text.index(cell, stop), stop := at + len(cell)) for cell in row.cells])
    columns: list[list[int]] = []
    for start, stop in sorted({span for line in spans for span in line}):
        if columns and start < columns[-1][1]:
            columns[-1][1] = max(columns[-1][1], stop)
        else:
            columns.append([start, stop])
    even = []  # An even pitch, of left or of right edges, also shows the columns that are wholly blank.
    for edges in zip(*columns, strict=True):
        pitch = min((b - a for a, b in pairwise(edges)), default=1)
        if all((edge - edges[0]) % pitch == 0 for edge in edges):
            even.append([(edge - edges[0]) // pitch for edge in edges])
    index = min(even, default=list(range(len(columns))))
    starts, table = [start for start, _ in columns], []
    for row, line in zip(rows, spans, strict=True):
        placed = dict(zip([index[bisect_right(starts, at) - 1] for at, _ in line], row.cells, strict=True))
        if len(placed) < len(line):
            return None
        table.append([placed.get(col, "") for col in range(max(placed, default=-1) + 1)])
    return table


def in_blocks(rows: Sequence[Row]) -> list[list[Row]]:
    """The rows, parted wherever there are more blank lines than usual."""
    usual = min((row.gap for row in rows[1:]), default=0)
    cuts = [at for at, row in enumerate(rows) if not at or row.gap > usual]
    return [list(rows[a:b]) for a, b in pairwise([*cuts, len(rows)])]


def are_labels(cells: Sequence[str]) -> bool:
    """Whether they count up or down, from a, 0 or 1."""
    if all(re.fullmatch("[0-9]{1,9}", cell) for cell in cells):
        numbers = list(map(int, cells))
    elif all(re.fullmatch("[A-Za-z]{1,3}", cell) for cell in cells):
        numbers = [column_index(cell.lower()) for cell in cells]
    else:
        return False
    first = int(0 not in numbers and "".join(cells).isdecimal())
    rising = list(range(first, first + len(cells)))
    return bool(cells) and numbers in (rising, rising[::-1])


def is_size_line(row: Row, rows: int, cols: int) -> bool:
    sides = sorted(re.findall("[0-9]+", row.text))
    return sides == sorted([str(rows), str(cols)]) or sides == [str(rows)] == [str(cols)] != ["1"]
