"""`find --where`, `--fewest` and `--most`."""

import shlex

import pytest

import knight_tours as kt
from knight_tours.single import best

QUESTIONS = [
    {"kind": "closed"},
    {"kind": "closed", "start": "c3", "end": "a2"},
    {"kind": "closed", "through": "c3-d5", "avoid": "b2-c4", "where": "angle_90 != 9"},
    {"kind": "closed", "symmetry": "half-turn"},
    {"kind": "open", "start": "a1", "end": "b1"},
    {"kind": "unclosable", "end": "c3"},
]


@pytest.mark.parametrize("asked", QUESTIONS, ids=str)
@pytest.mark.parametrize(("aim", "feature"), [("fewest", "crossings"), ("most", "slope_27")])
def test_a_search_that_ends_proves_the_best(asked, aim, feature):
    values = kt.census("6x6", by=feature, **asked)[feature]
    tour = kt.find("6x6", **asked, **{aim: feature}, seconds=600)
    assert tour.best == (feature, values.min() if aim == "fewest" else values.max()) and tour.optimal
    assert kt.features(tour)[feature].item() == tour.best[1]


@pytest.mark.parametrize("asked", [each for each in QUESTIONS if "symmetry" not in each], ids=str)
def test_annealing_alone_meets_a_rare_demand(asked, monkeypatch):
    monkeypatch.setattr(best, "_WORTH_TRYING", 0)
    most = kt.census("6x6", by="crossings", **asked)["crossings"].max()
    tour = kt.find("6x6", **asked | {"where": [asked.get("where", "turns > 0"), f"crossings == {most}"]})
    assert kt.features(tour)["crossings"].item() == most and tour.optimal is None


def test_without_a_proof_a_tour_is_not_called_optimal(cli):
    (row,) = cli("find", "8x8", "--kind", "closed", "--most", "crossings", "--seconds", 0.5, "--json").rows
    assert row["optimal"] is False and row["crossings"] == kt.verify(row["tour"]).features["crossings"]
    assert "angle_180: 0. No tour does better" in cli("find", "8x8", "--fewest", "angle_180").err


@pytest.mark.parametrize(
    ("line", "status", "cause"),
    [
        ("5x5 --where 'crossings < 5'", 1, "where crossings < 5 exists"),
        ("5x5 --kind closed --most turns", 1, "Schwenk"),
        ("8x8 --where 'crossings < 5' --time-limit 0.1", 3, "time limit"),
        ("8x8 --most bends", 2, "The choices are"),
        ("8x8 --most turns --fewest turns", 2, "for one aim"),
        ("8x8 --most turns --method euler", 2, "search of their own"),
        ("8x8 --seconds 3", 2, "is for --fewest and --most"),
    ],
)
def test_failures(cli, line, status, cause):
    ran = cli("find", *shlex.split(line))
    assert ran.status == status and cause in ran.err
