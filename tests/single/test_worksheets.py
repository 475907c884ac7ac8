"""Worksheets, and the options of pictures."""

from pathlib import Path

import pytest
from PIL import Image, ImageSequence

import knight_tours as kt


def given(grid):
    cells = (
        ((r, c), mark) for r, line in enumerate(grid.splitlines()) for c, mark in enumerate(line.split())
    )
    return {int(mark) - 1: cell for cell, mark in cells if mark.isdigit()}


@pytest.mark.parametrize("wanted", [0, 2, 5, 12])
@pytest.mark.parametrize(
    ("board", "piece"), [("5x5", "knight"), ("3x4", "wazir"), ("#..../...../...../....#", "knight")]
)
def test_a_puzzle_has_one_solution_and_no_number_to_spare(board, piece, wanted):
    every = list(kt.tours(board, piece=piece))

    def solutions(clues):
        return [tour for tour in every if all(tour[step] == cell for step, cell in clues.items())]

    for seed, tour in enumerate(every[:: len(every) // 3]):
        clues = given(str(kt.draw(tour, puzzle=wanted, seed=seed)))
        assert solutions(clues) == [tour] and len(clues) >= wanted
        for spare in clues if len(clues) > wanted else ():
            assert len(solutions({step: cell for step, cell in clues.items() if step != spare})) > 1


def test_the_command_prints_the_puzzle_that_it_draws(cli):
    words = ("draw", "example:jaenisch", "--puzzle", 30)
    ran = cli(*words, "--out", "a.pdf")
    assert (
        len(given(ran.out)) == 30
        and ran.out == cli(*words, "--out", "b.pdf").out != cli(*words, "--seed", 1).out
    )
    assert (
        Path("a.pdf").read_bytes() == Path("b.pdf").read_bytes() and Path("a.pdf").read_bytes()[:4] == b"%PDF"
    )
    assert list(kt.completions(ran.out)) == [kt.verify("example:jaenisch").tour]


@pytest.mark.parametrize(
    ("words", "status", "cause"),
    [
        ("draw example:euler-60 --puzzle 9 --out x.pdf", 1, "made from a whole tour"),
        ("draw example:jaenisch --puzzle 65 --out x.pdf", 2, "from 0 to 64"),
        ("draw example:jaenisch --puzzle 9 --out x.gif", 2, ".svg, .png or .pdf"),
        ("draw example:jaenisch --puzzle 9 --arrows --out x.pdf", 2, "shows no moves"),
        ("draw example:jaenisch --seed 9 --out x.pdf", 2, "goes only with that"),
        ("draw example:jaenisch --speed 2 --out x.png", 2, "must end in .gif"),
        ("find 5x5 --speed 0 --out x.gif", 2, "above 0"),
        ("find 5x5 --numbers", 2, "name one with --out"),
        ("find 5x5 --numbers --explain --out x.gif", 2, "cannot go with --explain"),
    ],
)
def test_bad_requests_write_nothing(cli, words, status, cause):
    ran = cli(*words.split())
    assert (ran.status, ran.out) == (status, "") and cause in ran.err and not list(Path().iterdir())


def test_find_numbers_its_picture_as_draw_does(cli):
    Path("tour.txt").write_text(cli("find", "5x5", "--numbers", "--arrows", "--out", "found.svg").out)
    cli("draw", "tour.txt", "--numbers", "--arrows", "--out", "drawn.svg")
    cli("draw", "tour.txt", "--out", "plain.svg")
    assert Path("found.svg").read_bytes() == Path("drawn.svg").read_bytes() != Path("plain.svg").read_bytes()


@pytest.mark.parametrize("more", [(), ("--explain", "--method", "warnsdorff")])
def test_a_gif_plays_at_the_speed_asked_for(cli, more):
    def milliseconds(*speed):
        cli("find", "3x4", "--out", "walk.gif", *more, *speed)
        with Image.open("walk.gif") as gif:
            return sum(frame.info["duration"] for frame in ImageSequence.Iterator(gif))

    assert milliseconds("--speed", 0.5) == 2 * milliseconds()


def test_a_table_of_trials_is_drawn_as_its_command_draws_it(tmp_path):
    from knight_tours.pictures.heatmap import save_heatmap

    table = kt.trials("3x4", 3, method="warnsdorff,euler", out=tmp_path / "own.png")
    save_heatmap(figure := kt.heatmap(table), tmp_path / "later.png")
    assert [axes.get_title() for axes in figure.axes[:2]] == ["warnsdorff, ties: roth", "euler"]
    assert (tmp_path / "own.png").read_bytes() == (tmp_path / "later.png").read_bytes()
