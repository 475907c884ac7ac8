"""How to count, as opposed to what: the options that never change an answer."""

import math
import os
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from knight_tours.question import choose
from knight_tours.readers.sizes import parse_memory
from knight_tours.readers.text import quote
from tour_engine.errors import BadInput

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


def make_settings(
    *,
    engine: str = "auto",
    jobs: int | None = None,
    memory: str | int | None = None,
    results: str | os.PathLike[str] | None = None,
    recount: bool = False,
    force: bool = False,
    plan: str | os.PathLike[str] | None = None,
    plan_seed: int | None = None,
    effort: float | None = None,
    part: str | None = None,
    dask: str | None = None,
    progress: bool = False,
) -> Settings:
    """Checked settings from the options as users write them."""
    if jobs is not None and not (_is_number(jobs, int) and jobs != 0 and abs(jobs) <= MAX_JOBS):
        raise BadInput(f"jobs must be a whole number from 1 to {MAX_JOBS}, not {quote(jobs)}")
    if plan_seed is not None and not (_is_number(plan_seed, int) and 0 <= plan_seed < 2**31):
        raise BadInput(f"the plan seed must be a whole number from 0 to {2**31 - 1}, not {quote(plan_seed)}")
    if effort is not None and not (_is_number(effort, int, float) and 0 < effort < math.inf):
        raise BadInput(f"effort must be a number above 0, not {quote(effort)}")
    if plan is not None and (plan_seed is not None or effort is not None):
        raise BadInput("--plan cannot go with --plan-seed or --effort, which search for a new plan")
    if part is not None and results is None:
        raise BadInput("a part needs a results folder to keep its shards in")
    if dask is not None and not (isinstance(dask, str) and dask.strip()):
        raise BadInput(f"dask must be a scheduler's address such as tcp://127.0.0.1:8786, not {quote(dask)}")
    return Settings(
        choose("engine", engine, ENGINES),
        jobs,
        None if memory is None else parse_memory(memory),
        _path("results", results),
        bool(recount),
        bool(force),
        _path("plan", plan),
        plan_seed,
        None if effort is None else float(effort),
        None if part is None else parse_part(part),
        dask,
        bool(progress),
    )


def parse_part(text: str) -> Part:
    match = re.fullmatch(r"\s*([0-9]{1,9})\s*/\s*([0-9]{1,9})\s*", str(text))
    if not match or not 1 <= int(match[1]) <= int(match[2]):
        raise BadInput(f"{quote(text)} is not a part: write I/N with I from 1 to N, as in 2/8")
    if int(match[2]) > MAX_PARTS:
        raise BadInput(f"{quote(text)} has too many parts: the limit is {MAX_PARTS:,}")
    return Part(int(match[1]), int(match[2]))


def _is_number(value: Any, *types: type) -> bool:
    return isinstance(value, types) and not isinstance(value, bool)


def _path(option: str, value: str | os.PathLike[str] | None) -> Path | None:
    if value is not None and (not isinstance(value, str | os.PathLike) or "\0" in os.fspath(value)):
        raise BadInput(f"{option} must be a path, not {quote(value)}")
    return None if value is None else Path(os.path.expanduser(value))
