"""The features of tours, against the naive twin, and beside listed and sampled tours."""

import json
from itertools import combinations, product

import pandas as pd
import pytest

import knight_tours as kt
import naive
from knight_tours.cli import main

KNIGHT_COLUMNS = [
    *("closed", "crossings", "turns"),
    *(f"angle_{angle}" for angle in (37, 53, 90, 127, 143, 180)),
    *(f"slope_{slope}" for slope in (27, 63, 117, 153)),
    "symmetries",
]


def counted(row, prefix):
    return {int(name[len(prefix) :]): n for name, n in row.items() if name.startswith(prefix) and n}


@pytest.mark.parametrize(
    ("board", "options"),
    [
        ("6x6", {"kind": "closed"}),
        ("5x5", {}),
        ("..#../#...#/...../.#.../#..##", {}),
        ("3x4", {"piece": "king+0,2+2,2"}),
        ("2x3x4", {}),
        ("2x2x3", {"piece": "king", "kind": "closed"}),
        ("1x1", {}),
        ("1x2", {"piece": "wazir"}),
    ],
)
def test_features_agree_with_the_naive_twin(board, options):
    tours = list(kt.tours(board, limit=200, jobs=1, **options))[::40]
    assert tours
    for closed in (None, False):
        for tour, row in zip(tours, kt.features(tours, closed=closed).to_dict("records"), strict=True):
            assert row["closed"] == (options.get("kind") == "closed" and closed is None)
            crossings, angles, slopes = naive.features(tour, row["closed"])
            assert (row["crossings"], row["turns"]) == (crossings, angles.total() - angles[180])
            assert counted(row, "angle_") == angles
            assert counted(row, "slope_") == (slopes if len(tour[0]) == 2 else {})


@pytest.mark.parametrize("wrap", ["columns", "both", "mobius", "klein"])
def test_wrapped_tours_are_measured_on_the_unrolled_plane(wrap):
    (tour,) = kt.tours("5x5", wrap=wrap, kind="closed", limit=1, jobs=1)

    def copy(cell, i, j):
        upside_down = j % 2 and wrap in ("mobius", "klein")
        return (4 - cell[0] if upside_down else cell[0]) + 5 * i, cell[1] + 5 * j

    copies = list(product([-1, 0, 1] if wrap in ("both", "klein") else [0], [-1, 0, 1]))
    path = [tour[0]]
    for cell in (*tour[1:], tour[0], tour[1]):
        near = (copy(cell, i, j) for i in range(-12, 13) for j in range(-12, 13))
        path.append(next(p for p in near if abs((p[0] - path[-1][0]) * (p[1] - path[-1][1])) == 2))
    (row,) = kt.features(tour).to_dict("records")
    assert counted(row, "angle_") == naive.features(path, False)[1]

    def segments(a, b):
        ends = ((copy(a, i, j), copy(b, k, m)) for i, j in copies for k in range(-2, 3) for m in range(-2, 3))
        return [((*p, 0), (*q, 0)) for p, q in ends if abs((p[0] - q[0]) * (p[1] - q[1])) == 2]

    moves = [segments(a, b) for a, b in zip(tour, (*tour[1:], tour[0]), strict=True)]
    pairs = combinations(moves, 2)
    assert row["crossings"] == sum(naive.cross(one[len(one) // 2], s) for one, other in pairs for s in other)


def test_symmetries_are_named_as_the_option_names_them():
    names = kt.features(kt.tours("3x10", kind="closed", jobs=1)).symmetries.value_counts().to_dict()
    assert names == {"none": 8, "left-right": 4, "half-turn bergholtian": 4}
    turned = kt.features(kt.tours("6x6", kind="closed", symmetry="quarter-turn", jobs=1))
    assert list(turned.symmetries) == ["half-turn quarter-turn eulerian"] * 10


def test_an_open_tour_that_could_close_is_measured_as_asked():
    tours = list(kt.tours("3x10", start="a1", end="c2", jobs=1))
    assert len(tours) == 16 and all(tour.closed and tour.kind == "open" for tour in tours)
    for closed, moves in ((None, 29), (True, 30)):
        assert set(kt.features(tours, closed=closed).filter(like="slope").sum(axis=1)) == {moves}


def test_tours_of_different_boards_keep_their_order():
    tours = [next(kt.tours(board, jobs=1)) for board in ("3x4", "5x5", "3x4")]
    assert list(kt.features(tours).filter(like="slope").sum(axis=1)) == [11, 24, 11]
    assert kt.features([]).empty


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        (lambda: kt.features("a1 c2"), "takes tours"),
        (lambda: kt.features([], closed="no"), "true or false"),
        (lambda: kt.features(kt.tours([(0, 1)], jobs=1)), "need a board"),
        (lambda: kt.features(kt.tours("3x4", jobs=1), closed=True), "needs closed tours"),
    ],
)
def test_what_has_no_features(given, cause):
    with pytest.raises(kt.BadInput, match=cause):
        given()


def test_every_form_of_output_has_the_same_features(tmp_path, capsys):
    words = ["list", "3x10", "--kind", "closed", "--features", "--jobs", "1"]
    expected = kt.features(kt.tours("3x10", kind="closed", jobs=1)).to_dict("records")
    assert list(expected[0]) == KNIGHT_COLUMNS

    def printed(*more):
        assert main([*words, *more]) == 0
        (path := tmp_path / "out").write_text(capsys.readouterr().out)
        return path

    printed("--out", str(tmp_path / "tours.parquet"))
    for frame in (
        pd.read_parquet(tmp_path / "tours.parquet"),
        pd.read_csv(printed(), sep="\t"),
        pd.read_csv(printed("--csv")),
        pd.DataFrame(map(json.loads, printed("--json").read_text().splitlines())),
    ):
        assert frame[KNIGHT_COLUMNS].to_dict("records") == expected
