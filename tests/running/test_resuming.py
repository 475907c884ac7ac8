"""Counts, recounts, tables and samples carry on where they stopped, alone, in parts and beside each other."""

import os
import signal
import subprocess
import sys
from contextlib import closing, contextmanager
from itertools import islice
from pathlib import Path

import pytest

import knight_tours as kt
from counting_fixtures import UNPUBLISHED, stored_shards, wait_until
from knight_tours import disk
from knight_tours.formats.questions import make_question
from knight_tours.running import plans
from knight_tours.running.runner import Run
from knight_tours.settings import Settings
from knight_tours.store import shards as store
from tour_engine.frontier.backward.sampler import Draws, Sampler

RESULTS = Path("results")


@contextmanager
def interrupted(monkeypatch, after, purpose="count"):
    steps = Run.steps

    def some(run):
        with closing(steps(run)) as records:
            yield from islice(records, after if run.plan.purpose == purpose else None)
        if run.plan.purpose == purpose:
            raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(Run, "steps", some)
        yield


def test_an_interrupted_recount_resumes_from_its_own_shards_only(cli, fake, monkeypatch):
    cli("count", *UNPUBLISHED)
    with interrupted(monkeypatch, 4):
        assert cli("count", *UNPUBLISHED, "--recount", "--jobs", 1).status == 130
    for counted in (2, 6):
        fake.counted.clear()
        assert (
            cli("count", *UNPUBLISHED, "--recount", "--jobs", 1).status == 0 and len(fake.counted) == counted
        )


@pytest.mark.parametrize("engine", ["prefix", "frontier"])
def test_parts_of_a_real_count_merge(cli, engine):
    for part in (1, 2, 3):
        words = ("6x6", "--kind", "closed", "--engine", engine, "--part", f"{part}/3", "--results", part)
        assert cli("count", *words).out == ""
    assert cli("merge", 1, 3).status == 3
    assert [row["tours"] for row in cli("merge", 2, "--json").rows] == ["9862"]


def test_parts_of_a_table_merge_or_resume(cli):
    whole = cli("squares", "5x6", "--results", "whole").out
    for part in (1, 2):
        assert cli("squares", "5x6", "--part", f"{part}/2", "--results", part)[:2] == (0, "")
    ran = cli("merge", 1)
    assert ran.status == 3 and "part 2/2" in ran.err
    assert cli("merge", 2).status == 0
    for folder, word in ((RESULTS, "reused"), (1, "resuming")):
        ran = cli("squares", "5x6", "--results", folder)
        assert ran.out == whole and word in ran.err


def test_a_sample_resumes_to_the_same_tours(cli, monkeypatch):
    words = ("sample", "5x5", "-n", 7, "--seed", 3)
    tours = cli(*words).out
    assert not RESULTS.exists()
    with interrupted(monkeypatch, None, "draws"):
        assert cli(*words, "--results", RESULTS).status == 130
    monkeypatch.setattr(Sampler, "run", None)
    monkeypatch.setattr(Draws, "run", None)
    assert cli(*words, "--results", RESULTS).out == tours
    assert [each.recipe.purpose for each in store.read_shards(store.shard_folders(RESULTS))] == ["weights"]


def test_gathering_loses_nothing_that_a_live_run_saves_meanwhile(tmp_path, fake, monkeypatch):
    settings = Settings(results=tmp_path)
    recipe = plans.recipe_of(make_question("5x6"), fake, settings)
    live, other = (Run(fake, recipe, settings).log for _ in "ab")
    records = [store.Record((n,), (n,), 1, 1.0, 1.0, 0) for n in range(3)]
    live.add(records[0])
    write = other._write

    def overtaken(*arguments):
        live.add(records[1])
        return write(*arguments)

    monkeypatch.setattr(other, "_write", overtaken)
    other.gather({record.shard: record for record in (records[0], records[2])})
    assert sorted(stored_shards(tmp_path).values()) == records


def test_the_folder_is_flushed_after_a_rename(tmp_path, monkeypatch):
    flushed = []
    monkeypatch.setattr(os, "fsync", lambda descriptor: flushed.append(os.fstat(descriptor).st_ino))
    disk.write_file(tmp_path / "new" / "file", b"data")
    assert flushed == [path.stat().st_ino for path in (tmp_path, tmp_path / "new/file", tmp_path / "new")]


@pytest.mark.skipif(os.name == "nt", reason="Windows ends a process without a signal")
def test_termination_leaves_no_hidden_file(tmp_path):
    words = [sys.executable, "-m", "knight_tours", "list", "6x7", "--limit", "50000000", "--out", "t.parquet"]
    with subprocess.Popen(words, cwd=tmp_path, stderr=subprocess.PIPE, text=True) as process:
        try:
            wait_until(lambda: any(path.stat().st_size for path in tmp_path.iterdir()))
            process.terminate()
            assert process.communicate(timeout=60)[1].endswith("Interrupted.\n")
        finally:
            process.kill()
    assert process.returncode == 128 + signal.SIGTERM and not list(tmp_path.iterdir())


def test_an_interrupted_import_is_no_traceback():
    program = """
import signal, sys
signal.signal(signal.SIGINT, signal.default_int_handler)
class Late:
    def find_spec(self, name, *_):
        if name == "argparse":
            try:
                signal.raise_signal(signal.SIGINT)
            except KeyboardInterrupt:
                raise ImportError("as an extension module would") from None
sys.meta_path.insert(0, Late())
from knight_tours.cli import main
sys.exit(main(["count", "5"]))
"""
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (130, "Interrupted.\n")


def test_too_little_memory_is_said_once(cli):
    ran = cli("count", "6x1..60", "7x7", "--kind", "closed", "--memory", "100M")
    assert ran.status == 3 and ran.err.count("too little") == 1


@pytest.mark.parametrize(("n", "memory", "cause"), [(10**15, "8G", "disk"), (500_000, "200M", "too little")])
def test_an_impossible_sample_is_refused_before_any_shard(cli, monkeypatch, n, memory, cause):
    monkeypatch.setattr(Sampler, "run", None)
    ran = cli("sample", "6x6", "-n", n, "--memory", memory, "--out", "s.parquet")
    assert ran.status == 3 and cause in ran.err and not list(Path().iterdir())


def test_a_shard_of_many_megabytes_is_stored(tmp_path, fake):
    settings = Settings(results=tmp_path)
    log = Run(fake, plans.recipe_of(make_question("5x6"), fake, settings), settings).log
    record = store.Record((0,), tuple(-(7**n) for n in range(3000)), 2**63 - 1, 1.0, 1.0, 0)
    log.add(record)
    assert stored_shards(tmp_path) == {(0,): record}
    assert kt.load(tmp_path).empty
