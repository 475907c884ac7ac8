"""Time a whole command and measure the peak memory of its process tree.

As a script: python benchmarks/measure.py COMMAND [ARGUMENT...]
"""

import os
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

GIB = 1 << 30
KNIGHT_TOURS = str(Path(sys.executable).with_name("knight-tours"))
_POLL_SECONDS = 0.1


@dataclass(frozen=True)
class Measurement:
    """`stopped` is "time" or "memory" if the command passed that cap and was killed."""

    wall_seconds: float
    cpu_seconds: float
    peak_bytes: int
    status: int
    stdout: str
    stderr: str
    stopped: str | None

    def __str__(self) -> str:
        figures = f"{self.wall_seconds:.2f} s, {self.cpu_seconds:.2f} s CPU, {self.peak_bytes / GIB:.2f} GiB"
        return f"over the {self.stopped} cap ({figures})" if self.stopped else figures


def measure(
    command: Sequence[object],
    *,
    seconds: float | None = None,
    memory: int | None = None,
    env: Mapping[str, str] | None = None,
) -> Measurement:
    """Run the command once, under optional caps. `env` is added to the environment."""
    with tempfile.TemporaryFile() as out, tempfile.TemporaryFile() as err:
        began = time.perf_counter()
        child = subprocess.Popen(
            [str(word) for word in command],
            stdin=subprocess.DEVNULL,
            stdout=out,
            stderr=err,
            env={**os.environ, **(env or {})},
            start_new_session=True,
        )
        watch = _Watch(child.pid, began + seconds if seconds else None, memory)
        watch.start()
        # The child has a session of its own, so whatever ends this script must end it too.
        on_term = signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
        try:
            _, status, usage = os.wait4(child.pid, 0)
        except BaseException:
            watch.kill("time")
            raise
        finally:
            wall = time.perf_counter() - began
            watch.finished.set()
            signal.signal(signal.SIGTERM, on_term)
        child.returncode = os.waitstatus_to_exitcode(status)
        largest_process = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
        out.seek(0)
        err.seek(0)
        return Measurement(
            wall,
            usage.ru_utime + usage.ru_stime,
            max(watch.peak, largest_process),
            child.returncode,
            out.read().decode(errors="replace"),
            err.read().decode(errors="replace"),
            watch.stopped,
        )


def knight_tours(
    *arguments: object,
    seconds: float | None = None,
    memory: int | None = None,
    env: Mapping[str, str] | None = None,
) -> Measurement:
    """Measure the `knight-tours` beside this interpreter. It must succeed, unless a cap stops it."""
    result = measure([KNIGHT_TOURS, *arguments], seconds=seconds, memory=memory, env=env)
    if result.status != 0 and not result.stopped:
        words = " ".join(map(str, arguments))
        sys.exit(f"knight-tours {words} ended with status {result.status}:\n{result.stderr}")
    return result


def verdict(result: Measurement, seconds: float, memory: float | None = None) -> str:
    """The figures beside their target, and whether it was met."""
    target = f"{seconds:g} s" + (f", {memory / GIB:g} GiB" if memory else "")
    met = not result.stopped and result.wall_seconds <= seconds and result.peak_bytes <= (memory or 1e30)
    return f"{result}; target {target}: {'met' if met else 'MISSED'}"


class _Watch(threading.Thread):
    """Adds up the tree's resident memory ten times a second, and kills its process group past a cap."""

    def __init__(self, pid: int, deadline: float | None, memory: int | None) -> None:
        super().__init__(daemon=True)
        self.pid, self.deadline, self.memory = pid, deadline, memory
        self.peak = 0
        self.stopped: str | None = None
        self.finished = threading.Event()

    def run(self) -> None:
        while not self.finished.wait(_POLL_SECONDS):
            with suppress(psutil.Error):
                root = psutil.Process(self.pid)
                tree = [root, *root.children(recursive=True)]
                self.peak = max(self.peak, sum(process.memory_info().rss for process in tree))
            if self.memory and self.peak > self.memory:
                self.kill("memory")
            elif self.deadline and time.perf_counter() > self.deadline:
                self.kill("time")

    def kill(self, cap: str) -> None:
        self.stopped = cap
        with suppress(ProcessLookupError):
            os.killpg(self.pid, signal.SIGKILL)


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    measured = measure(sys.argv[1:])
    print(measured.stdout, end="")
    print(f"{measured.stderr}{measured}", file=sys.stderr)
    sys.exit(measured.status)
