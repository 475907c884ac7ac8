"""pandas, polars and DuckDB read the files rightly with no help, and `kt.save` writes files that they can."""

import csv
from pathlib import Path

import duckdb
import pandas
import polars
import pytest

import knight_tours as kt
from counting_fixtures import made_up
from knight_tours.store.counts import Counts

RECORDS = Path(__file__).parents[2] / "results" / "records"
COUNTS = [9862, 0, 2**53 + 1, 2**63 + 1, 2**64 + 1, 10**38 - 1, 10**38, 10**5000 + 1]


@pytest.fixture
def results(tmp_path):
    Counts(tmp_path).add([made_up((9, 9 + n), tours, piece="zebra") for n, tours in enumerate(COUNTS)])
    return tmp_path


def test_pandas_sorts_compares_and_adds_counts(results):
    tours = pandas.read_parquet(results / "counts")["tours"]
    assert list(tours.sort_values()) == [*sorted(COUNTS[:6]), None, None]
    assert tours.max() == 10**38 - 1 and (tours > 2**53).sum() == 4
    assert tours[tours < 10**20].sum() == sum(COUNTS[:5])


def test_polars_and_duckdb_do_too(results):
    pattern, small = str(results / "counts" / "*.parquet"), sum(COUNTS[:5])
    frame = polars.read_parquet(pattern)
    assert frame["tours"].drop_nulls().sort().to_list() == sorted(COUNTS[:6])
    assert frame.filter(polars.col("tours_float") < 1e20)["tours"].sum() == small
    query = (
        f"select max(tours), sum(tours) filter (tours_float < 1e20), max(length(tours_text)) from '{pattern}'"
    )
    assert duckdb.sql(query).fetchall() == [(10**38 - 1, small, 5001)]


def test_the_records_in_plain_pandas():
    plain, exact = pandas.read_parquet(RECORDS / "counts"), kt.load(RECORDS, runs=True)
    short = sorted(tours for tours in exact["tours"] if tours < 10**38)
    assert list(plain["tours"].dropna().sort_values()) == short
    assert (plain["tours"] > 9862).sum() == sum(tours > 9862 for tours in short)
    spent = kt.shards(RECORDS).groupby("plan")["cpu_seconds"].sum()
    # Different questions on 1x1 have the same, empty plan.
    stored = plain.query("squares > 1").groupby("plan")["cpu_seconds"].sum()
    both = spent.index.intersection(stored.index)
    assert len(both) > 20 and list(stored[both]) == pytest.approx(list(spent[both]), rel=0.01)


def test_save_keeps_every_digit_in_parquet(results, tmp_path):
    kt.save(kt.load(results).set_index("label")[["tours", "cpu_seconds"]], tmp_path / "out.parquet")
    saved = pandas.read_parquet(tmp_path / "out.parquet")
    assert list(saved) == ["label", "tours", "cpu_seconds", "tours_text"]
    assert list(saved["tours"]) == [*COUNTS[:6], None, None]
    assert list(saved["tours_text"]) == list(kt.load(results)["tours_text"])


def test_save_keeps_every_digit_and_every_name_in_csv(results, tmp_path):
    counts = kt.load(results).assign(board="=1+1")
    kt.save(counts, tmp_path / "out.CSV")
    with open(tmp_path / "out.CSV") as file:
        rows = list(csv.DictReader(file))
    assert [row["tours"].lstrip("'") for row in rows] == list(counts["tours_text"])
    assert [row["tours"][0] == "'" for row in rows] == [tours >= 10**15 for tours in COUNTS]
    assert (rows[0]["board"], rows[0]["rows"], rows[0]["layers"]) == ("'=1+1", "9", "")


@pytest.mark.parametrize("ending", ["parquet", "csv"])
def test_save_takes_every_frame_of_the_library(tmp_path, ending):
    frames = [
        kt.counts(["3x58..60", "5x6"], kind="closed", results=tmp_path),
        kt.shards(tmp_path),
        kt.known(),
        kt.squares([(1, "b"), ("b", (3, 4))], moves=True),
        kt.squares("3x60", kind="closed").pivot(index="row", columns="col", values="tours"),
        kt.features(kt.tours("3x4")),
        kt.trials("3x4", 1),
        kt.load(tmp_path).iloc[:0],
    ]
    for frame in frames:
        before = frame.copy()
        kt.save(frame, path := tmp_path / f"out.{ending}")
        saved = getattr(pandas, f"read_{ending}")(path)
        assert len(saved) == len(frame) and set(map(str, frame)) <= set(saved) and frame.equals(before)


def test_save_refuses_what_it_cannot_write(tmp_path):
    with pytest.raises(kt.BadInput, match=r"\.parquet or \.csv"):
        kt.save(kt.known(), tmp_path / "out.xlsx")
    with pytest.raises(kt.BadInput, match="takes a DataFrame"):
        kt.save({"tours": 1}, tmp_path / "out.csv")
    assert not list(tmp_path.iterdir())
