"""The kernel cache and the processes that fill it. Decorating a function again stands for a new process."""

import errno
import importlib
import logging
import os
import subprocess
import sys
import time
from pathlib import Path

import numba
import pytest

from tour_engine.finding.classical import depth_first
from tour_engine.frontier import states
from tour_engine.frontier.planner import anneal, search
from tour_engine.native import compilers, jit, kernel_cache
from tour_engine.native.compilers import Errand

TOYS = """
import time
from tour_engine.native.jit import helper, kernel

@helper
def twice(x):
    return 2 * x

def formula(x):
    return twice(x) + twice(1)

first, second = kernel(formula), kernel(lambda x: x + 1)

def use_first():
    first(1)

def use_second():
    second(1)

def dawdle():
    time.sleep(60)

def read_input():
    assert not open(0).read()

def interrupt():
    raise KeyboardInterrupt
"""


@pytest.fixture
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.delenv("NUMBA_CACHE_DIR", raising=False)
    monkeypatch.setattr(numba.config, "CACHE_DIR", "")
    monkeypatch.setattr(compilers, "_pool", compilers._Pool())
    jit.announce.cache_clear()
    return tmp_path / "cache"


@pytest.fixture
def toys(tmp_path, monkeypatch, home):
    (tmp_path / "toys.py").write_text(TOYS)
    monkeypatch.syspath_prepend(tmp_path)
    yield importlib.import_module("toys")
    del sys.modules["toys"]


def compiles(function):
    fresh = jit.kernel(function)
    assert fresh(20) == 42
    return bool(fresh.stats.cache_misses)


def test_a_kernel_is_compiled_once_and_that_is_said_and_timed(toys, caplog):
    caplog.set_level(logging.INFO, "tour_engine.jit")
    before, start = jit.compile_seconds(), time.perf_counter()
    assert not jit.is_ready(toys.first)
    assert compiles(toys.formula)
    assert 0 < jit.compile_seconds() - before < time.perf_counter() - start
    assert jit.is_ready(toys.first)
    jit.announce.cache_clear()
    assert not compiles(toys.formula)
    assert [message[:21] for message in caplog.messages] == ["Compiling the kernels"]
    assert len(toys.twice.overloads) == 1


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: b"",
        lambda data: data[: len(data) // 2],
        lambda data: bytes(len(data)),
        lambda data: data[:2000] + bytes([data[2000] ^ 1]) + data[2001:],
    ],
    ids=["empty", "truncated", "zeroed", "one bit"],
)
def test_a_damaged_file_heals(toys, home, damage):
    compiles(toys.formula)
    (path,) = home.rglob("*.nbc")
    path.write_bytes(damage(path.read_bytes()))
    assert compiles(toys.formula)
    assert not compiles(toys.formula)


@pytest.mark.parametrize("code", [errno.ENOSPC, errno.EROFS])
def test_a_full_or_read_only_cache_is_read_and_named(toys, home, monkeypatch, caplog, code):
    def fail(path, data):
        path.write_text("half")
        raise OSError(code, os.strerror(code))

    compiles(toys.formula)
    monkeypatch.setattr(Path, "write_bytes", fail)
    assert not compiles(toys.formula)
    assert toys.second(1) == 2
    assert f"{home / 'knight-tours'}: {os.strerror(code)}" in caplog.text
    assert len([path for path in home.rglob("*") if path.is_file()]) == 1


def test_without_a_cache_no_child_starts_and_kernels_still_run(toys, home):
    home.write_text("a file where the folder should be")
    compilers.allow(2, 1 << 40)
    compilers.delegate([Errand(toys.second, toys.use_second)])
    assert not compilers._pool.children
    assert compiles(toys.formula)
    assert compiles(toys.formula)


def test_closures_do_not_share_a_file(home):
    def adder(n):
        return jit.kernel(lambda x: x + n)

    assert [adder(n)(1) for n in (1, 2, 1)] == [2, 3, 2]
    assert len(list(home.rglob("*.nbc"))) == 2


def test_a_kernel_depends_on_what_it_imports_and_on_no_more():
    planner, sweep = (kernel_cache.sources_of(Path(module.__file__)) for module in (anneal, states))
    assert {"states.py", "blocks.py", "ranks.py", "bits.py", "jit.py"} <= {path.name for path in sweep}
    assert not any("planner" in path.parts[-2:] for path in sweep)
    assert not {Path(states.__file__), Path(search.__file__)} & set(planner)


def test_a_kernel_depends_on_the_compiler_even_if_that_is_imported_late():
    assert Path(jit.__file__) in kernel_cache.sources_of(Path(depth_first.__file__))


def test_python_cannot_call_a_helper(toys):
    for _ in range(2):
        with pytest.raises(TypeError, match="twice is a part of a kernel"):
            toys.twice(1)
        assert toys.first(20) == 42


def test_a_child_s_standard_input_is_not_the_pipe_that_it_waits_on(toys):
    compilers.allow(2, 1 << 40)
    compilers.delegate([Errand(toys.second, toys.read_input)])
    (child,) = compilers._pool.children.values()
    with child:
        assert child.wait(30) == 0


def python(toys, code, **settings):
    env = os.environ | settings | {"PYTHONPATH": os.pathsep.join(sys.path)}
    command = [sys.executable, "-c", f"import {toys.__name__}; {code}"]
    return subprocess.Popen(command, env=env, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)


def test_processes_and_processors_share_a_home_at_once(toys, home):
    generic = {"NUMBA_CPU_NAME": "generic", "NUMBA_CPU_FEATURES": ""}
    runs = [python(toys, "print(toys.first(20))", **settings) for settings in ({}, {}, generic)]
    assert [run.communicate() for run in runs] == [("42\n", "")] * 3
    assert [len(list(folder.iterdir())) for folder in home.glob("*/*")] == [1, 1]
    assert not compiles(toys.formula)


def test_an_edit_compiles_again(toys):
    compiles(toys.formula)
    Path(toys.__file__).write_text(TOYS.replace("2 * x", "30 * x"))
    assert python(toys, "print(toys.first(20))").communicate()[0] == "630\n"


def test_disabling_the_compiler_is_refused_clearly(toys):
    code = "from tour_engine.frontier import cut_plan, making; making.make_plan(cut_plan.SQUARE)"
    assert "BadInput: NUMBA_DISABLE_JIT" in python(toys, code, NUMBA_DISABLE_JIT="1").communicate()[1]


@pytest.mark.parametrize(("workers", "processes", "by_child"), [(2, 2, True), (1, 2, False), (2, 1, False)])
def test_children_compile_within_the_workers_and_the_memory(toys, workers, processes, by_child):
    compilers.allow(workers, processes * compilers.PROCESS_BYTES)
    compilers.prepare([Errand(toys.first, toys.use_first), Errand(toys.second, toys.use_second)])
    assert not compilers._pool.children
    assert toys.second(1) == 2
    assert bool(toys.second.stats.cache_hits) == by_child


def test_an_interruption_ends_the_children(toys):
    compilers.allow(2, 1 << 40)
    compilers.delegate([Errand(toys.second, toys.dawdle)])
    (child,) = compilers._pool.children.values()
    with pytest.raises(KeyboardInterrupt):
        compilers.prepare([Errand(toys.first, toys.interrupt)])
    assert child.poll() is not None


def test_a_child_ends_when_its_parent_is_gone(toys):
    compilers.allow(2, 1 << 40)
    compilers.delegate([Errand(toys.second, toys.dawdle)])
    (child,) = compilers._pool.children.values()
    child.stdin.close()
    assert child.wait(30) == 0
