"""The meter: its time left, and its lines where there is no terminal."""

import queue
import sys
import threading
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
    monkeypatch.setattr(Meter, "_draw", lambda meter: expected.append(meter.cpu_seconds_left()))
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
