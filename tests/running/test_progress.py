"""The meter: its time left, its bar on a terminal, and its lines elsewhere."""

import os
import queue
import re
import subprocess
import sys
import threading
from collections import defaultdict
from contextlib import suppress
from types import SimpleNamespace

import pytest

import knight_tours as kt
from knight_tours.running import progress
from knight_tours.running.progress import Meter
from knight_tours.running.runner import replay
from knight_tours.settings import Settings
from knight_tours.store.shards import read_shards, shard_folders


def test_time_left_is_calibrated_by_earlier_runs():
    meter = Meter("", 1000, show=False, workers=2, done=500, cpu_seconds=5000)
    assert meter.seconds_left() == pytest.approx(2500, rel=0.02)


@pytest.mark.parametrize(
    ("own_seconds", "finished_seconds", "cores"),
    [
        pytest.param(1200, 600, 2, id="one thread is still in a long shard"),
        pytest.param(600, 300, 1, id="the same on a busy machine"),
        pytest.param(5, 1200, 2, id="the workers are other processes"),
    ],
)
def test_time_left_goes_by_the_cores_really_used(monkeypatch, own_seconds, finished_seconds, cores):
    clock = SimpleNamespace(monotonic=lambda: 0, process_time=lambda: 0)
    monkeypatch.setattr(progress, "time", clock)
    meter = Meter("", 10_000, show=False, workers=2, done=1000, cpu_seconds=1000)
    clock.monotonic, clock.process_time = lambda: 600, lambda: own_seconds
    meter.advance(finished_seconds, finished_seconds)
    assert meter.seconds_left() == pytest.approx((9000 - finished_seconds) / cores)


def test_work_that_is_overdue_promises_no_time(monkeypatch):
    clock = SimpleNamespace(monotonic=lambda: 0, process_time=lambda: 0)
    monkeypatch.setattr(progress, "time", clock)
    meter, said = Meter("", 20, show=False), []
    for now in (0, 22, 60):
        clock.monotonic = lambda now=now: now
        said.append(str(meter))
    assert said == ["about 20 s left", "about 1.0 s left", "slower than expected"]
    meter.advance(10, 60)
    assert str(meter) == "about 60 s left"


def test_a_recount_expects_to_take_as_long_as_the_stored_shards_took(monkeypatch, tmp_path):
    kt.count("6x6", kind="closed", engine="frontier", results=tmp_path, recount=True)
    (stored,) = read_shards(shard_folders(tmp_path))
    shard, record = next(iter(stored.records.items()))
    stored.records[shard] = record._replace(cpu_seconds=3600.0)
    expected = []
    monkeypatch.setattr(Meter, "__enter__", lambda meter: expected.append(meter.cpu_seconds_left()))
    assert replay([stored], Settings(), vouch=False).differences(stored, [shard]) == []
    assert expected[0] == pytest.approx(3600)


def test_lines_come_while_no_shard_ends_and_stop_with_the_meter(monkeypatch):
    written, threads = queue.Queue(), set(threading.enumerate())
    monkeypatch.setattr(progress, "_FIRST_LINE_SECONDS", 0.001)
    log = SimpleNamespace(write=written.put, flush=lambda: None, isatty=lambda: False)
    monkeypatch.setattr(sys, "stderr", log)
    with Meter("closed 6x6", 400, done=100):
        lines = "".join(written.get(timeout=60) for _ in range(4)).splitlines()
    assert [line.split(", ")[0] for line in lines] == ["closed 6x6: 25.0% done"] * 2
    assert set(threading.enumerate()) <= threads


def on_a_terminal(program):
    """What the program writes to a terminal of 60 columns, and the lines that stay on it."""
    pty = pytest.importorskip("pty")
    imports = (
        "import sys, time; from knight_tours.cli.output import message; "
        "from knight_tours.running import progress; from knight_tours.running.progress import Meter, busy\n"
    )
    ours, theirs = pty.openpty()
    variables = os.environ | {"TERM": "xterm", "COLUMNS": "60"}
    with subprocess.Popen([sys.executable, "-c", imports + program], stderr=theirs, env=variables) as process:
        os.close(theirs)
        written = b""
        with suppress(OSError), open(ours, "rb", buffering=0) as terminal:
            while more := terminal.read(4096):
                written += more
    assert process.returncode == 0, written
    lines, row = defaultdict(str), 0
    for piece in re.split(r"(\x1b\[[0-9;?]*[A-Za-z]|\r|\n)", written.decode()):
        row += {"\n": 1, "\x1b[1A": -1}.get(piece, 0)
        lines[row] = "" if piece == "\x1b[2K" else lines[row] + piece * piece.isprintable()
    return written.decode(), "\n".join(lines[row] for row in sorted(lines)).rstrip().splitlines()


def test_quick_work_shows_nothing_and_does_not_import_rich():
    program = """
progress._QUIET_SECONDS = 600
with busy("planning", show=True), Meter("6x6", 1000): pass
assert "rich" not in sys.modules
"""
    assert on_a_terminal(program) == ("", [])


def test_only_the_messages_stay_on_a_terminal_and_they_stay_whole():
    command = "  knight-tours count [red]" + " --through a1-c2" * 5
    program = f"""
progress._QUIET_SECONDS = 0
def showing(bars):
    while sys.stderr is sys.__stderr__ or len(progress._screen[0].tasks) != bars:
        time.sleep(0.01)
message("before")
with Meter("[b]6x6", 400, done=100):
    showing(1)
    with busy("planning", show=True):
        showing(2)
        progress._screen[0].refresh()
        message({command!r})
    message("between")
with busy("fitting", show=True):
    showing(1)
message("after")
"""
    written, lines = on_a_terminal(program)
    assert all(text in written for text in ("[b]6x6", "25%", "planning", "fitting"))
    assert lines == ["before", command, "between", "after"]
