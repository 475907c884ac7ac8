"""Masks: boards drawn as text, `.` for a square and `#` for a hole.

A count cannot tell that its board was misread. So where a line could be a row as well as a title, or a blank
a hole as well as spacing, the mask is refused rather than guessed at.
"""

import re
from contextlib import suppress

from knight_tours.formats.cells import (
    Row,
    are_labels,
    in_blocks,
    in_columns,
    is_size_line,
    plain_text,
    read_rows,
)
from knight_tours.text import quote
from tour_engine.board import Board
from tour_engine.errors import BadInput, TooLarge

MAX_MASK_CELLS = 250_000
"""Rows times columns, holes included."""
MAX_MASK_BYTES = 16 << 20

_MOST_TITLES = 6


def parse_mask(text: str, *, name: str = "the mask", free: str | None = None) -> Board:
    """The board that `text` draws. With `free`, its characters are the squares and all others holes."""
    marks = "." if free is None else "".join(plain_text(free).split())
    if not marks:
        raise BadInput("--free needs the characters that mark a square, and a space cannot be one")
    reader = _Reader(name, marks, standard=free is None)
    rows = [row for row in read_rows(text, marks) if row.cells]
    for end in (0, -1):
        while len(rows) > 1 and reader.is_prose(rows[end]):
            del rows[end]
    return reader.board(rows)


def _is_run(word: str) -> bool:
    """Whether the word may be several cells."""
    return not re.fullmatch(r"-[0-9](\.0)?|[0-9]\.0|true|false", word.lower())


class _Reader:
    def __init__(self, name: str, marks: str, *, standard: bool) -> None:
        self._name, self._marks, self._standard = name, marks, standard

    def is_prose(self, row: Row) -> bool:
        letters = [mark for mark in row.text if mark.isalpha() and mark not in self._marks]
        words = row.text.split()
        worded = re.search(r"[^\W\d_]{3}", row.text) and all(map(_is_run, row.cells))
        worded = worded and 2 * sum(len(word) == 1 for word in words) <= len(words)
        return bool(worded) and len(set(letters)) > 2 and 2 * len(letters) > len("".join(row.cells))

    def _strange(self, cells: list[str], others: list[Row]) -> list[str]:
        """The cells with a character that neither marks a square nor is in the other rows."""
        known = {".", "#"} if self._standard else set(self._marks).union(*(row.text for row in others))
        return [cell for cell in cells if not set(cell) <= known]

    def board(self, rows: list[Row], titles: int = _MOST_TITLES) -> Board:
        if titles and len(rows) > 1 and len(rows[0].cells) <= 3 and re.fullmatch(r"[\d\sxX]+", rows[0].text):
            with suppress(BadInput):
                board = self.board(rows[1:], min(titles - 1, 1))
                if is_size_line(rows[0], board.rows, board.cols) and (
                    len(rows[0].cells) != board.cols or self._strange(rows[0].cells, rows[1:])
                ):
                    return board
        rows = self._unlabelled(rows)
        for end, rest in ((0, rows[1:]), (-1, rows[:-1])):
            if rest and self._is_title(rows[end], rest):
                if not titles:
                    raise BadInput(f"line {rows[end].line} of {self._name} is not a row: delete it")
                return self.board(rest, titles - 1)
        words = {cell for row in rows for cell in row.cells if len(cell) > 1}
        several = any(len(row.cells) > 1 for row in rows)
        in_words = (
            several and bool(words) and (all(row.separated for row in rows) or not any(map(_is_run, words)))
        )
        if words and not in_words:
            rows = self._unlabelled(
                [row._replace(fields=list("".join(row.cells)), separated=False) for row in rows]
            )
        squares = {self._marks} if in_words and self._marks in words else set(self._marks)
        squares |= {f"{mark}.0" for mark in squares if mark.isdecimal()}
        width = max((len(row.cells) for row in rows), default=0)
        if len(rows) * width > MAX_MASK_CELLS:
            raise TooLarge(
                f"{self._name} is {len(rows)}x{width}; the limit for a mask is {MAX_MASK_CELLS:,} cells"
            )
        self._check(rows, squares)
        table = self._table(rows, squares, in_words)
        cells = {(r, c) for r, row in enumerate(table) for c, cell in enumerate(row) if cell in squares}
        return Board(len(rows), width, frozenset(Board(len(rows), width).cells) - cells)

    def _unlabelled(self, rows: list[Row]) -> list[Row]:
        """Without the lines at the edges that count, in marks that the mask does not use."""
        for end in (0, -1):
            if len(rows) > 1:
                cells, rest = rows[end].cells, rows[1:] if end == 0 else rows[:-1]
                body = (
                    [row.without(0) for row in rest] if are_labels([row.cells[0] for row in rest]) else rest
                )
                cornered = cells[1:] if self._strange(cells[:1], body) else []
                lines = (cells, cornered, list(cells[0]) * (len(cells) == 1))
                if any(self._are_labels(line, body, f"line {rows[end].line}") for line in lines):
                    rows = rest
        for end, place in ((0, "the first column"), (-1, "the last column")):
            line = [row.cells[end] for row in rows]
            if all(len(row.cells) > 1 for row in rows) and are_labels(line):
                rest = [row.without(end) for row in rows]
                twice = not end and [row.cells[-1] for row in rest if len(row.cells) > 1] == line
                body = [row.without(-1) for row in rest] if twice else rest
                rows = rest if self._are_labels(line, body, place) else rows
        return rows

    def _are_labels(self, cells: list[str], others: list[Row], place: str) -> bool:
        """Two digits could count by chance, and so could three if two of them are marks of the mask."""
        strange = len(self._strange(cells, others)) if are_labels(cells) else 0
        counting = strange > (len(cells) < 3)
        if counting and strange + len(cells) <= 4 and cells[0].isdecimal() and not self._standard:
            raise BadInput(
                f"{place} of {self._name} ({' '.join(cells)}) could be labels or cells: "
                "delete it, or write its holes as in the rest"
            )
        return counting

    def _is_title(self, row: Row, others: list[Row]) -> bool:
        if not any(map(_is_run, row.cells)):
            return False
        marks = "".join(row.cells)
        strange = self._strange(list(marks), others)
        fits = len(marks) == max(len("".join(other.cells)) for other in others)
        if not any(map(str.isalpha, strange)):
            as_many = len(row.cells) in {len(other.cells) for other in others} - {1}
            if marks.isdecimal() and set(strange) - {"0", "1"} and not fits and not as_many:
                raise BadInput(
                    f"line {row.line} of {self._name} is neither a row nor the size of the others: delete it"
                )
            return False
        known, one_mark = len(marks) - len(strange), len(set(strange)) == 1
        like_a_row = (
            (one_mark and (fits or known))
            or (fits and len(row.cells) == len(marks))
            or (len(row.cells) == 1 and (known >= len(strange) or (fits and row.line > others[0].line)))
            or 2 * len(self._strange(row.cells, others)) < len(row.cells)
        )
        if not like_a_row:
            return True
        no_other_holes = all(set("".join(other.cells)) <= set(self._marks) for other in others)
        if self._standard or (one_mark and (no_other_holes or row.line > others[0].line)):
            return False
        raise BadInput(
            f"line {row.line} of {self._name} could be a title or a row, as no other line has "
            f"{quote(strange[0])}: delete it, or write its holes as in the other rows"
        )

    def _check(self, rows: list[Row], squares: set[str]) -> None:
        for row in rows:
            for cell in (cell for cell in row.cells if cell not in squares and cell != "#"):
                if self._standard:
                    raise BadInput(
                        f"line {row.line} of {self._name} has {quote(cell)}, but a mask has only '.' "
                        "(square) and '#' (hole). For another alphabet, name the characters that mark a "
                        "square with --free, as in --free X or --free 1"
                    )
                if set(cell) <= squares:
                    raise BadInput(
                        f"line {row.line} of {self._name} has {quote(cell)}, which may be several cells"
                    )
        if not any(squares.intersection(row.cells) for row in rows):
            written = " or ".join(map(quote, sorted(set(self._marks))))
            raise BadInput(f"{self._name} has no squares: a square is written {written}")
        blocks = in_blocks(rows)
        seconds = [block[0] for block in blocks[1:]] if min(map(len, blocks)) > 1 else []
        for row in seconds + [row for row in rows[1:-1] if self.is_prose(row)]:
            raise BadInput(
                f"line {row.line} of {self._name} seems to begin another mask: "
                "give each its own file, or leave nothing between the rows of one"
            )

    def _table(self, rows: list[Row], squares: set[str], in_words: bool) -> list[list[str]]:
        """Blanks are holes only if nothing else is, and one row has none, to show the columns."""
        width = max(len(row.cells) for row in rows)
        if all(row.text.rstrip() == "".join(row.cells) for row in rows):
            return [row.cells for row in rows]
        if in_words and all(len(row.cells) == width and not row.separated for row in rows):
            return [row.cells for row in rows]
        if width > 1 and all(row.separated or len(row.cells) == 1 for row in rows):
            margin = min(row.fields.index(row.cells[0]) for row in rows)
            table = [[*row.without(-1).fields, row.cells[-1]][margin:] for row in rows]
        else:
            table = in_columns(rows) or [[""]] * len(rows)
        spaced = [row for row, cells in zip(rows, table, strict=True) if "" in cells]
        only_blanks = all(squares.issuperset(row.cells) for row in rows) and len(in_blocks(rows)) == 1
        if spaced and not (only_blanks and max(map(len, table)) == width and len(spaced) < len(rows)):
            raise BadInput(
                f"the blanks in line {spaced[0].line} of {self._name} could be holes or mere spacing: "
                "write one character for every square and hole, and indent and space all rows alike"
            )
        return table
