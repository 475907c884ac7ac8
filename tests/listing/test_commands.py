"""`list` and `sample` print and write what their functions return and write."""

from pathlib import Path

import pandas as pd
import pytest

import knight_tours as kt
from knight_tours.formats.questions import make_question
from knight_tours.store.tours import read_steps

JOBS = pytest.mark.parametrize(
    ("words", "function", "own"),
    [
        (["list", "--limit", 12], kt.tours, {"limit": 12}),
        (["sample", "-n", 12, "--seed", 5], kt.sample, {"n": 12, "seed": 5}),
    ],
)
QUESTIONS = pytest.mark.parametrize(
    "question", [{"kind": "closed"}, {"start": "a1", "end": "c2"}, {"kind": "unclosable", "avoid": "d1-e3"}]
)


def flags(question):
    return [word for name, value in question.items() for word in (f"--{name}", value)]


@JOBS
@QUESTIONS
def test_json_is_what_the_function_returns(cli, words, function, own, question):
    tours = list(function("3x10", **own, **question))
    assert [tour.kind for tour in tours] == [question.get("kind", "open")] * 12
    rows, command = [{"tour": tour.names} for tour in tours], [*words, "3x10", *flags(question), "--json"]
    assert cli(*command).rows == rows
    features = kt.features(tours).to_dict("records")
    assert cli(*command, "--features").rows == [a | b for a, b in zip(rows, features, strict=True)]


@JOBS
@pytest.mark.parametrize("features", [False, True])
def test_both_write_the_same_file(cli, words, function, own, features):
    ran = cli(*words, "3x10", "--kind", "closed", "--out", "a.parquet", *["--features"] * features)
    assert ran.status == 0 and "Wrote 12 tours to a.parquet." in ran.err
    assert function("3x10", kind="closed", **own, out="b.parquet", features=features) == 12
    assert Path("a.parquet").read_bytes() == Path("b.parquet").read_bytes()
    assert ("crossings" in pd.read_parquet("b.parquet")) == features
    question, names, rows = read_steps("b.parquet")
    assert question == make_question("3x10", kind="closed")
    tours = function("3x10", kind="closed", **own)
    assert [[names[index] for index in row] for row in rows] == [tour.names for tour in tours]
