"""`shards` and `forget`."""

import re
from pathlib import Path

import pytest

import knight_tours as kt
from counting_fixtures import UNPUBLISHED


def test_the_shards_of_the_prefix_engine_name_their_moves_and_workers(tmp_path):
    (row,) = kt.counts("6x7", kind="closed", engine="prefix", jobs=2, results=tmp_path).itertuples()
    shards = kt.shards(tmp_path)
    assert list(shards) == "label plan engine shard prefix value work cpu_seconds worker".split()  # noqa: SIM905
    assert (len(shards), shards["value"].sum(), shards["work"].sum()) == (row.shards, row.tours, row.work)
    assert shards["prefix"].is_unique and shards["prefix"].str.match(r"[a-g][1-6] [a-g][1-6]").all()
    assert 1 in set(shards["worker"]) <= {1, 2} and set(shards["label"]) == {"closed 6x7, undirected"}


def test_the_shards_of_the_frontier_engine_name_their_pins(cli):
    cli("count", "7x8", "--kind", "closed", "--part", "1/8")
    shards = kt.shards()
    assert len(shards) > 1
    for shard, prefix in zip(shards["shard"], shards["prefix"], strict=True):
        assert re.findall(r"[a-h][1-7]=([012])", prefix) == shard.split(".")[1:]


def test_forget_ends_a_conflict_and_keeps_the_boards_other_runs(cli, fake):
    cli("count", *UNPUBLISHED)
    cli("count", *UNPUBLISHED[:4], "closed")
    right, fake.base = fake.answer, 2
    ran = cli("count", *UNPUBLISHED, "--plan-seed", 1, "--json")
    plan = ran.rows[0]["plan"]
    assert ran.status == 1 and plan in ran.err and "knight-tours forget" in ran.err
    ran = cli("forget", plan, "--json")
    assert [row["tours"] for row in ran.rows] == [str(fake.answer)]
    assert list(kt.check()["tours"]) == [right] * 2
    assert cli("count", *UNPUBLISHED, "--json").rows[0]["reused"]
    aside = re.search(r"results/set-aside/\w+", ran.err)[0]
    assert cli("merge", aside).status == 1 and len(kt.load(runs=True)) == 3


def test_forget_takes_a_whole_strip_with_its_shards(cli):
    plan = kt.counts("3x10..14", kind="closed", results="results")["plan"][0]
    kt.counts("3x10..14", kind="closed", directed=True, results="results")
    with pytest.raises(
        kt.BadInput, match=r"2 runs have the plan .*\n +--question \w{8} +for closed 3x14"
    ) as error:
        kt.forget(plan)
    assert len(kt.load()) == 10
    key = re.search(r"(\w{8}) +for closed 3x14, undirected", str(error.value))[1]
    assert list(kt.forget(plan, question=key)["cols"]) == [10, 11, 12, 13, 14]
    assert set(kt.load()["directed"]) == {True} and set(kt.shards()["label"]) == {"closed 3x14, directed"}


def test_forget_takes_the_shards_of_an_unfinished_run(cli, fake):
    cli("count", *UNPUBLISHED, "--part", "1/2")
    assert cli("forget", fake.id).status == 0 and kt.shards().empty
    assert len(kt.shards(next(Path("results/set-aside").iterdir()))) == len(fake.counted) > 0
    ran = cli("forget", fake.id)
    assert ran.status == 2 and "no run in results has the plan" in ran.err
