"""Sizes, squares, pieces, masks and text files, as people write them."""

import io
import sys

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from knight_tours import BadInput, KnightToursError, TooLarge
from knight_tours.formats.masks import parse_mask
from knight_tours.formats.pieces import parse_piece
from knight_tours.formats.sizes import parse_sizes
from knight_tours.formats.squares import parse_square
from knight_tours.formats.text import read_text
from knight_tours.notation import mask_text, piece_name, square_name
from knight_tours.settings import parse_memory
from tour_engine.model.board import Board


@pytest.mark.parametrize(
    "text", ["8", "8x8", "8X8", "8\u00d78", "8 x 8", "8*8", "8\u04458", "8\u04258", " 08x8 "]
)
def test_spellings_of_a_size(text):
    assert parse_sizes(text) == [(8, 8)]


@pytest.mark.parametrize(
    ("text", "sizes"),
    [
        ("6x8", [(6, 8)]),
        ("5..7", [(5, 5), (6, 6), (7, 7)]),
        ("3x4..6", [(3, 4), (3, 5), (3, 6)]),
        ("4..5x6", [(4, 6), (5, 6)]),
        ("3..4x5..6", [(3, 5), (3, 6), (4, 5), (4, 6)]),
    ],
)
def test_ranges(text, sizes):
    assert parse_sizes(text) == sizes


@pytest.mark.parametrize(
    ("text", "error", "cause"),
    [
        ("0x5", BadInput, "side of 0"),
        ("7..5", BadInput, "backwards"),
        ("8x", BadInput, "not a board size"),
        ("-3", BadInput, "not a board size"),
        ("3x3x3x3", BadInput, "not a board size"),
        ("9" * 5000, TooLarge, "limit for a side"),
        ("1..999999999x1..999999999", TooLarge, "limit for a range"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_bad_sizes(text, error, cause):
    with pytest.raises(error, match=cause):
        parse_sizes(text)


@pytest.mark.parametrize(
    ("text", "size"),
    [("8GiB", 8 << 30), ("8g", 8 << 30), ("1.5 GiB", 3 << 29), ("500MB", 500_000_000), (1 << 30, 1 << 30)],
)
def test_memory(text, size):
    assert parse_memory(text) == size


@pytest.mark.parametrize("text", ["8", "lots", "-1GiB", "0GiB", "1e3GB"])
def test_bad_memory(text):
    with pytest.raises(BadInput, match="8GiB"):
        parse_memory(text)


@pytest.mark.parametrize(
    ("text", "cell"),
    [
        ("a1", (5, 0)),
        ("B6", (0, 1)),
        ("z1", (5, 25)),
        ("aa2", (4, 26)),
        ("1,1", (0, 0)),
        ("2, 30", (1, 29)),
    ],
)
def test_squares(text, cell):
    assert parse_square(text, 6, 30) == cell


@pytest.mark.parametrize("text", ["a0", "a7", "i1", "0,0", "7,1", "1,9"])
def test_squares_off_the_board(text):
    with pytest.raises(BadInput, match="off the 6x8 board"):
        parse_square(text, 6, 8)


@given(st.integers(0, 19_999), st.integers(0, 19_999))
def test_square_names_read_back(row, col):
    assert parse_square(square_name((row, col), 20_000), 20_000, 20_000) == (row, col)


@pytest.mark.parametrize(
    ("text", "name"),
    [("2,1", "knight"), ("Camel", "camel"), ("1,1 + 1,0", "king"), ("knight+wazir+1,2", "0,1+1,2")],
)
def test_a_piece_has_one_name(text, name):
    assert piece_name(parse_piece(text)) == name
    assert parse_piece(name) == parse_piece(text)


@pytest.mark.parametrize(
    ("text", "cause"),
    [("0,0", "no move"), ("night", "did you mean 'knight'"), ("1,2+", "not a piece"), ("", "not a piece")],
)
def test_bad_pieces(text, cause):
    with pytest.raises(BadInput, match=cause):
        parse_piece(text)


NOTCHED = Board(3, 4, frozenset({(0, 0), (2, 3)}))


@pytest.mark.parametrize(
    ("text", "free"),
    [
        ("#...\n....\n...#\n", None),
        ("#...\n....\n...", None),
        ("# . . .\n. . . .\n. . . #", None),
        ("\n\nMy board, no. 2\n\n  #...  \r\n  ....\r\n\r\n  ...#", None),
        ("# Notched\n#...\n....\n...#", None),
        ("Mask\n#...\n....\n...#", None),
        ("#\u2026\n\u2026.\n\u2026#", None),
        ("```text\n#...\n....\n...#\n```", None),
        ("#\t.\t.\t.\n.\t.\t.\t.\n.\t.\t.\t#", None),
        (".XXX\nXXXX\nXXX.", "X"),
        ("XOOO\nOOOO\nOOO", "O"),
        ("Board 1\n0111\n1111\n1110", "1"),
        ('"1";"0";"0";"0"\n"0";"0";"0";"0"\n"0";"0";"0";"1"', "0"),
        ("-abb\nabab\nbba-", "ab"),
    ],
)
def test_forms_of_a_mask(text, free):
    assert parse_mask(text, free=free) == NOTCHED


@pytest.mark.parametrize(
    ("text", "free", "cause"),
    [
        ("XXX\nX.X\nXXX", None, "--free"),
        ("X..\n...\n...", None, "line 1 .*--free"),
        ("S....E\n....", None, "line 1 .*--free"),
        ("101\n111", None, "--free"),
        ("...\nTitle\n...", None, "line 2"),
        ("...\n ...\n...", None, "blanks"),
        (". .\n...\n.#.", None, "blanks"),
        (". .   .\n.   . .", None, "blanks"),
        ("X,,X\nX,,X", "X", "blanks"),
        ("about 0,1,1,1\n0,1,1,1", "1", "title or a row"),
        ("3 0 3\n0 0 0\n3 2 1", "023", "line 3 .* labels or cells"),
        (". . .\nS E X", None, "line 2 .*--free"),
        ("n/a,1,0,1\n0,1,1,1", "1", "title or a row"),
        ("", None, "no squares"),
        ("##\n##", None, "no squares"),
        ("..\n..", "X", "no squares"),
        ("..", " ", "--free needs"),
    ],
)
def test_a_doubtful_mask_is_not_guessed_at(text, free, cause):
    with pytest.raises(BadInput, match=cause):
        parse_mask(text, free=free)


def test_a_mask_past_the_limit():
    with pytest.raises(TooLarge, match="250,000 cells"):
        parse_mask("." * 600 + "\n." * 600)


@given(st.integers(1, 5), st.integers(1, 5), st.sets(st.tuples(st.integers(0, 4), st.integers(1, 4))))
def test_masks_read_back(rows, cols, holes):
    board = Board(rows, cols, frozenset(hole for hole in holes if hole in Board(rows, cols)))
    assert parse_mask(mask_text(board)) == board


@given(st.text() | st.text('.#X1 ,\t\n"+x'), st.none() | st.text('X1," ', max_size=2))
@example("\u00b9", None)
def test_any_text_gives_a_result_or_a_clear_error(text, free):
    readers = parse_sizes, parse_memory, parse_piece, lambda t: parse_square(t, 8, 8)
    for reader in (*readers, lambda t: parse_mask(t, free=free).squares):
        try:
            assert reader(text)
        except KnightToursError as error:
            assert "\n" not in str(error)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_encodings_and_line_ends(tmp_path, encoding, newline):
    (tmp_path / "f").write_bytes("\u00c9chiquier\n..#\n".replace("\n", newline).encode(encoding))
    assert read_text(tmp_path / "f") == "\u00c9chiquier\n..#\n"


def test_standard_input(monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO("a1\r\n".encode("utf-16"))))
    assert read_text("-") == "a1\n"


def test_files_that_cannot_be_read(tmp_path):
    (tmp_path / "picture").write_bytes(b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + bytes(range(200)))
    (tmp_path / "long").write_bytes(b"." * ((1 << 20) + 1))
    causes = {"picture": "not a text file", "none": "No such file", ".": "directory", "long": "1 MiB"}
    for name, cause in causes.items():
        with pytest.raises(BadInput, match=cause):
            read_text(tmp_path / name, limit=1 << 20)
