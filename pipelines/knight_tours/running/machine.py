"""What this process may use of its machine, and the machine in a few words."""

import os
import platform
import re
from contextlib import suppress
from functools import cache
from pathlib import Path


def slurm(name: str) -> int:
    """What the batch job was granted, or 0. Without control groups, only Slurm's variables tell."""
    text = os.environ.get(f"SLURM_{name}", "")
    return int(text) if text.isdecimal() else 0


def cores() -> int:
    import joblib

    usable = int(joblib.cpu_count())
    return min(usable, slurm("CPUS_PER_TASK") or slurm("CPUS_ON_NODE") or usable)


@cache
def description() -> str:
    """Such as `AMD EPYC, 2 cores, Linux x86_64`, for the record of a count. It names no host and no user."""
    processor = platform.machine() if platform.system() == "Linux" else platform.processor()
    with suppress(OSError), Path("/proc/cpuinfo").open() as file:
        if match := re.search(r"model name\s*: (.+)", file.read(4096)):
            processor = " ".join(match[1].split())
    return f"{processor}, {cores()} cores, {platform.system()} {platform.machine()}"
