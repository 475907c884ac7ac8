"""What the tests of the counting commands share."""

import json
import signal
import subprocess
import sys
import time
from dataclasses import replace
from datetime import UTC, datetime
from decimal import Decimal
from typing import NamedTuple

import pandas
import pytest

from fake_engine import FakePlan, engine_for
from knight_tours.cli import main
from knight_tours.formats.questions import make_question
from knight_tours.running import plans
from knight_tours.store.counts import make_row
from knight_tours.store.rows import Figures
from knight_tours.store.shards import read_shards, shard_folders

PROGRAM = [sys.executable, "-m", "knight_tours"]
UNPUBLISHED = ("5x6", "--piece", "camel", "--kind", "open")
"""A question with no published value, for the fake engine to answer as it likes."""


class Ran(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def rows(self):
        return [json.loads(line) for line in self.out.splitlines()]


@pytest.fixture
def cli(capsys, tmp_path, monkeypatch):
    """Runs a command in this process, in an empty folder."""
    monkeypatch.chdir(tmp_path)

    def run(*words):
        return Ran(main([str(word) for word in words]), *capsys.readouterr())

    return run


@pytest.fixture
def fake(monkeypatch):
    plan = FakePlan()
    monkeypatch.setattr(plans, "engine_module", engine_for(plan))
    return plan


def made_up(
    board, tours, *, plan="a", name=None, seconds=1.0, engine="frontier", route=None, work=1, **options
):
    """A stored row that nothing counted. Its tours are closed unless the options say otherwise."""
    question = make_question(board, **{"kind": "closed", **options})
    cost = {"cpu_seconds": seconds, "wall_seconds": seconds, "peak_bytes": 1 << 28, "work": work, "shards": 1}
    made = {"engine": engine, "plan": plan, "route": route, "version": "0", "machine": None}
    figures = Figures(**cost, **made, finished_at=datetime.now(UTC))
    return make_row(replace(question, name=name or question.name), tours, figures)


def edit_count(path, tours):
    """As a user might in pandas, in a file of any format."""
    frame = pandas.read_parquet(path)
    both = {"tours": Decimal(tours), "tours_text": str(tours)}
    frame.assign(**both if "tours_text" in frame else {"tours": str(tours)}).to_parquet(path)


def start(stack, words, **options):
    """A process that ends with the test, and hears Ctrl-C even if a shell put the tests in the background."""
    stack.callback(signal.signal, signal.SIGINT, signal.signal(signal.SIGINT, signal.default_int_handler))
    process = stack.enter_context(subprocess.Popen([str(word) for word in words], **options))
    stack.callback(process.kill)
    return process


def stored_shards(results):
    return {
        shard: record
        for each in read_shards(shard_folders(results))
        for shard, record in each.records.items()
    }


def wait_until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)
