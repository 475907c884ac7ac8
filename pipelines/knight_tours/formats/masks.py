"""Masks: boards drawn as text, `.` for a square and `#` for a hole.

A count cannot tell that its board was misread. So where a line could be a row as well as a title, or a blank
a hole as well as spacing, the mask is refused rather than guessed at.
"""

import re
from functools import partial

from knight_tours.formats import cells as layout
from knight_tours.formats.cells import Row, Table
from knight_tours.formats.graph_files import ENDINGS
from knight_tours.formats.text import errors_begin, plain_number, plain_text
from knight_tours.text import quote
from tour_engine.errors import BadInput, TooLarge
from tour_engine.model.board import Board

MAX_MASK_CELLS = 250_000
"""Rows times columns, holes included."""
MAX_MASK_BYTES = 16 << 20

_VALUE = re.compile(r"-[0-9](\.0+)?|[0-9]\.0+(e\+0+)?|[0-9]e\+0+|true|false", re.IGNORECASE)
"""A cell of several characters. Any other word is a run of cells, unless separators part it from the rest."""


def parse_mask(text: str, *, name: str = "the mask", free: str | None = None) -> Board:
    """The board that `text` draws. With `free`, its characters are the squares and all others holes."""
    marks = "." if free is None else "".join(plain_text(free).split())
    if not marks:
        raise BadInput("--free needs the characters that mark a square, and a space cannot be one")
    with errors_begin(f"cannot read {name}"):
        rows = layout.read_rows(text, marks, slashes=free is None or "\n" not in text.strip())
        rows, size = layout.without_size(_untitled(rows, marks, free is None), partial(_are_labels, marks))
        rows = _in_cells(rows, marks)
        used = {cell for row in rows for cell in row.cells}
        squares = {cell for cell in used if plain_number(cell) in ({marks} if marks in used else set(marks))}
        if free is None:
            _check_alphabet(rows)
        if not squares:
            raise BadInput(f"it has no squares: a square is written {' or '.join(map(quote, marks))}")
        table = _table(rows, squares, marks)
        layout.check_size(size, table)
    holes = ((r, c) for r, row in enumerate(table) for c, cell in enumerate(row) if cell not in squares)
    return Board(len(table), len(table[0]), frozenset(holes))


def _untitled(rows: list[Row], marks: str, standard: bool) -> list[Row]:
    """The rows between the titles and the closing lines."""
    words = {cell for row in rows if marks[1:] and marks in row.cells for cell in row.cells}
    titled = [_is_title(row, marks, words) for row in rows]
    kept = [at for at, row in enumerate(rows) if row.cells and not titled[at]]
    if not kept:
        return [row for row in rows if row.cells]
    body, width = rows[kept[0] : kept[-1] + 1], max(len("".join(rows[at].cells)) for at in kept)
    if (
        len(kept) * max(len(rows[at].cells) for at in kept) > 2 * MAX_MASK_CELLS
        or width > 30 * MAX_MASK_CELLS
    ):
        raise TooLarge(f"the limit for a mask is {MAX_MASK_CELLS:,} cells")
    for row in [rows[at] for at in range(kept[0], kept[-1]) if titled[at]] + [
        b[0] for b in layout.in_blocks(body)[1:]
    ]:
        raise BadInput(
            f"line {row.line} seems to begin another mask: "
            "give each its own file, or leave nothing between the rows of one"
        )
    for row in () if standard else rows[: kept[0]][-1:] + rows[kept[-1] + 1 :][:1]:
        word = row.text.strip()
        if len(word) == width and len(row.cells) == 1 and not word.istitle():
            raise _title_or_row(row)
    return body


def _is_title(row: Row, marks: str, cell_words: set[str]) -> bool:
    """A title is mostly words, which have three different letters or more that mark no square."""
    words = [cell for cell in row.cells if cell[1:] and cell not in cell_words and not _VALUE.fullmatch(cell)]
    letters = [mark for word in words for mark in word if mark.isalpha() and mark not in marks]
    squares = sum(mark in marks and not mark.isalpha() for mark in row.text)
    worded = len(set(letters)) > 2 and len(letters) > squares and 2 * len(words) >= len(row.cells)
    return worded and not layout.header_labels(row)


def _title_or_row(row: Row) -> BadInput:
    return BadInput(
        f"line {row.line} could be a title or a row: delete it, or write its holes as in the other rows"
    )


def _in_cells(rows: list[Row], marks: str) -> list[Row]:
    """The rows without labels, and with a word for each cell."""
    judge = partial(_are_labels, marks)
    rows = layout.unlabelled(rows, judge)
    words = {cell for row in rows for cell in row.cells if cell[1:]}
    separated = all(row.fields is not None or len(row.cells) < 2 for row in rows)
    if any(row.cells[1:] for row in rows) and (
        separated or (words and (marks in words or all(map(_VALUE.fullmatch, words))))
    ):
        return rows
    if sum(len(cell) for row in rows for cell in row.cells) > 2 * MAX_MASK_CELLS:
        raise TooLarge(f"the limit for a mask is {MAX_MASK_CELLS:,} cells")
    spread = [row._replace(text=" ".join(row.text), fields=None) for row in rows if row.cells]
    return layout.unlabelled(spread, judge) if words else spread


def _are_labels(marks: str, line: list[str], others: list[str], edge: str) -> bool:
    """Labels have marks that the mask lacks. One such digit could be a hole, in a mask of digits."""
    known = set(marks).union(*(cell for cell in set(others) if not _VALUE.fullmatch(cell)))
    strange = [cell for cell in line if not set(cell) <= known]
    if edge and len(strange) == 1 and len(line) == 3:
        raise BadInput(
            f"{edge} ({' '.join(line)}) could be labels or cells: delete it, or write holes as in the rest"
        )
    return len(strange) > bool(edge)


def _check_alphabet(rows: list[Row]) -> None:
    table = [row.cells for row in rows]
    for line, cell in ((row.line, cell) for row in rows for cell in row.cells if cell not in (".", "#")):
        matrix = set().union(*table) == {"0", "1"} and table == list(map(list, zip(*table, strict=False)))
        raise BadInput(
            f"line {line} has {quote(cell)}, but a mask has only '.' (square) and '#' (hole). "
            + "A symmetric square of 0 and 1 may be a graph's adjacency matrix: list its edges instead. "
            * matrix
            + f"A graph file's name ends in {ENDINGS}. For a mask in another alphabet, name the characters "
            "that mark a square with --free, as in --free X or --free 1"
        )


def _table(rows: list[Row], squares: set[str], marks: str) -> Table:
    """Blanks are holes only if nothing else is, and one row has none. A short row needs a hole elsewhere."""
    filled = [row for row in rows if row.cells]
    width = max(len(row.cells) for row in filled)
    if len(filled) * width > MAX_MASK_CELLS:
        raise TooLarge(f"it is {len(filled)}x{width}; the limit for a mask is {MAX_MASK_CELLS:,} cells")
    for row, others in ((filled[0], filled[1:]), (filled[-1], filled[:-1])) if filled[1:] else ():
        strange = set(row.cells).difference(squares, "#", *(other.cells for other in others))
        odd = any(cell[1:] and not _VALUE.fullmatch(cell) for cell in strange)
        if odd or len(strange) > (len(row.cells) == max(len(other.cells) for other in others)):
            raise _title_or_row(row)
    for row in filled:
        if runs := [cell for cell in row.cells if cell not in squares and set(cell) <= set(marks)]:
            raise BadInput(f"line {row.line} has {quote(runs[0])}, which may be several cells")
    marked = any(cell not in squares for row in filled for cell in row.cells)
    rows = filled if marked else rows
    table = layout.trimmed(layout.as_table(rows))
    short = [row for row, cells in zip(rows, table, strict=True) if "" in cells]
    spaced = [row for row, cells in zip(rows, table, strict=True) if "" in cells[: len(row.cells)]]
    if spaced and (marked or len(table[0]) > width or len({row.gap for row in rows[1:]}) > 1):
        raise BadInput(
            f"the blanks in line {spaced[0].line} could be holes or mere spacing: "
            "write one character for every square and hole, and indent and space all rows alike"
        )
    if short and not (marked or spaced):
        raise BadInput(
            f"line {short[0].line} has {len(short[0].cells)} cells where the longest has {width}, and "
            "nothing else is a hole: add the squares that are missing, or write # for each hole"
        )
    return table
