"""The runner: any number of workers, memory shares, splitting, killed workers, covers and parts."""

import itertools
import os
from contextlib import closing
from types import SimpleNamespace

import joblib
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fake_engine import MIB, FakePlan, Whereabouts, here
from knight_tours.running import machine, memory, team
from knight_tours.running.cover import Cover, deal, spread
from knight_tours.running.workers import joblib_workers, run_shards
from knight_tours.store.shards import Record
from tour_engine.errors import Inconsistent, TooLarge
from unlucky import Unlucky


def run(plan, jobs=None, memory=None):
    return list(run_shards(plan, plan.shards(), joblib_workers(jobs), memory))


def budget(for_shards):
    return memory.interpreter_bytes() + 20 * MIB + for_shards


def records(plan, shards):
    return {shard: Record(shard, (plan.value(shard),), 1, 0.0, 0.0, 0) for shard in shards}


@pytest.mark.parametrize("jobs", [1, 2, 5])
@pytest.mark.parametrize("need", [0, 1500 * MIB])
def test_any_workers_and_memory_give_an_exact_cover(jobs, need):
    plan = FakePlan(need=need)
    done = run(plan, jobs=jobs, memory=budget(1000 * MIB))
    assert sum(result.tally.values[0] for result in done) == plan.answer
    assert sum(result.weight for result in done) == pytest.approx(sum(map(plan.cost, plan.shards())))
    assert all(result.tally.peak_bytes * result.workers <= 1000 * MIB for result in done)
    assert (len(done) > plan.size) == bool(need)


def test_children_bear_the_time_that_their_parents_lost(monkeypatch):
    clock = itertools.count()
    monkeypatch.setattr(team, "_own_seconds", clock.__next__)
    plan = FakePlan(size=1, need=4000 * MIB)
    done = run(plan, jobs=1, memory=budget(1000 * MIB))
    assert [result.cpu_seconds for result in done] == pytest.approx([1 + 1 / 3 + 1 / 9] * 9)


def test_costly_shards_start_first():
    plan = FakePlan()
    run(plan, jobs=1)
    assert plan.counted == plan.shards()[::-1]


def test_fewer_workers_run_what_cannot_be_split():
    plan = FakePlan(depth=0, need=400 * MIB)
    done = run(plan, jobs=4, memory=budget(1000 * MIB))
    assert sorted(plan.counted) == plan.shards()
    assert {result.workers for result in done} == {2}


@pytest.mark.parametrize(("room", "words"), [(300 * MIB, "cannot be split"), (0, "too little")])
def test_what_cannot_fit_is_refused(room, words):
    with pytest.raises(TooLarge, match=words):
        run(FakePlan(depth=0, need=400 * MIB), jobs=2, memory=budget(room))


def test_worker_processes_pay_for_their_own_interpreters():
    threads = memory.share_out(2000 * MIB, 200 * MIB, 100 * MIB, 8, threads=True)
    processes = memory.share_out(2000 * MIB, 200 * MIB, 100 * MIB, 8, threads=False)
    assert threads.workers == 8 and 8 * threads.each <= 1700 * MIB
    assert processes.workers == 3 and 3 * (processes.each + 420 * MIB) <= 1700 * MIB


def test_container_limits_are_found_in_both_versions(tmp_path):
    texts = {
        "member": "4:cpu,memory:/job\n3:cpuset:/job\n0::/a/b\n",
        "memory/job/memory.limit_in_bytes": "900",
        "memory/job/memory.usage_in_bytes": "300",
        "a/b/memory.max": "max",
        "a/b/memory.current": "100",
        "a/memory.max": "1000",
        "a/memory.current": "700",
        "a/memory.stat": "anon 500\ninactive_file 50\nactive_file 90\nslab_reclaimable 10\n",
    }
    for name, text in texts.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    assert memory.container_headroom(tmp_path / "member", tmp_path) == [600, 450]
    assert memory.container_headroom(tmp_path / "absent", tmp_path) == []


def test_parallel_config_sets_the_workers():
    with joblib.parallel_config(n_jobs=3):
        assert {result.workers for result in run(FakePlan())} == {3}
    with joblib.parallel_config(backend="sequential"):
        assert {result.tally.values for result in run(Whereabouts(), jobs=2)} == {here()}


@pytest.mark.parametrize("config", [{"prefer": "processes"}, {"backend": "multiprocessing"}])
def test_processes_are_used_on_request_and_give_each_shard_as_it_comes(config):
    plan = Whereabouts(size=40, fatal=((0,),))
    with (
        joblib.parallel_config(**config),
        closing(run_shards(plan, plan.shards(), joblib_workers(2))) as done,
    ):
        assert next(done).tally.values[0] != os.getpid()
    joblib.externals.loky.get_reusable_executor().shutdown()


def in_processes(plan):
    try:
        with joblib.parallel_config(backend="loky", n_jobs=2):
            done = run(plan, memory=4000 * MIB)
    finally:
        joblib.externals.loky.get_reusable_executor().shutdown()
    assert sum(result.tally.values[0] for result in done) == plan.answer
    assert plan.counted == []
    return sorted(result.shard for result in done)


def test_shards_whose_worker_is_killed_once_are_retried_whole(tmp_path):
    plan = Unlucky(mark=str(tmp_path / "killed"))
    assert in_processes(plan) == plan.shards() and os.path.exists(plan.mark)


def test_a_shard_that_kills_two_workers_is_split_and_never_runs_in_this_process():
    assert in_processes(FakePlan(fatal=((0,),)))[:3] == [(0, 0), (0, 1), (0, 2)]


def test_workers_that_are_always_killed_end_the_run(monkeypatch):
    monkeypatch.setattr("knight_tours.running.workers._MOST_DEATHS", 2)
    with pytest.raises(TooLarge, match="keep being killed"):
        in_processes(FakePlan(size=2, depth=0, fatal=((0,), (1,))))


@pytest.mark.parametrize("backend", ["threading", "loky"])
def test_each_shard_names_its_worker(backend):
    with joblib.parallel_config(backend=backend):
        done = run(Whereabouts(size=20), jobs=2, memory=4000 * MIB)
    joblib.externals.loky.get_reusable_executor().shutdown()
    pairs = {(result.worker, result.tally.values) for result in done}
    assert len(pairs) == len(dict(pairs)) == len({place for _, place in pairs})


@pytest.mark.parametrize(
    ("granted", "cores", "mebibytes"),
    [
        ({}, 16, 64_000),
        ({"CPUS_ON_NODE": "6", "MEM_PER_NODE": "900"}, 6, 800),
        ({"CPUS_ON_NODE": "6", "CPUS_PER_TASK": "3", "MEM_PER_CPU": "500"}, 3, 1400),
        ({"CPUS_ON_NODE": "6", "MEM_PER_CPU": "500"}, 6, 2900),
        ({"CPUS_PER_TASK": "99", "MEM_PER_NODE": "999999"}, 16, 64_000),
        ({"CPUS_PER_TASK": "", "MEM_PER_NODE": "0"}, 16, 64_000),
    ],
)
def test_a_slurm_job_keeps_to_what_it_was_granted(monkeypatch, granted, cores, mebibytes):
    """The machine has 16 cores and 64,000 MiB free, and this process holds 100 MiB."""
    monkeypatch.setattr(os, "environ", {f"SLURM_{name}": value for name, value in granted.items()})
    monkeypatch.setattr(joblib, "cpu_count", lambda: 16)
    monkeypatch.setattr(memory, "container_headroom", list)
    monkeypatch.setattr("psutil.virtual_memory", lambda: SimpleNamespace(available=64_000 * MIB))
    monkeypatch.setattr("psutil.Process.memory_info", lambda _: SimpleNamespace(rss=100 * MIB))
    assert memory.default_budget() == 100 * MIB + mebibytes * MIB * 7 // 8
    assert machine.cores() == joblib_workers(None).number == cores
    assert joblib_workers(20)[2:4] == (20, cores)


def test_closing_cancels_the_shards_in_progress():
    slow = FakePlan(pause=600)
    running = []

    def task(shard, limits):
        running.append(shard)
        try:
            return shard == (5,) or slow.run(shard, limits)
        finally:
            running.remove(shard)

    plan = FakePlan()
    plan.run = task
    results = run_shards(plan, plan.shards(), joblib_workers(3))
    assert next(results).shard == (5,)
    results.close()
    assert running == slow.counted == []


@given(st.sets(st.lists(st.integers(0, 2), min_size=1, max_size=3).map(tuple), max_size=15))
def test_overlapping_shards_are_completed_and_count_once(finished):
    plan = FakePlan(size=3)
    missing = Cover(plan, records(plan, finished)).missing(plan.shards())
    assert not any(a[: len(b)] == b or b[: len(a)] == a for a in finished for b in missing)
    cover = Cover(plan, records(plan, [*finished, *missing]))
    assert cover.missing(plan.shards()) == []
    assert sum(record.values[0] for shard in plan.shards() for record in cover.pieces(shard)) == plan.answer


def test_a_shard_must_equal_its_children():
    plan = FakePlan()
    done = records(plan, [(0,), *plan.split((0,))])
    done[0, 1] = done[0, 1]._replace(values=(999,))
    with pytest.raises(Inconsistent, match="two different counts"):
        Cover(plan, done).pieces((0,))


@pytest.mark.parametrize(("size", "parts"), [(1, 4), (6, 1), (6, 5), (200, 7)])
def test_parts_are_a_fair_exact_cover(size, parts):
    plan = FakePlan(size=size, depth=4)
    hands = deal(plan, parts)
    assert sum(plan.value(shard) for hand in hands for shard in hand) == plan.answer
    loads = [sum(map(plan.cost, hand)) for hand in hands]
    assert len(loads) == parts and max(loads) <= 1.25 * min(loads)


def test_a_few_large_shards_are_spread_over_many_workers():
    plan = FakePlan(size=2, price=10)
    assert sorted(spread(plan, plan.shards(), 1)) == plan.shards()
    pieces = spread(plan, plan.shards(), 8)
    assert len(pieces) == 12 and sum(map(plan.value, pieces)) == plan.answer
