"""Tours written as lists: squares as in chess, or pairs of coordinates."""

import re

from knight_tours.notation import column_index
from knight_tours.text import quote
from tour_engine.board import Cell
from tour_engine.errors import BadInput

_GAPS = (
    r"""\s,;:.|/(){}\[\]"'`*\-<>=\u2010-\u2015\u2018-\u201f\u2190-\u21ff\u2212\u2654-\u265f\u2794-\u27ff"""
)
_WORD = re.compile(rf"[^{_GAPS}]+")
_SQUARE = re.compile(r"([A-Za-z]{1,6})([1-9][0-9]{0,8})")
_RUN_TOGETHER = re.compile(r"\b(?:[A-Za-z][1-9][0-9]?){3,}\b")
_PIECE = re.compile(r"^(?:Kt|[NKSC\u041a])x?(?=[a-z])")
_LOOKALIKES = str.maketrans("\u0430\u0441\u0435\u0410\u0412\u0421\u0415\u041d", "aceABCEH")  # Cyrillic
_PAIR = re.compile(
    r"[({]\s*([0-9]{1,9})(?:\s*[,;\s]\s*|\s+\.\s+)([0-9]{1,9})\s*[)}]|\[\s*([0-9]{1,9})\s*[,\s]\s*([0-9]{1,9})\s*\]"
)
_BARE_PAIR = re.compile(r"(?<![0-9,])([0-9]{1,9}),([0-9]{1,9})(?![0-9]|,[0-9])")
_LONE_PAIR = re.compile(r'^[ "]*([0-9]{1,9})"?[ ,;\t]+"?([0-9]{1,9})[ ",;\t]*$')

Square = tuple[int, int]
"""A column from 0 and a rank from 1."""


def read_squares(text: str) -> list[list[Square]]:
    """The lists of squares in `text`, if it is of that form: one a line if they overlap, otherwise one."""
    if not re.search(r"[A-Za-z\u0400-\u04ff][0-9]", text):
        return []
    lines = []
    for number, line in enumerate(text.translate(_LOOKALIKES).split("\n"), 1):
        label, _, rest = line.partition(":")
        if re.search(r"[^\W\d]{3}", label) and len(_SQUARE.findall(rest)) > 2:
            line = rest
        line = _RUN_TOGETHER.sub(lambda run: re.sub(r"(?<=[0-9])(?=[A-Za-z])", " ", run[0]), line)
        words = [_PIECE.sub("", word) for word in _WORD.findall(line)]
        if words:
            lines.append((number, words))
    listed = [index for index, (_, words) in enumerate(lines) if _is_listing(words)]
    if not listed or (len(listed) == 1 and 2 * len(lines[listed[0]][1]) < sum(len(w) for _, w in lines) - 20):
        return []
    named = []
    for number, words in lines[listed[0] : listed[-1] + 1]:
        for word in words:
            if not _SQUARE.fullmatch(word) and not word.isdecimal():
                raise BadInput(f"line {number} has {quote(word)}, which is not a square such as a1 or Nb3")
        named.append([word.lower() for word in words if not word.isdecimal()])
    for number, words in lines[listed[-1] + 1 :]:
        if not any(word.isalpha() and len(word) > 2 for word in words) and len(listed) > 1:
            raise BadInput(f"line {number} has {quote(words[0])}, which is not a square such as a1 or Nb3")
    named = [names for names in named if names]
    opening = set(named[0])
    if len(opening) > 1 and len(named) > 1 and 2 * len(opening.intersection(named[1])) > len(opening):
        return list(map(_squares, named))
    return [_squares([name for names in named for name in names])]


def _is_listing(words: list[str]) -> bool:
    """Whether a line is squares and their step numbers, rather than a title that may mention a square."""
    squares = sum(bool(_SQUARE.fullmatch(word)) for word in words)
    numbers = sum(word.isdecimal() for word in words)
    return squares > len(words) - squares - numbers and squares >= numbers


def _squares(names: list[str]) -> list[Square]:
    if len(names) > 1 and all(name[0] == "n" and name[1].isalpha() for name in names):
        names = [name[1:] for name in names]
    if len(names) > 3 and len(names) % 2 == 0 and names[1:-1:2] == names[2::2]:
        names = names[:1] + names[1::2]  # Each move in full: a1-b3 b3-c5.
    letters = [name.rstrip("0123456789") for name in names]
    columns = {column: column_index(column) for column in set(letters)}
    return [(columns[column], int(name[len(column) :])) for name, column in zip(names, letters, strict=True)]


def read_pairs(text: str) -> list[Cell]:
    """The pairs in `text`, if it is of that form. Two columns of numbers are pairs only if numbers repeat."""
    for pattern in (_PAIR, _BARE_PAIR, _LONE_PAIR):
        body = text if pattern is _PAIR and re.search(r"\[\s*\n", text) else None
        if pairs := _pairs(pattern, [body] if body else text.split("\n")):
            numbers = [number for pair in pairs for number in pair if number]
            repeats = len(pairs) > 1 and 4 * len(set(numbers)) <= 3 * len(numbers)
            return pairs if repeats or re.search(r"\([0-9\s]+[,;\s][0-9\s.]+\)", text) else []
    return []


def _pairs(pattern: re.Pattern[str], lines: list[str]) -> list[Cell]:
    pairs: list[Cell] = []
    stray = None
    for number, line in enumerate(lines, 1):
        rest = _WORD.findall(re.sub(r"(?<![0-9])[0-9]+[.:)](?=\s)", "", pattern.sub(" ", line) + " "))
        found = [[int(part) for part in match.groups() if part] for match in pattern.finditer(line)]
        words = sum(word.isalpha() for word in rest)
        if words and words >= len(found) and not pairs:
            continue
        if rest and not found and not pairs:
            return []
        if rest and (found or 2 * words < len(rest)):
            stray = stray or (number, rest[0])
        pairs += [(row, col) for row, col in found]
    if stray and pattern is _PAIR:
        raise BadInput(f"line {stray[0]} has {quote(stray[1])}, which is not part of a pair such as (1,2)")
    return [] if stray else pairs
