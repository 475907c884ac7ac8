"""Progress on standard error: a bar with time left on a terminal, and occasional plain lines elsewhere."""

import sys
import threading
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext, suppress
from typing import TYPE_CHECKING, Self

from knight_tours.text import in_time, printable

if TYPE_CHECKING:
    from rich.progress import Progress

_QUIET_SECONDS = 0.8
"""Quicker work shows nothing, and so never pays for importing rich."""
_REFRESH_SECONDS = 0.25
_FIRST_LINE_SECONDS = 10.0
_LONGEST_SILENCE_SECONDS = 300.0
_OVERDUE_SECONDS = 5.0

_screen: list["Progress"] = []
"""The bars on the terminal, if any. Work within other work adds its own to them."""
_screen_lock = threading.Lock()


def busy(text: str, *, show: bool) -> AbstractContextManager[None]:
    """Say what is going on, if it lasts: on a terminal until it is over, and elsewhere once."""
    return _shown(text, None) if show else nullcontext()


class Meter(ExitStack):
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
        super().__init__()
        self.title, self.total, self.done, self._pace = title, total, done, pace
        self._show, self._workers, self._cpu_seconds = show, workers, cpu_seconds
        self._began = self._last = time.monotonic()
        self._cpu_before, self._own_before, self._used = cpu_seconds, time.process_time(), 0.0
        self._underway, self._lock = dict[object, tuple[float, float]](), threading.RLock()

    def __enter__(self) -> Self:
        if self._show:
            self.enter_context(_shown(self.title, self))
        return self

    def advance(self, cost: float, cpu_seconds: float, workers: int | None = None) -> None:
        with self._lock:
            self.done += cost
            self._cpu_seconds += cpu_seconds
            self._workers = workers or self._workers
            self._last = time.monotonic()
            # This process's own time includes the shards in progress, if the workers are its threads.
            self._used = max(self._cpu_seconds - self._cpu_before, time.process_time() - self._own_before)

    def note(self, shard: object, cost: float, cpu_seconds: float) -> None:
        """How far a shard in progress has come, in place of what was last noted of it."""
        with self._lock:
            before = self._underway.pop(shard, (0.0, 0.0))
            self._underway |= {shard: (cost, cpu_seconds)} if cost else {}
            self.advance(cost - before[0], cpu_seconds * bool(cost) - before[1])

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

    def __str__(self) -> str:
        if time.monotonic() > self._due() + _OVERDUE_SECONDS:
            return "slower than expected"
        return f"about {in_time(max(1.0, self.seconds_left()))} left"


@contextmanager
def _shown(title: str, meter: Meter | None) -> Iterator[None]:
    """A thread reports by the clock, since one shard may take an hour."""
    over, report = threading.Event(), _on_terminal if _screen or sys.stderr.isatty() else _in_lines
    (thread := threading.Thread(target=report, args=(printable(title), meter, over), daemon=True)).start()
    try:
        yield
    finally:
        over.set()
        thread.join()


def _in_lines(title: str, meter: Meter | None, over: threading.Event) -> None:
    began, pause = time.monotonic(), _FIRST_LINE_SECONDS if meter else _QUIET_SECONDS
    while not over.wait(pause):
        pause = min(time.monotonic() - began, _LONGEST_SILENCE_SECONDS)
        line = f"{title}: {meter.share:.1%} done, {meter}" if meter else f"{title} ..."
        if not meter or meter.done < meter.total:
            with suppress(OSError):  # A full log is no reason to stop counting.
                print(line, file=sys.stderr, flush=True)
        if not meter:
            return


def _on_terminal(title: str, meter: Meter | None, over: threading.Event) -> None:
    """Meanwhile rich takes over `sys.stderr`, and puts what is written there above the bars."""
    if over.wait(_QUIET_SECONDS):
        return
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeElapsedColumn

    with _screen_lock:
        if not _screen:
            name, left = (
                TextColumn(text, markup=False) for text in ("{task.description}", "{task.fields[left]}")
            )
            columns = name, BarColumn(), TaskProgressColumn(), TimeElapsedColumn(), left
            console = Console(stderr=True, soft_wrap=True)  # A command in a message stays on one line.
            _screen.append(
                Progress(
                    *columns,
                    console=console,
                    transient=True,
                    redirect_stdout=False,
                    refresh_per_second=1 / _REFRESH_SECONDS,
                )
            )
        bars = _screen[0]
        task = bars.add_task(title, total=1 if meter else None, left=meter or "")
        bars.start()
    while not over.is_set():
        bars.update(task, completed=meter.share if meter else 0)
        over.wait(_REFRESH_SECONDS)
    with _screen_lock:
        if len(bars.tasks) == 1:
            _screen.pop().stop()
        bars.remove_task(task)
