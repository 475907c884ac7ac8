"""Random tours, puzzles and masks with holes, written in every form: each is read back or refused."""

from collections import Counter
from random import Random

import pytest

import knight_tours as kt
from knight_tours.formats.masks import parse_mask
from knight_tours.formats.tours import parse_routes
from tour_engine.model.board import Board

SEPARATORS = {"commas": ",", "semicolons": "; ", "tabs": "\t"}
BRACKETS = {"nested": "[]", "braces": "{}"}
FORMS = ["right", "left", "single spaces", *SEPARATORS, "boxed", "markdown", "latex", *BRACKETS]
TITLES = ["", "", "My board\n", "Tour 1 of 2\n\n", "Knight on 5x5, no. 10\nsaved on Monday\n", "# Example\n"]


def random_walk(random):
    """A knight's path that touches every line of its board. The squares that it leaves out are holes."""
    while True:
        whole = Board(random.randint(3, 7), random.randint(3, 8))
        path = [random.choice(whole.cells)]
        while onward := [cell for cell in whole.moves_from(path[-1]) if cell not in path]:
            path.append(min(onward, key=lambda cell: len(whole.moves_from(cell)) * random.random()))
        lines = len({row for row, _ in path}), len({col for _, col in path})
        if lines == (whole.rows, whole.cols) and 3 * len(path) >= 2 * whole.squares:
            return Board(whole.rows, whole.cols, frozenset(whole.cells) - set(path)), path


def written(random, marks, board, hole, forms=FORMS):
    """The board with `marks` on its squares, in a random form with random labels, title and size line."""
    table = [[marks.get((row, col), hole) for col in range(board.cols)] for row in range(board.rows)]
    form = random.choice([form for form in forms if hole or form not in ("single spaces", *BRACKETS)])
    if form in BRACKETS:
        brackets = BRACKETS[form][0] + "%s" + BRACKETS[form][1]
        body = brackets % random.choice([", ", ",\n "]).join(brackets % ", ".join(row) for row in table)
        return random.choice(TITLES) + body
    counts = ["abcdefgh", "12345678", "01234567"]
    head = random.choice([None, None, *(list(labels[: board.cols]) for labels in counts)])
    side = random.choice(
        [None, None, *(labels[: board.rows] for labels in counts), "87654321"[-board.rows :]]
    )
    if side:
        table = [[label, *row] for label, row in zip(side, table, strict=True)]
    if head:
        table.insert(random.choice([0, 0, len(table)]), [""] * bool(side) + head)
    width = max(len(cell) for row in table for cell in row)
    padded = [[cell.ljust(width) if form == "left" else cell.rjust(width) for cell in row] for row in table]
    lines = [" ".join(row).rstrip() for row in (table if form == "single spaces" else padded)]
    if form == "run":
        lines = ["".join(row).rstrip() for row in padded]
    elif form in SEPARATORS:
        lines = [SEPARATORS[form].join(row) for row in table]
    elif form == "latex":
        lines = [r"\begin{array}{cc}", *(" & ".join(row) + r" \\" for row in table), r"\end{array}"]
    elif form == "markdown":
        lines = [f"| {' | '.join(row)} |" for row in padded]
        lines.insert(1, "|---" * len(table[0]) + "|")
    elif form == "boxed":
        rule = "+" + ("-" * width + "+") * len(table[0])
        lines = [rule, *(f"|{'|'.join(row)}|\n{rule}" for row in padded)]
    sizes = [
        "",
        "",
        "",
        f"{board.rows} {board.cols}\n",
        f"{board.cols} {board.rows}\n",
        f"{board.rows}x{board.cols}\n",
    ]
    return (
        random.choice(TITLES) + random.choice(sizes) + "\n".join(lines) + random.choice(["", "\n\nThe end\n"])
    )


def outcomes(read, cases=250):
    """`read` asserts that what it could read is right. Most must be read, or the test would say nothing."""
    seen = Counter()
    for seed in range(cases):
        random = Random(seed)
        try:
            read(random, *random_walk(random))
            seen["read"] += 1
        except kt.BadInput as refusal:
            assert any(word in str(refusal) for word in ("line ", "column", "--holes", "--board")), seed
    return seen["read"] / cases


def test_tours():
    def read(random, board, path):
        hole, first = random.choice(["#", "", ".", "--", "**", "-1", "X", "0"]), random.randint(0, 1)
        steps = {cell: str(step) for step, cell in enumerate(path, first or hole == "0")}
        text = written(random, steps, board, hole)
        verdict = kt.verify(text, holes=hole if hole == "0" and len(board.holes) == 1 else None)  # or step 0
        if not verdict:
            assert verdict.hint, text
            verdict = kt.verify(text, holes=verdict.hint.split("'")[-2])
        assert verdict.tour == kt.Tour(board, path), text

    assert outcomes(read) > 0.9


def test_puzzles():
    def read(random, board, path):
        hole, blank = random.choice([("#", "."), ("#", "0"), (".", "_"), ("-1", "0"), ("", "."), ("X", "")])
        clues = {cell: step for step, cell in enumerate(path, 1) if step == 1 or random.random() < 0.4}
        forms = FORMS if blank else [*SEPARATORS, "boxed", "markdown"]
        text = written(random, {cell: str(clues.get(cell, blank)) for cell in path}, board, hole, forms)
        (route,) = parse_routes(text, holes=random.choice([None, hole or " "]), to_complete=True)
        assert (route.board, dict(zip(route.cells, route.steps, strict=True))) == (board, clues), text

    assert outcomes(read) > 0.55


def test_masks():
    def read(random, board, path):
        square, hole = random.choice([".#", "10", "01", "X.", "o-", ("0", "-1"), ("X", ""), ("1", "")])
        text = written(random, dict.fromkeys(path, square), board, hole, FORMS + ["run"] * (len(hole) < 2))
        assert parse_mask(text, free=None if square == "." else square) == board, text

    assert outcomes(read) > 0.8


TOUR = "10 7 4 1\n5 2 11 8\n12 9 6 3"


@pytest.mark.parametrize("between", ["\n\n", "\nSolution 2\n", "\n\n\nAnother one:\n\n"])
def test_grids_one_below_another_are_read_apart(between):
    other = str(kt.find(5))
    assert [len(route.cells) for route in parse_routes(TOUR + between + other)] == [12, 25]
    assert len(parse_routes(TOUR + between + TOUR.replace("12", "11"))) == 2
    with pytest.raises(kt.BadInput, match="2 tours"):
        kt.find(complete=f"1 . . .\n. . . .\n. . . .{between}. . . .\n. . . .\n. . 3 .")
    with pytest.raises(kt.BadInput, match="another mask"):
        parse_mask(f"XXX\nX.X{between}XXX\nXXX", free="X")


def test_a_stray_blank_line_does_not_part_a_grid():
    lines = str(kt.find(6)).split("\n")
    assert kt.verify("\n".join([*lines[:3], "", *lines[3:]])).squares == 36


def test_one_line_of_numbers_needs_the_board_and_its_meaning():
    names = kt.verify(TOUR).tour.names
    squares = [4 * row + col for row, col in kt.verify(TOUR).tour]
    for origin in (0, 1):
        assert kt.verify(str([n + origin for n in squares]), board="3x4", origin=origin).tour.names == names
    assert kt.verify(TOUR.replace("\n", " / ")).tour.names == names
    for text in (TOUR.replace("\n", " "), TOUR.replace(" ", "\n"), str(squares)):
        with pytest.raises(kt.BadInput, match="--board"):
            kt.verify(text)
        with pytest.raises(kt.BadInput, match="rows run together, or the squares in the order"):
            kt.verify(text, board="3x4")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("\n".join(f"{line}    {line}" for line in TOUR.split("\n")), "several grids"),
        (f"{TOUR}\n{TOUR}", "several grids"),
        ("1 4 7\n6 2\n3 8 5", "line 2 has 2 cells"),
    ],
)
def test_a_doubtful_grid_gets_no_verdict(text, cause):
    with pytest.raises(kt.BadInput, match=cause):
        kt.verify(text)


def test_only_the_user_can_say_that_a_mark_is_a_hole():
    ring = "3 6 1\n8 -1 4\n5 2 7"
    assert not kt.verify(ring) and "--holes='-1'" in str(kt.verify(ring))
    assert kt.verify(ring, holes="-1").closed and not kt.verify(ring, holes="-")
    with pytest.raises(kt.BadInput, match="two different marks"):
        kt.find(complete="3 0 1\n0 -1 0\n0 0 0")
    assert kt.find(complete="3 0 1\n0 -1 0\n0 0 0", holes="-1") == kt.verify(ring, holes="-1").tour


@pytest.mark.parametrize(
    ("text", "free", "rows", "cols", "holes"),
    [
        (" .\n...\n .", None, 3, 3, 4),
        ("2 4\n5 0 0 0\n0 0 0 6", "056", 2, 4, 0),
        ("[[True, False], [True, True]]", "True", 2, 2, 1),
        ("1.0,0.0\n1.0,1.0", "1", 2, 2, 1),
        ("1E+00,0.00E+00\n1,1", "1", 2, 2, 1),
        ("+++\n...\n...", ".", 3, 3, 3),
        ("0,2,1,0\n0,0,1,0", "0", 2, 4, 3),
        ("+++\n+..\n+..", ".", 3, 3, 5),
        ("  abc\n2 ..#\n1 ...", None, 2, 3, 1),
    ],
)
def test_masks_of_other_shapes(text, free, rows, cols, holes):
    board = parse_mask(text, free=free)
    assert (board.rows, board.cols, len(board.holes)) == (rows, cols, holes)
