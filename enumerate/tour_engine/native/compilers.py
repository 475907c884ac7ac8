"""Compiling kernels on several cores: child processes that fill the cache, and do nothing else.

This is the one place where the engine starts workers, and only after `allow`. A child is a fresh interpreter
that imports nothing of the host program, and it ends when its parent does. One that fails costs only time,
for a kernel that is not in the cache is compiled when it is called.
"""

import atexit
import os
import subprocess
import sys
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from typing import Any, NamedTuple

import numba

from tour_engine.native import jit
from tour_engine.native.kernel_cache import has_room

PROCESS_BYTES = 400 << 20
"""The most that a process holds while it compiles."""
_CACHE_BYTES = 4 << 20
_PATIENCE_SECONDS = 120.0
_CHILD = "import sys; sys.path[:] = sys.argv[3:]; from tour_engine.native import compilers; compilers.serve()"


class Errand(NamedTuple):
    """`call` is a module's own function, which compiles `kernel` by using it on a trifle."""

    kernel: Any
    call: Callable[[], object]


class _Pool:
    def __init__(self) -> None:
        self.size = 0
        self.children: dict[Errand, subprocess.Popen[bytes]] = {}
        self.lock = threading.Lock()


_pool = _Pool()


def allow(workers: int, memory: int) -> None:
    """From now on, compile in up to this many processes, this one included, within this many bytes in all."""
    _pool.size = min(workers, memory // PROCESS_BYTES) - 1


def delegate(errands: Sequence[Errand]) -> None:
    """Give the first of these that are still to do to as many children as may start, and do not wait."""
    with _pool.lock:
        for errand in errands:
            if sum(child.poll() is None for child in _pool.children.values()) >= _pool.size:
                return
            if errand not in _pool.children and not jit.is_ready(errand.kernel) and (child := _start(errand)):
                jit.announce()
                _pool.children[errand] = child


def prepare(errands: Sequence[Errand]) -> None:
    """Have these kernels compiled. This process does the first errand, and all that no child takes."""
    todo = [errand for errand in errands if not jit.is_ready(errand.kernel)]
    with jit.compiling():
        try:
            while mine := [errand for errand in todo if errand not in _pool.children]:
                delegate(mine[1:])
                mine[0].call()
                todo.remove(mine[0])
            for child in filter(None, map(_pool.children.get, todo)):
                with suppress(subprocess.TimeoutExpired):
                    child.wait(_PATIENCE_SECONDS)
        except BaseException:
            _dismiss(list(_pool.children))
            raise
        _dismiss(errands)


def _dismiss(errands: Sequence[Errand]) -> None:
    with _pool.lock:
        for errand in errands:
            if child := _pool.children.pop(errand, None):
                with child:
                    child.kill()


atexit.register(lambda: _dismiss(list(_pool.children)))


def _start(errand: Errand) -> "subprocess.Popen[bytes] | None":
    """None where a child could not help: in a program that embeds Python, or with no room in the cache."""
    is_python = Path(sys.executable or "").name.lower().startswith("python") and not hasattr(sys, "frozen")
    if not is_python or not has_room(_CACHE_BYTES):
        return None
    path = [str(Path(__file__).parents[2]), *map(str, sys.path)]
    try:
        return subprocess.Popen(
            [sys.executable, "-c", _CHILD, errand.call.__module__, errand.call.__name__, *path],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            env=os.environ | {"NUMBA_CACHE_DIR": numba.config.CACHE_DIR, "OPENBLAS_NUM_THREADS": "1"},
        )
    except OSError:
        return None


def serve() -> None:
    """A child's whole life. Its input ends when the parent does, however that comes about."""
    # On Windows a library that looks at the standard input as it loads would wait for any read of it to end.
    lifeline = os.dup(0)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)

    def follow_parent() -> None:
        os.read(lifeline, 1)
        os._exit(0)

    threading.Thread(target=follow_parent, daemon=True).start()
    getattr(import_module(sys.argv[1]), sys.argv[2])()
    os._exit(0)  # tidying up would keep the parent waiting
