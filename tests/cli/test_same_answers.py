"""A command's `--json` is what its function returns. Commands that have no `--json` give the same text."""

import math
import shutil
from datetime import datetime
from pathlib import Path

import pandas
import pytest

import knight_tours as kt
from knight_tours.cli.dispatch import COMMANDS

JOB = '[[count]]\nboards = ["5x6", "3x58..60"]\nkind = "closed"'
CLOSED = {"kind": "closed", "results": "results"}
TIMES = {"cpu_seconds", "wall_seconds", "sample_cpu_seconds", "cpu_seconds_error"}
MEMORY = {"peak_bytes", "peak_bytes_low", "peak_bytes_high"}


def first_plan():
    return kt.load()["plan"][0]


CASES = {
    "count 5x6 3x58..60 --kind closed": lambda: kt.counts(["5x6", "3x58..60"], **CLOSED),
    "run job.toml": lambda: kt.run("job.toml", results="results"),
    "run job.toml --dry-run --recount": lambda: kt.run("job.toml", dry_run=True, recount=True),
    "plan 5x6 --kind closed": lambda: [kt.plan("5x6", kind="closed")],
    "merge results --results other": lambda: kt.merge(["results"], results="other"),
    "forget PLAN": lambda: kt.forget(first_plan()),
    "census 3x4 --by start,turns": lambda: kt.census("3x4", by="start,turns"),
    "squares 3x4": lambda: kt.squares("3x4"),
    "squares 3x4x2 --moves": lambda: kt.squares("3x4x2", moves=True),
    "estimate 5x6 --seconds 1": lambda: [kt.estimate("5x6", seconds=1).fields()],
    "check": kt.check,
    "confirm 5x6 --kind closed --seconds 0.1": lambda: kt.confirm("5x6", seconds=0.1, **CLOSED).runs,
    "recurrence A070030": lambda: [kt.recurrence("A070030").fields()],
}
ELSEWHERE = {"list", "sample", "find", "verify", "info", "draw"}
"""The tests of `listing` and `single` compare these."""


@pytest.fixture(scope="module")
def counted(tmp_path_factory):
    results = tmp_path_factory.mktemp("counted")
    kt.counts(["5x6", "3x58..60"], kind="closed", results=results)
    kt.confirm("5x6", kind="closed", seconds=0.1, results=results)
    return results


def as_json(name, value):
    if isinstance(value, datetime):
        return value.isoformat()
    if not isinstance(value, list) and (pandas.isna(value) or value == math.inf):
        return None
    return str(value) if name in ("tours", "expected") else value


@pytest.mark.parametrize("line", CASES)
def test_json_is_what_the_function_returns(cli, counted, line):
    Path("job.toml").write_text(JOB)
    shutil.copytree(counted, "results")
    ran = cli(*line.replace("PLAN", first_plan()).split(), "--json")
    shutil.rmtree("results")
    shutil.copytree(counted, "results")
    given = CASES[line]()
    rows = given if isinstance(given, list) else given.to_dict("records")
    measured = TIMES | MEMORY if line.startswith(("plan", "estimate")) else set()
    assert ran.status == 0 and len(ran.rows) == len(rows) > 0
    for printed, row in zip(ran.rows, rows, strict=True):
        assert list(printed) == list(row)
        assert {name: value for name, value in printed.items() if name not in measured} == {
            name: as_json(name, value) for name, value in row.items() if name not in measured
        }


def test_a_bfile_and_a_report_are_the_same_text(cli):
    assert cli("bfile", "A175855", "--terms", 32).out == kt.bfile("A175855", terms=32)
    page = Path(cli("report").out.strip()).read_bytes()
    assert kt.report(out="other.html").read_bytes() == page


def test_no_command_is_left_out():
    assert {line.split()[0] for line in CASES} | {"bfile", "report"} | ELSEWHERE == set(COMMANDS)
