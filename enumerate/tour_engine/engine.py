"""What both engines offer the runner: a plan, its shards, and the count of one shard."""

import hashlib
import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

from tour_engine.errors import Inconsistent

Shard = tuple[int, ...]
"""A shard's name within its plan. A child's name is its parent's and one more number."""


class Cancelled(Exception):
    """The caller asked the count to stop."""


class ShardTooLarge(Exception):
    """The shard needs more memory than it was given. Its children need less."""


@dataclass(frozen=True)
class Limits:
    """`memory` is the bytes that one shard may use; `cancelled` is asked several times a second."""

    memory: int = 4 << 30
    cancelled: Callable[[], bool] | None = None

    def poll(self) -> None:
        if self.cancelled is not None and self.cancelled():
            raise Cancelled


class Tally(NamedTuple):
    """One shard's result. `tours` already has the shard's weight in it, and may be negative."""

    tours: int
    work: int
    peak_bytes: int


class Sweep(NamedTuple):
    """The result of a shard that yields many numbers at once."""

    values: tuple[int, ...]
    work: int
    peak_bytes: int


class Plan(Protocol):
    """A way to cut one problem into shards. It can be pickled, and threads may share it.

    The count is the sum of `tours` over an exact cover (every shard once, or all its children), divided
    by `divisor`. A plan depends on the problem and the planner's options alone.
    """

    @property
    def engine(self) -> str: ...

    @property
    def revision(self) -> int:
        """Rises when a shard's count could change its meaning."""

    @property
    def divisor(self) -> int: ...

    @property
    def shared_bytes(self) -> int:
        """Memory that a process needs once, however many threads count in it."""

    def describe(self) -> dict[str, Any]:
        """JSON data from which the engine's `load_plan` rebuilds this plan, given the problem."""

    def shards(self) -> Sequence[Shard]:
        """The top-level shards. There are none if the count is plainly 0."""

    def split(self, shard: Shard) -> Sequence[Shard]:
        """Children whose counts add up to this shard's; none if it cannot be split."""

    def cost(self, shard: Shard) -> float:
        """A rough guess at the shard's processor seconds, the same on every machine."""

    def warm_up(self) -> None:
        """Compile or load the kernels, so that workers do not race to."""

    def count(self, shard: Shard, limits: Limits) -> Tally:
        """Releases the GIL. Raises `ShardTooLarge` or `Cancelled`."""


def plan_id(plan: Plan) -> str:
    """A short name that differs between plans whose shards must not be mixed."""
    text = json.dumps([plan.engine, plan.revision, plan.describe()], sort_keys=True)
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def exact_quotient(total: int, divisor: int) -> int:
    """The count from the sum of its shards, which the divisor must divide."""
    tours, remainder = divmod(total, divisor)
    if remainder or tours < 0:
        raise Inconsistent(f"the shards do not add up to a whole number of tours (divisor {divisor})")
    return tours
