"""Text as a table of cells, for masks, tours and puzzles alike. What a cell means is for the reader above."""

import re
from collections.abc import Callable, Sequence
from itertools import pairwise
from math import gcd
from typing import NamedTuple

from knight_tours.formats.text import plain_text
from knight_tours.notation import column_index
from tour_engine.errors import BadInput

Table = list[list[str]]
"""Rows of one length, with an empty cell for each blank."""
Judge = Callable[[list[str], list[str], str], bool]
"""Whether some cells are labels, given the other cells and their edge's name, which a size line lacks."""

_PLAIN = {
    **dict.fromkeys("\u2502\u2503\u2551", "|"),
    **dict.fromkeys("\u2010\u2011\u2012\u2013\u2014\u2015\u2212", "-"),
    **dict.fromkeys("\"'`\u2018\u2019\u201c\u201d\u201e", " "),
    "\ufe0f": "",
}
_LATEX = re.compile(r"\\begin\{\w+\*?\}(\{.*?\})?|\\end\{\w+\*?\}|\\hline|\\\[|\\\]|\$")
_WORD = re.compile(r"[^\W\d_]{3}")
_RULE = re.compile(r"(?=.*([:+=\u2500-\u257f]|---|-\|-))[\s|,;:+=\-\u2500-\u257f]*")
_DECORATION = re.compile(r"(?<=\w):(?=\s|[0-9.#])|\*\*(?=\w)|(?<=\w)\*\*")  # a label's colon, and bold type


class Row(NamedTuple):
    line: int
    text: str
    """With spaces for separators, so that cells stand where they were written."""
    fields: list[str] | None = None
    """What lies between separators, if it is never more than a cell."""
    gap: int = 0
    """The blank lines before it."""

    @property
    def cells(self) -> list[str]:
        return self.text.split()

    def without(self, end: int) -> "Row":
        """Less its first cell (0) or its last (-1)."""
        cell, fields = self.cells[end], self.fields
        if end == 0:
            text = self.text.replace(cell, " " * len(cell), 1)
            return self._replace(text=text, fields=fields and fields[fields.index(cell) + 1 :])
        fields = fields and fields[: -fields[::-1].index(cell) - 1]
        return self._replace(text=self.text.rpartition(cell)[0], fields=fields)


def read_rows(text: str, marks: str = "", *, slashes: bool = True) -> list[Row]:
    """The rows of lines, nested lists or LaTeX, without rules. `marks` are never taken for punctuation."""
    text = plain_text(text).translate({ord(a): b for a, b in _PLAIN.items() if a not in marks})
    if "\\begin{" in text or re.search(r"(?m)^[^&\n]*&.*\\\\", text):
        text = re.sub(r"\\\\ *(?=\S)", "\n", _LATEX.sub("", text)).replace("\\\\", "").replace("&", ";")
    elif set(marks).isdisjoint("[](){}") and re.search(r"(?m)[\[({]\s*[\[({]|^\s*[\[({].*[\])}]", text):
        text, slashes = _unnested(text), True
    lines = text.split("\n")
    rules, rows, gap = _rules(lines, marks), [], 0
    for number, line in enumerate(lines, 1):
        gap += not line.strip()
        for part in line.split("/") if slashes and not _WORD.search(line) else [line]:
            if line not in rules and (part.strip() or part.count("\t") > 1):
                rows.append(_row(number, part, marks)._replace(gap=gap))
                gap = 0
    return rows


def _unnested(text: str) -> str:
    """Each innermost list on a line of its own, and a blank line after each list of lists."""
    text = re.sub(r"(?:\w+\s*=\s*)?(?:array)?((?:[\[({]\s*){2,})", r"\1", text)
    text = re.sub(r"[\[({]([^\[\](){}]*)[\])}]", lambda row: f"<{' '.join(row[1].split())}>", text)
    return re.sub(r"[\[\](){}][,;]?|<", "", re.sub(r">[\s,]*(?=<)|>,?", "\n", text))


def _rules(lines: list[str], marks: str) -> set[str]:
    """What looks like a rule is a row if other rows have its marks, or it is a run as long as a mask's."""
    rules = set(filter(_RULE.fullmatch, lines))
    others = [line.strip() for line in lines if rules and line not in rules and not _WORD.search(line)]
    known, lengths = set(marks + " \t|,;").union(*others), set(map(len, others if marks else ()))
    return {
        line
        for line in rules
        if re.search(r"\| *:?---", line)
        or not (set(line) <= known or (len(set(line.strip())) == 1 and len(line.strip()) in lengths))
    }


def _row(number: int, line: str, marks: str) -> Row:
    """Beside pipes a line has one separator, so a decimal comma between semicolons parts nothing."""
    if ":" not in marks and (":" in line or "**" in line):
        line = _DECORATION.sub(lambda found: " " * len(found[0]), line)
    used = [mark for mark in "|;,\t" if mark in line and mark not in marks]
    separators = "".join(used[: 1 + ("|" in used)])
    if not separators:
        return Row(number, line)
    inner = line.strip().removeprefix("|").removesuffix("|") if "|" in separators else line
    fields = [field.strip() for field in re.split(f"[{separators}]", inner)]
    text = line.expandtabs().translate(dict.fromkeys(map(ord, separators), " "))
    return Row(number, text, fields if len(text.split()) == sum(map(bool, fields)) else None)


def in_blocks(rows: Sequence[Row]) -> list[list[Row]]:
    """The rows, parted where there are more blank lines than usual and two rows or more on each side."""
    usual, cuts = min((row.gap for row in rows[1:]), default=0), [0]
    for at, row in enumerate(rows):
        if row.gap > usual and cuts[-1] + 2 <= at <= len(rows) - 2:
            cuts.append(at)
    return [list(rows[a:b]) for a, b in pairwise([*cuts, len(rows)])]


def are_labels(cells: Sequence[str]) -> bool:
    """Whether two cells or more count up or down, from a, 0 or 1."""
    if all(re.fullmatch("[0-9]{1,9}", cell) for cell in cells):
        numbers = list(map(int, cells))
    elif all(re.fullmatch("[A-Za-z]{1,3}", cell) for cell in cells):
        numbers = [column_index(cell.lower()) for cell in cells]
    else:
        return False
    first = int(0 not in numbers and "".join(cells).isdecimal())
    rising = list(range(first, first + len(cells)))
    return len(cells) > 1 and numbers in (rising, rising[::-1])


def without_size(rows: list[Row], judge: Judge) -> tuple[list[Row], Row | None]:
    """The rows below a size line, and that line: one or two numbers, of which one counts the rows."""
    first, *rest = [row for row in rows if row.cells] or [Row(0, "")]
    size = re.fullmatch(r"\s*([0-9]{1,9})(?:\s*[xX\u00d7\s]\s*([0-9]{1,9}))?\s*", first.text)
    sides = list(filter(None, size.groups())) if size else []
    labels = range(3)  # The rows may have a line of labels above them, and one below.
    counts = any(len(rest) - int(side) in labels and int(side) > 1 for side in sides)
    narrow = any(len(row.cells) > len(first.fields or sides) for row in rest)
    if counts and ((narrow and not first.text.startswith("  ")) or judge(sides, _all(rest), "")):
        return [row for row in rows if row is not first], first
    return rows, None


def check_size(size: Row | None, table: Table) -> None:
    if size and set(map(int, re.findall("[0-9]+", size.text))) != {len(table), len(table[0])}:
        raise BadInput(f"line {size.line} is neither a row nor the size of the others: delete it")


def unlabelled(rows: list[Row], judge: Judge) -> list[Row]:
    """The rows without the labels along their edges."""
    filled = [row for row in rows if row.cells]
    headers = [row for row in filled[:1] + filled[1:][-1:] if header_labels(row)]
    body = [row for row in filled if not any(row is header for header in headers)]
    sides = [end for end in (0, -1) if are_labels([row.cells[end] for row in body])]
    inner = [cell for row in body for cell in row.cells[0 in sides : -1 if -1 in sides else None]]
    # Labels on two edges confirm each other, if the header leaves a corner for those at the side.
    framed = bool(sides) and any(
        len(header.cells) != len(row.cells) or not header.cells[0].isdecimal()
        for header in headers
        for row in body
    )
    for header in headers if inner else ():
        if framed or judge(header_labels(header), inner, f"line {header.line}"):
            rows = [row for row in rows if row is not header]
    for end, edge in ((0, "the first column"), (-1, "the last column")):
        line = [row.cells[end] for row in rows if row.cells]
        rest = [row.without(end) if row.cells else row for row in rows] if are_labels(line) else []
        if inner and _all(rest) and ((framed and len(sides) == 1) or judge(line, inner, edge)):
            rows, framed = rest, False
    return rows


def header_labels(row: Row) -> list[str]:
    """Its labels if it could be a header. Letters may be run together, and a word may fill the corner."""
    cells = list(row.text.strip()) if row.text.strip().isalpha() else row.cells
    cells = cells[1:] if cells[3:] and not cells[0].isdecimal() and not are_labels(cells) else cells
    return cells if are_labels(cells) else []


def _all(rows: Sequence[Row]) -> list[str]:
    return [cell for row in rows for cell in row.cells]


def as_table(rows: Sequence[Row]) -> Table:
    """The cells as their separators place them, else as they line up, else from the left."""
    if all(row.fields is not None or len(row.cells) < 2 for row in rows) and any(row.fields for row in rows):
        table = [row.cells if row.fields is None else row.fields for row in rows]
    else:
        table = _in_columns(rows) or [row.cells for row in rows]
    width = max(map(len, table))
    return [line + [""] * (width - len(line)) for line in table]


def _in_columns(rows: Sequence[Row]) -> Table | None:
    """Cells line up if their right edges, or their left ones, stand at an even pitch."""
    widest = max(map(len, _all(rows)))
    for edge in (re.Match.end, re.Match.start):
        edges = [list(map(edge, re.finditer(r"\S+", row.text))) for row in rows]
        used = set().union(*edges)
        left = min(used)
        if (pitch := gcd(*(at - left for at in used))) > widest:
            placed = (dict(zip(line, row.cells, strict=True)) for line, row in zip(edges, rows, strict=True))
            return [[row.get(at, "") for at in range(left, max(row, default=0) + 1, pitch)] for row in placed]
    return None


def trimmed(table: Table, *, inside: bool = False) -> Table:
    """Without the empty rows and columns at its edges, or with `inside` without any."""
    rows = [at for at, row in enumerate(table) if any(row)]
    cols = [at for at, column in enumerate(zip(*table, strict=True)) if any(column)]
    if inside:
        return [[table[row][col] for col in cols] for row in rows]
    return [row[cols[0] : cols[-1] + 1] for row in table[rows[0] : rows[-1] + 1]]
