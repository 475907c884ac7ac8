"""How to count, as opposed to what: the options that never change an answer."""

import math
import re
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from knight_tours.options import (
    file_path,
    only_given,
    positive_number,
    some_text,
    true_or_false,
    whole_number,
)
from knight_tours.text import choose, quote
from tour_engine.errors import BadInput, PartDone

ENGINES = ("auto", "prefix", "frontier")
MAX_PARTS = 100_000
MAX_JOBS = 4096


class Part(NamedTuple):
    number: int
    of: int

    def __str__(self) -> str:
        return f"{self.number}/{self.of}"


@dataclass(frozen=True)
class Settings:
    """Build these with `make_settings`. Without `results` nothing is read or stored."""

    engine: str = "auto"
    jobs: int | None = None
    memory: int | None = None
    results: Path | None = None
    recount: bool = False
    force: bool = False
    plan: Path | None = None
    plan_seed: int | None = None
    effort: float | None = None
    part: Part | None = None
    dask: str | None = None
    progress: bool = False

    @property
    def names_a_plan(self) -> bool:
        """Then only a count by that very plan answers the question."""
        return self.plan is not None or self.plan_seed is not None

    def part_done(self, question: object) -> PartDone:
        stored = f"part {self.part} is done and stored in {self.results}"
        return PartDone(f"{question}: {stored}. Gather all the parts with 'knight-tours merge'.")

    def usual(self) -> "Settings":
        """For a further count that this one needs, which is whole, by its own plan, and may be reused."""
        return replace(self, engine="auto", plan=None, plan_seed=None, effort=None, part=None, recount=False)


def make_settings(**options: object) -> Settings:
    """The settings among a function's options, checked."""
    given = only_given(options)
    if "plan" in given and given.keys() & {"plan_seed", "effort"}:
        raise BadInput("--plan cannot go with --plan-seed or --effort, which search for a new plan")
    if "part" in given and "results" not in given:
        raise BadInput("a part needs a results folder to keep its shards in")
    if given.get("effort") == math.inf:
        raise BadInput("effort must be finite")
    return Settings(
        choose("engine", given.get("engine", "auto"), ENGINES),
        _jobs(given["jobs"]) if "jobs" in given else None,
        parse_memory(given["memory"]) if "memory" in given else None,
        file_path("results", given["results"]) if "results" in given else None,
        true_or_false("recount", given.get("recount")),
        true_or_false("force", given.get("force")),
        file_path("plan", given["plan"]) if "plan" in given else None,
        whole_number("the plan seed", given["plan_seed"], 0, 2**31 - 1) if "plan_seed" in given else None,
        positive_number("effort", given["effort"]) if "effort" in given else None,
        parse_part(given["part"]) if "part" in given else None,
        some_text("dask", given["dask"], "tcp://127.0.0.1:8786") if "dask" in given else None,
        true_or_false("progress", given.get("progress")),
    )


def _jobs(value: object) -> int | None:
    """As in joblib, -1 is every core."""
    return None if value == -1 else whole_number("jobs", value, 1, MAX_JOBS)


def parse_memory(amount: object) -> int:
    """Bytes. `8GiB` and `8G` are powers of 1024, as batch schedulers read them; `8GB` is powers of 1000."""
    from humanfriendly import InvalidSize, parse_size

    text = str(amount).strip().lower()
    try:
        size = parse_size(text, binary=not text.endswith("b"))
    except (InvalidSize, OverflowError, ValueError):
        raise BadInput(f"{quote(amount)} is not an amount of memory such as 8GiB or 500MB") from None
    if size < 1 << 20:
        raise BadInput(f"memory {quote(amount)} is only {size:,} bytes: write it with a unit, as in 8GiB")
    return size


def parse_part(text: object) -> Part:
    match = re.fullmatch(r"\s*([0-9]{1,9})\s*/\s*([0-9]{1,9})\s*", str(text))
    if not match or not 1 <= int(match[1]) <= int(match[2]):
        raise BadInput(f"{quote(text)} is not a part: write I/N with I from 1 to N, as in 2/8")
    if int(match[2]) > MAX_PARTS:
        raise BadInput(f"{quote(text)} has too many parts: the limit is {MAX_PARTS:,}")
    return Part(int(match[1]), int(match[2]))
