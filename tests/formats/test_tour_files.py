"""Reading, judging and writing tours."""

import json
from itertools import pairwise

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import knight_tours as kt
from knight_tours.formats.tours import parse_routes
from knight_tours.single.symmetry import board_symmetries
from strategies import boards
from tour_engine.model.board import Board

GRID = [[10, 7, 4, 1], [5, 2, 11, 8], [12, 9, 6, 3]]
NAMES = ["d3", "b2", "d1", "c3", "a2", "c1", "b3", "d2", "b1", "a3", "c2", "a1"]
CELLS = [(3 - int(rank), "abcd".index(file)) for file, rank in NAMES]


def lines(between=" ", cell="{}", row="{}", shift=0):
    return "\n".join(
        row.format(between.join(cell.format(n - shift) for n in numbers), rank=3 - at)
        for at, numbers in enumerate(GRID)
    )


FORMS = {
    "plain": lines(),
    "from 0": lines(shift=1),
    "zero-padded": lines(cell="{:03}", shift=1),
    "tabs": lines("\t", row="{}\t"),
    "commas": lines(", "),
    "semicolons with margins": ";;;;;\n" + lines(";", row=";{};") + "\n;;;;;",
    "quoted": "sep=,\n" + lines(",", '"{}"'),
    "floats": lines(",", "{}.0"),
    "numpy.savetxt": lines(cell="{:.18e}"),
    "slashes": lines().replace("\n", " / "),
    "boxed": "+--+--+\n" + lines("|", row="|{}|\n+--+--+"),
    "box drawing": "┌──┬──┐\n" + lines(" │ ", row="│ {} │") + "\n└──┴──┘",
    "markdown": "| | a | b | c | d |\n|---|:-:|---|---|---|\n" + lines(" | ", row="| **{rank}** | {} |"),
    "markdown without labels": "| | | | |\n|-|-|-|-|\n" + lines(" | ", row="| {} |"),
    "labels all round": "  a b c d\n" + lines(row="{rank} {} {rank}") + "\n  a b c d",
    "labels below": lines(row="{rank} | {}") + "\n  +------\n    A B C D",
    "ranks alone": lines(row="{rank}  {}"),
    "ranks with colons": lines(row="{rank}: {}"),
    "letters alone": "a b c d\n" + lines(),
    "pandas csv": pd.DataFrame(GRID).to_csv(),
    "pandas print": str(pd.DataFrame(GRID)),
    "json": json.dumps(GRID),
    "indented json": json.dumps(GRID, indent=2),
    "numpy": str(np.array(GRID)),
    "printed rows": "\n".join(map(str, GRID)),
    "title": "Tour 1 of 3x4, from d3\n\n" + lines() + "\n\nFound in 2 ms",
    "short title": "3x4\n" + lines(),
    "title with a square": "From d3 to a1\n" + lines(),
    "spaced size": "3 x 4\n" + lines(),
    "comment": "# my tour\n" + lines(),
    "squares": " ".join(NAMES),
    "capitals and dashes": " \u2013 ".join(NAMES).upper(),
    "chess": " ".join(f"{step}. N{name}" for step, name in enumerate(NAMES, 1)),
    "chess in capitals": " ".join(f"{step}.N{name}" for step, name in enumerate(NAMES, 1)).upper(),
    "figurines": ", ".join(f"\u2658{name}" for name in NAMES),
    "arrows": " -> ".join(NAMES[:6]) + " \u2192\n" + "\u2192".join(NAMES[6:]),
    "whole moves": " ".join(f"{a}-{b}" for a, b in pairwise(NAMES)),
    "table of steps": "step,square\n" + "\n".join(f"{step},{name}" for step, name in enumerate(NAMES, 1)),
    "titled squares": "A tour from d3\n" + "\n".join(NAMES),
    "labelled squares": "Tour 1: " + " ".join(NAMES),
    "cyrillic": " ".join(NAMES).replace("a", "\u0430").replace("c", "\u0441"),
    "json squares": json.dumps(NAMES),
    "json line": json.dumps({"tour": NAMES}),
    "pairs": " ".join(f"({r},{c})" for r, c in CELLS),
    "pairs from 1": "Tour 1\n" + " -> ".join(f"({r + 1}, {c + 1})" for r, c in CELLS),
    "numbered pairs": "\n".join(f"{step}. ({r}, {c})" for step, (r, c) in enumerate(CELLS, 1)),
    "bare pairs": " ".join(f"{r + 1},{c + 1}" for r, c in CELLS),
    "pairs in rows": "row,col\n" + "\n".join(f"{r},{c}" for r, c in CELLS),
    "json pairs": json.dumps(CELLS),
    "indented json pairs": json.dumps(CELLS, indent=1),
    "python pairs": str(CELLS),
}


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("board", [None, "3x4"])
def test_every_form_gives_the_same_tour(form, board):
    assert kt.verify(FORMS[form], board=board).tour.names == NAMES


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
@pytest.mark.parametrize("form", ["plain", "markdown", "chess", "pairs", "json"])
def test_files_as_they_are_saved(form, encoding, tmp_path):
    path = tmp_path / "tour.txt"
    path.write_bytes(("My tour\n\n" + FORMS[form]).replace("\n", "  \r\n\r\n").encode(encoding))
    assert kt.verify(path).tour.names == kt.verify(str(path)).tour.names == NAMES


@pytest.mark.parametrize("written", [GRID, np.array(GRID), pd.DataFrame(GRID), NAMES, CELLS, np.array(CELLS)])
def test_python_objects(written):
    assert kt.verify(written).tour.names == NAMES


@pytest.mark.parametrize("blank", [".", "..", "-", "--", "-1", "x", "b", "0", "00", "_", "?", ""])
def test_marks_for_a_square_not_visited(blank):
    text = "\n".join(",".join(str(n) if n in (1, 2, 9, 10) else blank for n in row) for row in GRID)
    assert kt.find(complete=text).names == NAMES


def test_a_row_of_dashes_is_not_a_rule():
    for row in ("- - - -", "| - | - | - | - |", "-- -- -- --"):
        assert kt.find(complete=f"10 7 4 1\n{row}\n12 9 6 3").names == NAMES


@pytest.mark.parametrize(
    ("text", "options", "step", "fault"),
    [
        ("[[11,8,5,0],[0,3,10,7],[9,6,1,4]]", {}, 0, "0 appears twice (d3, a2); 2 is missing, after 1 on c1"),
        ("10 7 4 1/5 2 11 8/12 9 3 6", {}, 3, "step 2 on b2 to step 3 on c1 is not a knight's move"),
        ("10 7 4 1/5 2 11 8/13 9 6 3", {}, 12, "12 is missing, after 11 on c2; 13 on a1 is too high"),
        (
            "10 7 4 1/5 2 11 8/. 9 6 3",
            {},
            12,
            "it stops at step 11 on c2, leaving 1 of 12 squares unvisited: a1",
        ),
        ("a1 b3 a1 c2", {}, 3, "step 3 returns to a1, visited at step 1"),
        ("a1 b3 c5", {"board": "4x4"}, 3, "step 3 on c5 is off the 4x4 board"),
        ("a1 b3", {"board": ".#./.../..."}, 2, "step 2 on b3 is a hole"),
        (" ".join([*NAMES, "d3"]), {}, 13, "step 12 on a1 to step 13 on d3 is not a knight's move"),
        (lines(), {"kind": "closed"}, 12, "it is not closed, as its ends a1 and d3 are not a move apart"),
    ],
)
def test_the_first_fault_is_named(text, options, step, fault):
    verdict = kt.verify(text, **options)
    assert (bool(verdict), verdict.fault_step, verdict.fault) == (False, step, fault)


@pytest.mark.parametrize(
    ("text", "options", "cause"),
    [
        ("", {}, "found no tour"),
        ("just some words", {}, "found no tour"),
        ("1O 7 4 1\n5 2 11 8\n12 9 6 3", {}, "line 1 has '1O'"),
        ("about 10,7,4,1\n5,2,11,8\n12,9,6,3", {}, "line 1 has 'about'"),
        (". . 1O .\n5 2 11 8\n12 9 6 3", {}, "line 1 has '1O'"),
        ("10 7 4 1\n5 2 11\n12 9 6 3", {}, "line 2 has 3 cells"),
        ("a1 b3 c5x d7", {}, "'c5x'"),
        ("(0,0) (1,2) (2,x)", {}, "not part of a pair"),
        (lines(), {"board": "4x3"}, "the grid is 3x4"),
        ("(1,1) (2,3)", {"board": "8x8"}, "--origin"),
        ("1,,,\n,,2,\n,,,", {}, "squares or margins"),
        ("\n".join([" ".join(NAMES)] * 2), {}, "2 tours"),
        ("example:jenisch", {}, "did you mean 'jaenisch'"),
    ],
)
def test_what_cannot_be_read_says_why(text, options, cause):
    with pytest.raises(kt.BadInput, match=cause):
        kt.verify(text, **options)


def test_known_tours():
    assert str(kt.verify("[[9,6,3,0],[4,1,10,7],[11,8,5,2]]")).startswith("An open tour")
    assert kt.verify("a1 c2 a3 b1 c3 a2 c1 b3 a1", board=".../.#./...").closed
    verdict = kt.verify("example:jaenisch")
    assert verdict.closed and verdict.semimagic and not verdict.magic
    assert set(verdict.row_sums + verdict.column_sums) == {260} and verdict.diagonal_sums == (328, 192)
    assert verdict.symmetry_sentences == ("a half turn maps moves 1-32 onto 33-64",)
    assert kt.verify("2 7 6/9 5 1/4 3 8", piece="king+knight").magic


def test_symmetries_of_tours():
    assert kt.verify("1 2 3/6 5 4/7 8 9", piece="wazir").symmetry_sentences == (
        "a half turn reverses the tour, taking step 1 to step 9",
    )
    ring = kt.verify("1 2 3/8 # 4/7 6 5", piece="wazir").symmetry_sentences
    assert len(ring) == 7 and "a quarter turn clockwise maps moves 1-2 onto 3-4" in ring


@given(boards().filter(lambda board: board.squares))
def test_named_symmetries_are_the_boards(board):
    named = map(board.permutation, board_symmetries(board).values())
    assert sorted(named) == sorted(board.symmetries[1:])


PIECES = [
    "1",
    "2",
    "0",
    "12",
    "-1",
    " ",
    " ",
    "\n",
    "\n",
    "a1",
    "Nb3",
    "zz9",
    "a",
    "b",
    "tour",
    "9" * 12,
    "\u0663",
]


@settings(max_examples=1200)
@given(
    st.one_of(
        st.text(),
        st.lists(st.sampled_from([*PIECES, *',;|\t#.-+:()[]{}"/', '{"tour":', "(0,0)"]), max_size=25).map(
            "".join
        ),
        st.tuples(
            st.sampled_from(list(FORMS.values())), st.integers(0, 80), st.sampled_from(["", *PIECES])
        ).map(lambda edit: edit[0][: edit[1]] + edit[2] + edit[0][edit[1] + 1 :]),
    ),
    st.sampled_from([None, "3x4"]),
)
def test_any_text_gives_a_verdict_or_a_clear_error(text, board):
    try:
        verdict = kt.verify([text], board=board)
    except kt.BadInput as error:
        assert str(error)
    else:
        assert str(verdict) and verdict.valid == (verdict.fault is None)


@settings(max_examples=300)
@given(st.data())
def test_what_is_written_is_read_back(data):
    wide = st.builds(Board, st.integers(1, 3), st.integers(1, 30))
    board = data.draw(st.one_of(boards(), wide).filter(lambda board: board.squares))
    tour = kt.Tour(board, data.draw(st.permutations(board.cells)))
    (route,) = parse_routes(str(tour), board if 1 in (board.rows, board.cols) else None)
    assert (route.cells, route.board.rows, route.board.holes) == (list(tour), board.rows, board.holes)
    for text in (" ".join(tour.names), json.dumps({"tour": tour.names})):
        assert [route.cells for route in parse_routes(text, board)] == [list(tour)]
