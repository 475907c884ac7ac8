"""Each command prints what its function returns, and the functions obey or refuse every option."""

import csv
import random
from pathlib import Path

import pandas as pd
import pytest
from PIL import Image

import knight_tours as kt
from knight_tours.single import counted, written

RING = "a1 c2 a3 b1 c3 a2 c1 b3"
RING_BOARD = ".../.#./..."


def as_json(value):
    return list(value) if isinstance(value, tuple) else value


def assert_same_tour(row, tour):
    assert row["tour"] == tour.names
    for name in ("closed", "kind", "passes", "backtracks"):
        assert row[name] == getattr(tour, name)


@pytest.mark.parametrize(
    "options", [{"kind": "closed", "seed": 3}, {"method": "warnsdorff"}, {"piece": "king", "start": "b2"}]
)
def test_find_prints_its_functions_tour(cli, options):
    (row,) = cli("find", 6, "--json", *(f"--{name}={value}" for name, value in options.items())).rows
    assert_same_tour(row, kt.find(6, **options))
    assert (row["rows"], row["cols"], row["piece"]) == (6, 6, options.get("piece", "knight"))


def test_a_failure_prints_its_functions_exception(cli):
    (row,) = cli("find", 41, "--method", "warnsdorff", "--tie-break", "order", "--json").rows
    with pytest.raises(kt.Unfinished) as caught:
        kt.find(41, method="warnsdorff", tie_break="order")
    failure = caught.value
    assert (row["passes"], row["length"]) == (failure.passes, failure.length) == (1, len(failure.path))


def test_all_prints_its_functions_completions(cli):
    Path("start.txt").write_text("c3")
    rows = cli("find", 5, "--complete", "start.txt", "--all", "--limit", 9, "--seed", 2, "--json").rows
    tours = list(kt.completions("c3", board=5, limit=9, seed=2))
    assert len(tours) == 9
    for row, tour in zip(rows, tours, strict=True):
        assert_same_tour(row, tour)


def test_trials_prints_its_functions_frame(cli):
    rows = cli(
        "find", 5, "--trials", 4, "--method", "warnsdorff,euler", "--tie-break", "random", "--json"
    ).rows
    frame = kt.trials(5, 4, method=["warnsdorff", "euler"], tie_break="random")
    plain = [{k: None if pd.isna(v) else v for k, v in row.items()} for row in frame.to_dict("records")]
    assert rows == plain and len(rows) == 50 and list(rows[0]) == list(frame)


@pytest.mark.parametrize("kind", [None, "open", "unclosable"])
def test_verify_prints_its_functions_verdict(cli, kind):
    (row,) = cli("verify", "example:jaenisch", "--json", *["--kind", kind] * bool(kind)).rows
    verdict = kt.verify("example:jaenisch", kind=kind)
    assert row.keys() >= {"valid", "fault", "closed", "symmetries", "row_sums", *verdict.features}
    for name, value in row.items():
        assert value == as_json(getattr(verdict, name) if hasattr(verdict, name) else verdict.features[name])


def test_info_prints_its_functions_facts(cli):
    (row,) = cli("info", 6, "--start", "a1", "--json").rows
    facts = kt.info(6, start="a1")
    known = [{**each, "tours": str(each["tours"])} for each in facts["known"]]
    assert known and row == {**facts, "known": known, "bound": str(facts["bound"])}


def test_draw_and_find_write_their_functions_pictures(cli):
    assert cli("find", 5, "--out", "command.svg").err == "Wrote command.svg.\n"
    tours = [kt.find(5, start="c3"), kt.find(5, out="function.svg")]
    Path("two.txt").write_text("\n".join(" ".join(tour.names) for tour in tours))
    cli("draw", "two.txt", "--tour", 2, "--out", "second.svg")
    kt.draw("two.txt", "nth.svg", nth=2)
    assert len({path.read_bytes() for path in Path().glob("*.svg")}) == 1 < len(list(Path().glob("*.svg")))
    assert kt.verify("two.txt", nth=1).tour == tours[0] != tours[1]


def test_a_csv_of_verdicts_has_the_columns_of_every_row(cli):
    good = kt.find(5).names
    Path("tours.txt").write_text(f"{' '.join(good[:-1])}\n{' '.join(good)}")
    bad, fine = csv.DictReader(cli("verify", "tours.txt", "--csv").out.splitlines())
    assert (bad["crossings"], int(fine["crossings"])) == ("", kt.verify(good).features["crossings"])


def test_a_tour_knows_the_kind_that_it_was_asked_as():
    assert [kt.find(6, kind=kind).kind for kind in ("open", "closed")] == ["open", "closed"]
    assert next(kt.completions("a1", board=RING_BOARD, kind="closed")).kind == "closed"
    cycle, path = (kt.verify(RING, board=RING_BOARD, kind=kind) for kind in (None, "open"))
    assert (cycle.tour.kind, path.tour.kind, cycle.closed, path.closed) == ("closed", "open", True, True)
    assert (cycle.features["turns"], path.features["turns"]) == (8, 6)
    assert "quarter-turn" in cycle.symmetries and path.symmetries == "none"
    assert (len(cycle.symmetry_sentences), len(path.symmetry_sentences)) == (7, 0)
    assert kt.verify(kt.find(5)).tour.kind == "open"


def test_an_open_tour_does_not_make_its_closing_move():
    assert kt.verify(RING, board=RING_BOARD, through="b3-a1")
    assert "does not make" in kt.verify(RING, board=RING_BOARD, through="b3-a1", kind="open").fault


def test_options_that_would_do_nothing_are_refused(tmp_path):
    with pytest.raises(TypeError, match="kind"):
        kt.info(5, kind="open")
    tour, edges = kt.find(5), [(1, 2), (2, 3)]
    for call in (
        lambda: kt.find(5, origin=0),
        lambda: kt.verify(tour, holes="."),
        lambda: kt.verify([1, 2, 3], board=edges, origin=1),
        lambda: kt.draw(tour, free="X"),
    ):
        with pytest.raises(kt.BadInput, match=r"cannot go with|goes with"):
            call()
    (mask := tmp_path / "ring.txt").write_text("XXX\nX-X\nXXX")
    assert kt.verify(RING, board=mask, free="X")
    assert kt.find(mask, free="X", complete="a1 c2").names == RING.split()


def test_only_the_tour_that_is_drawn_is_built(monkeypatch):
    built = []
    (route,) = written.parse_routes(RING)
    routes = written.Mapped(lambda number: built.append(number) or route, range(100_000))
    monkeypatch.setattr(written, "parse_routes", lambda *args, **options: routes)
    assert "<svg" in kt.draw(RING, nth=5).svg and built == [4]


@pytest.mark.parametrize("text", ["1 2 3 4 and back", "1 2 x 4"])
def test_no_verdict_on_nodes_that_were_not_understood(text):
    with pytest.raises(kt.BadInput, match="node"):
        kt.verify(text, board=[(1, 2), (2, 3), (3, 4), (4, 1)])


def test_a_nodes_name_is_quoted_unless_it_is_plain():
    edges = [("New York", "a_1.5"), ("a_1.5", "Orléans"), ("Orléans", "x-y")]
    tour = kt.find(edges, start="New York")
    assert str(tour) == '"New York" a_1.5 Orléans "x-y"'
    assert kt.verify(str(tour), board=edges).tour == tour


def test_rates_on_a_box_have_a_panel_for_each_method(tmp_path):
    for name, ties in (("one", "roth"), ("two", "roth,pohl")):
        kt.trials("2x3x4", 1, tie_break=ties, out=tmp_path / f"{name}.png")
    with Image.open(tmp_path / "one.png") as one, Image.open(tmp_path / "two.png") as two:
        assert two.width > 1.8 * one.width


def petersen(n):
    """GP(n, 2), shuffled. It has no closed tour if n is 5 modulo 6, and only three if it is 3."""
    edges = [edge for i in range(n) for edge in ((i, (i + 1) % n), (i, n + i), (n + i, n + (i + 2) % n))]
    names = random.Random(1).sample(range(2 * n), 2 * n)
    return sorted((names[a], names[b]) for a, b in edges)


def test_a_count_proves_what_the_searches_cannot():
    with pytest.raises(kt.NoTour, match="an exact count gives 0"):
        kt.find(petersen(155), kind="closed")
    facts = kt.info(petersen(155), time_limit=60)
    assert (facts["closed"], facts["closed_reason"], facts["open"]) == (False, "an exact count gives 0", True)


@pytest.mark.parametrize(
    "options",
    [
        {"kind": "closed"},
        {"kind": "closed", "start": "c3", "end": "a2"},
        {"kind": "unclosable", "end": "b2"},
        {"kind": "closed", "symmetry": "half-turn"},
        {"through": "c3-e4", "avoid": "a2-b4"},
    ],
)
def test_the_sampler_gives_a_tour_where_the_searches_are_slow(monkeypatch, options):
    monkeypatch.setattr(counted, "_STEPS_A_SECOND", 0)
    monkeypatch.setattr(counted, "_STEPS_A_SQUARE", 0)
    tour = kt.find(6, **options)
    ends = {name: options.pop(name, None) for name in ("start", "end")}
    assert ends["start"] in (None, tour.names[0]) and ends["end"] in (None, tour.names[-1])
    assert kt.verify(tour, **options) and "count all the tours" in tour.stages[-2].caption
    assert tour.stages[-1].path == list(tour)


def test_the_search_goes_on_where_no_count_is_in_reach(monkeypatch):
    usual = kt.find(30, piece="giraffe")
    monkeypatch.setattr(counted, "_STEPS_A_SECOND", 0)
    monkeypatch.setattr(counted, "_STEPS_A_SQUARE", 0)
    assert kt.find(30, piece="giraffe") == usual
