"""Progress on standard error: a bar with time left on a terminal, and occasional plain lines elsewhere."""

import shutil
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from types import TracebackType
from typing import Any, Self

from knight_tours.text import in_time, printable

_BUSY_SECONDS = 0.8
_FIRST_LINE_SECONDS = 10.0
_LONGEST_SILENCE_SECONDS = 300.0
_OVERDUE_SECONDS = 5.0
_QUICK_SECONDS = 0.3
"""Work expected to take less than this gets no bar unless it overruns."""


@contextmanager
def busy(text: str, *, show: bool) -> Iterator[None]:
    """Say what is going on: on a terminal until it is over, and elsewhere only if it lasts."""
    line = f"{printable(text)} ..."
    timer = threading.Timer(_BUSY_SECONDS, print, [line], {"file": sys.stderr, "flush": True})
    timer.daemon, fleeting = True, show and sys.stderr.isatty()
    if fleeting:
        print(line[: shutil.get_terminal_size().columns - 1], end="\r", file=sys.stderr, flush=True)
    elif show:
        timer.start()
    try:
        yield
    finally:
        timer.cancel()
        if fleeting:
            print(end="\x1b[K", file=sys.stderr, flush=True)


class Meter:
    """Progress through `total` units of cost, which are rough processor seconds.

    `done` units were finished by earlier runs, in `cpu_seconds`. The time left is the cost left, at the
    processor seconds per unit of all finished shards, shared among the workers. `pace` is the seconds
    per unit that are expected before any has finished.
    """

    def __init__(
        self,
        title: str,
        total: float,
        *,
        show: bool = True,
        workers: int = 1,
        done: float = 0.0,
        cpu_seconds: float = 0.0,
        pace: float = 1.0,
    ) -> None:
        self.title, self.total, self.done, self._pace = title, total, done, pace
        self._show, self._workers, self._cpu_seconds = show, workers, cpu_seconds
        self._began = self._last = time.monotonic()
        self._cpu_before, self._own_before, self._used = cpu_seconds, time.process_time(), 0.0
        self._bar: Any = None
        self._over = threading.Event()
        self._reporter = threading.Thread(target=self._report, daemon=True)

    def __enter__(self) -> Self:
        if self._show and not sys.stderr.isatty():
            self._reporter.start()
        self._draw()
        return self

    def __exit__(self, kind: object, error: object, traceback: TracebackType | None) -> None:
        self._over.set()
        if self._reporter.is_alive():
            self._reporter.join()
        if self._bar is not None:
            self._bar.stop()

    def advance(self, cost: float, cpu_seconds: float, workers: int | None = None) -> None:
        self.done += cost
        self._cpu_seconds += cpu_seconds
        self._workers = workers or self._workers
        self._last = time.monotonic()
        # This process's own time includes the shards in progress, if the workers are its threads.
        self._used = max(self._cpu_seconds - self._cpu_before, time.process_time() - self._own_before)
        self._draw()

    @property
    def share(self) -> float:
        return self.done / self.total if self.total else 0.0

    def cpu_seconds_left(self) -> float:
        prior = min(0.002 * self.total, 10.0)  # The plan's own guess counts for a little at the start.
        rate = (self._cpu_seconds + prior * self._pace) / (self.done + prior) if self.done + prior else 1.0
        return max(0.0, self.total - self.done) * rate

    def seconds_left(self) -> float:
        return max(0.0, self._due() - time.monotonic())

    def _due(self) -> float:
        """When the work is expected to end, by the monotonic clock."""
        speed = float(self._workers)
        elapsed, used = self._last - self._began, self._used
        if elapsed > 0 and used > 0:
            # A busy machine gives less than a core to each worker. This is rough at first.
            trust = min(1.0, elapsed / 60) * min(1.0, 20 * self.share)
            speed += trust * (min(speed, used / elapsed) - speed)
        return self._last + self.cpu_seconds_left() / max(speed, 0.1)

    def _draw(self) -> None:
        if not (self._show and sys.stderr.isatty()):
            return
        if self._bar is not None:
            self._bar.update(self._bar.task_ids[0], completed=self.done, total=self.total or 1)
        elif time.monotonic() - self._began + self.seconds_left() > _QUICK_SECONDS:
            self._bar = self._start_bar()

    def _report(self) -> None:
        """Lines come by the clock, since one shard may take an hour."""
        pause = _FIRST_LINE_SECONDS
        while not self._over.wait(pause):
            pause = min(time.monotonic() - self._began, _LONGEST_SILENCE_SECONDS)
            if self.done < self.total:
                with suppress(OSError):  # A full log is no reason to stop counting.
                    print(f"{self.title}: {self.share:.1%} done, {self}", file=sys.stderr, flush=True)

    def __str__(self) -> str:
        if time.monotonic() > self._due() + _OVERDUE_SECONDS:
            return "slower than expected"
        return f"about {in_time(max(1.0, self.seconds_left()))} left"

    def _start_bar(self) -> Any:
        from rich.console import Console
        from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeElapsedColumn

        bar = Progress(
            TextColumn("{task.description}", markup=False),
            BarColumn(),
            TaskProgressColumn(),
            TimeElapsedColumn(),
            TextColumn("{task.fields[meter]}", markup=False),
            console=Console(stderr=True),
            transient=True,
            refresh_per_second=4,
            redirect_stdout=False,
        )
        bar.add_task(self.title, total=self.total or 1, completed=int(self.done), meter=self)
        bar.start()
        return bar
