"""How much memory a run may use, and how it is shared among workers."""

from pathlib import Path
from typing import NamedTuple

from knight_tours.running import machine
from knight_tours.text import in_bytes
from tour_engine.errors import TooLarge

MIB = 1 << 20
LEAST_SHARE = 16 * MIB
WORKER_PROCESS = 320 * MIB
"""An interpreter with numba loaded and a kernel compiled."""
_LARGEST_INTERPRETER = 512 * MIB
"""Anything past this is the data of a program that calls the library, and no part of the run."""
BOOKKEEPING = 20 * MIB
"""What the parent still grows by: results, Parquet buffers and the threads' stacks."""
_ADVICE_STEP = 64 * MIB
_RECLAIMABLE = ("inactive_file", "active_file", "slab_reclaimable")
"""A control group counts its page cache as used, but gives it up on demand."""


class OutOfMemory(TooLarge):
    """The work does not fit, even with one worker."""


class TooLittleMemory(OutOfMemory):
    """No work at all would fit."""


class Shares(NamedTuple):
    workers: int
    each: int


def interpreter_bytes() -> int:
    """What this process holds before any shard runs."""
    import psutil

    return min(int(psutil.Process().memory_info().rss), _LARGEST_INTERPRETER)


def default_budget() -> int:
    """This process's own memory and most of what is free, within the limits of its container or job."""
    import psutil

    limits = [int(psutil.virtual_memory().available), *container_headroom()]
    if granted := machine.slurm("MEM_PER_NODE") or machine.slurm("MEM_PER_CPU") * machine.cores():
        limits.append(max(0, granted * MIB - int(psutil.Process().memory_info().rss)))
    return interpreter_bytes() + min(limits) * 7 // 8


def container_headroom(
    membership: Path = Path("/proc/self/cgroup"), root: Path = Path("/sys/fs/cgroup")
) -> list[int]:
    """The bytes left under each limit of this process's control group and of the groups above it."""
    try:
        groups = [line.split(":", 2) for line in membership.read_text().splitlines()]
    except OSError:
        return []
    found = []
    for _, controllers, name in groups:
        if not controllers:
            top, limits, usage, prefix = root, ["memory.max", "memory.high"], "memory.current", ""
        elif "memory" in controllers.split(","):
            top, limits = root / "memory", ["memory.limit_in_bytes"]
            usage, prefix = "memory.usage_in_bytes", "total_"
        else:
            continue
        relative = Path(name.lstrip("/"))
        for folder in (top / part for part in (relative, *relative.parents)):
            for limit in limits:
                try:
                    room = int((folder / limit).read_text()) - int((folder / usage).read_text())
                    found.append(
                        max(0, room + sum(_statistic(folder, prefix + each) for each in _RECLAIMABLE))
                    )
                except (OSError, ValueError):
                    continue  # No such group in this namespace, or the limit is "max".
    return found


def _statistic(folder: Path, name: str) -> int:
    try:
        words = (folder / "memory.stat").read_text().split()
        return int(words[words.index(name) + 1])
    except (OSError, ValueError):
        return 0


def share_out(budget: int, own: int, shared: int, wanted: int, *, threads: bool) -> Shares:
    """As many of the wanted workers as fit in the budget, and the bytes that each may give to a shard."""
    once = own + BOOKKEEPING + shared
    for workers in range(wanted, 0, -1):
        per_worker = 0 if threads or workers == 1 else WORKER_PROCESS + shared
        each = (budget - once) // workers - per_worker
        if each >= LEAST_SHARE:
            return Shares(workers, each)
    enough = -(-(once + 2 * LEAST_SHARE) // _ADVICE_STEP) * _ADVICE_STEP
    raise TooLittleMemory(
        f"{in_bytes(budget)} of memory is too little to start: give --memory {enough // MIB}MiB or more"
    )


def fitting(ample: float, most: int, memory: int) -> int:
    """How many shards run at once if each has use for `ample` bytes: `most`, or a half of that, and so on."""
    while most > 1 and ample * most > memory:
        most //= 2
    return most
