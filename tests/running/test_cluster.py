"""A Dask cluster on the loopback address, with workers that are sound, killed, different or bare."""

import os
import shutil
import socket
import subprocess
import sys
from contextlib import ExitStack
from math import inf
from pathlib import Path
from types import SimpleNamespace

import pytest
from distributed import Client, KilledWorker, LocalCluster
from hypothesis import given
from hypothesis import strategies as st

import knight_tours
import tour_engine
from counting_fixtures import PROGRAM, start, stored_shards, wait_until
from fake_engine import MIB, FakePlan
from knight_tours.running.cluster import Room, crew
from knight_tours.running.memory import LEAST_SHARE, OutOfMemory
from knight_tours.running.parcels import run_parcel
from knight_tours.running.team import Outcome
from knight_tours.running.workers import Workers, _dask_workers, run_shards

SLOW = ("count", "6x8", "--kind", "closed", "--engine", "prefix")
BARE = "import sys; sys.modules['knight_tours'] = sys.modules['tour_engine'] = None; "
FIXED = 340 * MIB
"""What a worker needs beside its shards."""


@pytest.fixture
def cluster(cli):
    """Gives the scheduler's address, a client, and a function that starts a worker."""
    with ExitStack() as stack:
        options = {"host": "127.0.0.1", "protocol": "tcp", "dashboard_address": "127.0.0.1:0"}
        local = LocalCluster(n_workers=0, scheduler_kwargs={"dashboard": False}, **options)
        address = stack.enter_context(local).scheduler_address
        client = stack.enter_context(Client(address, set_as_default=False))

        def worker(*more, first="", **variables):
            words = [sys.executable, "-c", f"{first}from distributed.cli.dask_worker import main; main()"]
            words += [address, "--host", "127.0.0.1", "--no-nanny", "--no-dashboard", "--nthreads", 1]
            words += ["--dashboard-address", "127.0.0.1:0", "--local-directory", os.getcwd(), *more]
            variables["PYTHONPATH"] = os.pathsep.join(sys.path)  # for the fake engine
            return start(stack, words, stderr=subprocess.DEVNULL, env=os.environ | variables)

        yield address, client, worker


def test_a_count_survives_a_killed_worker_and_samples_run_too(cli, cluster):
    address, client, worker = cluster
    workers = [worker(), worker()]
    client.wait_for_workers(2, timeout=120)
    with ExitStack() as stack:
        count = start(stack, [*PROGRAM, *SLOW, "--dask", address], stdout=subprocess.PIPE, text=True)
        wait_until(lambda: stored_shards(Path("results")) or count.poll() is not None)
        wait_until(lambda: all(client.processing().values()))
        workers[0].kill()
        assert "55488142" in count.communicate(timeout=120)[0] and count.returncode == 0
    assert knight_tours.sample("5x5", n=9, seed=1, dask=address) == knight_tours.sample("5x5", n=9, seed=1)


@pytest.mark.parametrize("fault", ["bare", "different"])
def test_a_worker_without_the_same_code_is_named(cli, cluster, fault):
    address, client, worker = cluster
    for package in (knight_tours, tour_engine):
        shutil.copytree(package.__path__[0], Path("other", package.__name__))
    with open("other/tour_engine/plans.py", "a") as source:
        source.write("# another version\n")
    worker(
        first=BARE if fault == "bare" else f"import sys; sys.path.insert(0, {os.path.abspath('other')!r}); "
    )
    client.wait_for_workers(1, timeout=120)
    ran = cli("count", "5x5", "--kind", "open", "--dask", address)
    assert ran.status == 2 and next(iter(client.nthreads())) in ran.err and not stored_shards(Path("results"))


def test_a_worker_keeps_below_its_own_pause_threshold(cli, cluster, monkeypatch):
    monkeypatch.setattr("knight_tours.running.cluster._WORKER_SECONDS", 1)
    address, client, worker = cluster
    worker("--memory-limit", "1GiB", DASK_DISTRIBUTED__WORKER__MEMORY__PAUSE="0.33")
    client.wait_for_workers(1, timeout=120)
    ran = cli("count", "5x5", "--kind", "open", "--dask", address)
    assert ran.status == 3 and "338 MiB of memory, which is too little" in ran.err


def counted(plan, client, memory=None):
    done = list(run_shards(plan, plan.shards(), Workers(None, client, 2, 2), memory))
    assert sum(result.tally.values[0] for result in done) == plan.answer
    return done


def test_small_workers_leave_to_larger_ones_what_they_cannot_run(cluster, monkeypatch):
    _, client, worker = cluster
    for limit in ("400MiB", "600MiB", "1500MiB"):
        worker("--memory-limit", limit, "--nthreads", 2)
    client.wait_for_workers(3, timeout=120)
    large, middling, _ = sorted(
        workers := client.scheduler_info(n_workers=-1)["workers"], key=lambda at: -workers[at]["memory_limit"]
    )

    def used(need):
        return {result.worker for result in counted(FakePlan(depth=0, need=need * MIB, pause=0.1), client)}

    assert sorted(name.split()[0] for name in used(1)) == sorted([large, large, middling, middling])
    assert {name.split()[0] for name in used(850)} == {large}
    monkeypatch.setattr("knight_tours.running.cluster._WORKER_SECONDS", 0)
    with pytest.raises(OutOfMemory, match="too little for a shard that cannot be split"):
        used(870)


class Scripted:
    """A Dask client whose tasks end in order. `fate(shard, worker)` may change the workers or the outcome."""

    def __init__(self, rooms, fate):
        self.rooms, self.fate, self.running, self.moments = rooms, fate, {}, []

    def nthreads(self):
        return {address: room.threads for address, room in self.rooms.items()}

    def wait_for_workers(self, number, timeout):
        assert len(self.rooms) >= number

    def scheduler_info(self, n_workers):
        return {"workers": {address: {"status": "running"} for address in self.rooms}}

    def run(self, _, workers, on_error):
        return {address: self.rooms[address] for address in workers}

    def submit(self, _, parcel, shard, share, at, **options):
        client, shard = self, tuple(shard)
        self.running[shard] = at, share
        self.moments.append(list(self.running.values()))

        class Future:
            release = list

            def add_done_callback(self, callback):
                callback(self)

            def result(self):
                del client.running[shard]
                return client.fate(shard, at) or run_parcel(parcel, shard, share, 1)

        return Future()


@pytest.fixture
def scripted(monkeypatch):
    monkeypatch.setattr("knight_tours.running.cluster._SURVEY_SECONDS", 0)
    monkeypatch.setattr("knight_tours.running.cluster._WORKER_SECONDS", 0)
    return Scripted


@pytest.mark.parametrize(("joining", "used"), [(2, 3), (40, 11)])
def test_workers_that_join_late_share_the_memory_that_was_given(scripted, joining, used):
    rooms = {"first": Room(2, 9000 * MIB)}
    client = scripted(rooms, lambda *_: rooms.update({f"late{n}": rooms["first"] for n in range(joining)}))
    counted(FakePlan(size=60), client, 4000 * MIB)
    for moment in client.moments:
        assert sum(share for _, share in moment) + FIXED * len(dict(moment)) <= 4000 * MIB
    assert len({address for moment in client.moments for address, _ in moment}) == used


def test_jobs_limits_the_shards_in_progress(scripted):
    client = scripted({"a": Room(8, 9000 * MIB)}, lambda *_: None)
    plan = FakePlan()
    assert len(list(run_shards(plan, plan.shards(), _dask_workers(client, 3)))) == 6
    assert max(map(len, client.moments)) == 3


@pytest.mark.parametrize(("deaths", "split"), [(1, False), (2, True)])
@pytest.mark.parametrize("way", ["KilledWorker", "moved"])
def test_a_shard_is_split_only_once_it_has_lost_two_workers(scripted, way, deaths, split):
    rooms, dead = {"0": Room(1, 900 * MIB)}, []

    def fate(shard, address):
        if shard == (4,) and len(dead) < deaths:
            dead.append(address)
            if way == "KilledWorker":
                raise KilledWorker("task", SimpleNamespace(address=address), 3)
            rooms[str(len(dead))] = rooms.pop(address)
            return Outcome(shard)

    shards = {result.shard for result in counted(FakePlan(), scripted(rooms, fate))}
    assert shards == {(0,), (1,), (2,), (3,), (5,)} | ({(4, 0), (4, 1), (4, 2)} if split else {(4,)})


def test_a_task_that_dask_moves_from_a_live_worker_is_sent_again_whole(scripted):
    moves = iter(range(40))
    client = scripted({"a": Room(1, 900 * MIB)}, lambda shard, _: next(moves, 40) < 40 and Outcome(shard))
    assert len(counted(FakePlan(), client)) == 6


def test_a_count_waits_if_only_small_workers_are_left(scripted, caplog):
    rooms = {"small": Room(1, 100 * MIB), "large": Room(1, 900 * MIB)}
    client = scripted(rooms, lambda *_: rooms.pop("large", None) and None)
    threads = client.nthreads

    def restarted():
        rooms.update({"new": Room(1, 900 * MIB)} if caplog.messages else {})
        return threads()

    client.nthreads = restarted
    with caplog.at_level("INFO", "knight_tours"):
        assert {result.worker.split()[0] for result in counted(FakePlan(), client)} == {"large", "new"}
    assert caplog.messages == ["Waiting for a Dask worker with enough memory to join."]


AMOUNTS = st.integers(1, 3000).map(MIB.__mul__)


@given(st.lists(st.builds(Room, st.integers(1, 8), AMOUNTS)), AMOUNTS | st.just(inf), AMOUNTS | st.just(0))
def test_a_crew_keeps_every_limit_and_is_empty_only_if_no_worker_will_do(rooms, memory, too_small):
    hired, least = crew(dict(enumerate(rooms)), memory, FIXED, too_small), max(LEAST_SHARE, too_small + 1)
    assert bool(hired) == any(min(room.memory, memory) - FIXED >= least for room in rooms)
    assert sum(room.memory for room in hired.values()) <= memory
    for number, room in hired.items():
        assert room.threads <= rooms[number].threads and room.memory <= rooms[number].memory
        assert (room.memory - FIXED) // room.threads >= least


def test_an_unreachable_scheduler_is_a_clear_error(cli, monkeypatch):
    monkeypatch.setattr("knight_tours.running.cluster._CONNECT_SECONDS", 0.3)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{closed.getsockname()[1]}"
        ran = cli("count", "5x5", "--engine", "prefix", "--dask", address)
    assert ran.status == 2 and f"cannot reach a Dask scheduler at {address}" in ran.err
