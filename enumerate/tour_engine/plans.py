"""What every engine offers the runner: a plan, which cuts one piece of work into shards.

A shard yields a tuple of exact integers, its *values*, which are the sum of its children's. A plan's answer
comes from the values of its top-level shards and from nothing else, so the runner can treat all plans alike.
"""

import hashlib
import json
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Any, ClassVar, Generic, NamedTuple, Protocol, TypeVar

from tour_engine.errors import Inconsistent

Shard = tuple[int, ...]
"""A shard's name within its plan. A child's name is its parent's and one more number."""
Values = tuple[int, ...]
Totals = Mapping[Shard, Values]
"""The values of finished top-level shards."""
Answer = TypeVar("Answer", covariant=True)
_Chore = TypeVar("_Chore")
_Result = TypeVar("_Result")

_NAMED_WITHOUT_PURPOSE = ("count", "strip")
"""Format 1 stores plans of these purposes under ids that leave the purpose out."""


class Cancelled(Exception):
    """The caller asked the shard to stop."""


class ShardTooLarge(Exception):
    """The shard needs more memory than it was given. Its children need less."""


class Mapper(Protocol):
    def __call__(
        self, work: Callable[[_Chore], _Result], chores: Sequence[_Chore], /
    ) -> Iterable[_Result]: ...


@dataclass(frozen=True)
class Limits:
    """`memory` is the bytes that one shard may use; `cancelled` is asked several times a second.

    `map` does *chores*, which are independent bits of a shard's work, and may give some to idle workers.
    `advance` hears of each further share of the shard that is done. The shares are guesses, and may pass 1.
    """

    memory: int = 4 << 30
    cancelled: Callable[[], bool] | None = None
    map: Mapper = map
    advance: Callable[[float], None] = lambda _: None

    def poll(self) -> None:
        if self.cancelled is not None and self.cancelled():
            raise Cancelled


class Tally(NamedTuple):
    """One shard's result. Its values already have the shard's weight in them, and may be negative."""

    values: Values
    work: int
    peak_bytes: int


class Plan(ABC, Generic[Answer]):
    """A plan can be pickled, and threads may share it. It depends on no machine and no clock."""

    engine: ClassVar[str]
    purpose: ClassVar[str]
    """What the answer is: `count`, `strip`, `table`, ..."""
    revision: ClassVar[int]
    """Rises when a shard's values change their meaning in a way that `meaning` does not show."""
    shares_work: ClassVar[bool] = False
    """Whether nearly all of a shard's work is in chores, so that several workers can share it well."""

    @abstractmethod
    def describe(self) -> dict[str, Any]:
        """JSON data from which the engine rebuilds this plan, given the problem."""

    @abstractmethod
    def meaning(self) -> object:
        """JSON data with all that a shard's name and values depend on, and nothing that only costs time."""

    @abstractmethod
    def shards(self) -> Sequence[Shard]:
        """The top-level shards that are known beforehand. There are none if there is plainly no tour."""

    def further_shards(self, totals: Totals) -> Sequence[Shard]:
        """More top-level shards, for a plan that learns from its first ones how many it needs."""
        return []

    def split(self, shard: Shard) -> Sequence[Shard]:
        """Children whose values add up to this shard's; none if it cannot be split."""
        return []

    def added(self, shards: Iterable[Values]) -> Values:
        return tuple(map(sum, zip(*shards, strict=True)))

    def prefix(self, shard: Shard, name: Callable[[int], str]) -> str:
        """What the shard fixes, for people to read. `name` names a vertex of the problem's graph."""
        return "shard " + ".".join(map(str, shard))

    @abstractmethod
    def cost(self, shard: Shard) -> float:
        """A rough guess at the shard's processor seconds, the same on every machine."""

    def ample_bytes(self, shard: Shard) -> float:
        """A rough guess at the memory in which the shard repeats little work; 0 if the plan has none."""
        return 0.0

    @property
    def shared_bytes(self) -> int:
        """Memory that a process needs once, however many threads run shards in it."""
        return 0

    def warm_up(self) -> None:
        """Compile or load the kernels, so that workers do not race to."""

    @abstractmethod
    def run(self, shard: Shard, limits: Limits) -> Tally:
        """Releases the GIL. Raises `ShardTooLarge` or `Cancelled`."""

    def cool_down(self) -> None:
        """Free what finished shards left in this process for the next ones."""

    @abstractmethod
    def finish(self, totals: Totals) -> Answer:
        """The answer, from every top-level shard."""

    def __getstate__(self) -> dict[str, Any]:
        """What a plan has worked out stays behind, so that another process works it out by its own code."""
        own = vars(self).items()
        return {
            name: v for name, v in own if not isinstance(getattr(type(self), name, None), cached_property)
        }

    @cached_property
    def id(self) -> str:
        """The name under which the plan, its shards and its counts are stored."""
        purpose = [] if self.purpose in _NAMED_WITHOUT_PURPOSE else [self.purpose]
        return digest([self.engine, self.revision, self.describe(), *purpose])

    @property
    def fingerprint(self) -> str:
        """Equal for two plans of a question exactly if they may share shards. Each process works it out."""
        return digest([self.engine, self.revision, self.purpose, self.meaning()])

    @property
    def route(self) -> str:
        """Digests, with spaces between them, that name the plan's work up to symmetry.

        Two plans of one engine confirm each other only if each has a digest, and they share none.
        """
        return self.fingerprint


class CountPlan(Plan[int]):
    """A shard has one value, and the count is the sum of them all over `divisor`.

    In a census by so many `columns`, a shard's values are rows instead: the features, and then such a value.
    """

    purpose: ClassVar[str] = "count"

    @property
    def divisor(self) -> int:
        return 1

    @property
    def columns(self) -> int:
        return 0

    def added(self, shards: Iterable[Values]) -> Values:
        return flattened(self._rows(shards), self.columns)

    def census(self, totals: Totals) -> dict[Values, int]:
        """The tours with each row of features that occurs, in order."""
        rows = sorted(self._rows(totals.values()).items())
        return {row: exact_quotient(total, self.divisor) for row, total in rows if total}

    def finish(self, totals: Totals) -> int:
        return sum(self.census(totals).values())

    def _rows(self, shards: Iterable[Values]) -> Counter[Values]:
        rows, columns = Counter[Values](), self.columns
        for values in shards:
            for at in range(0, len(values), columns + 1):
                rows[values[at : at + columns]] += values[at + columns]
        return rows


def flattened(rows: Counter[Values], columns: int) -> Values:
    """The one way to write these rows as a shard's values."""
    return (
        tuple(n for row in sorted(rows) if rows[row] for n in (*row, rows[row])) if columns else (rows[()],)
    )


def exact_quotient(total: int, divisor: int) -> int:
    """The count from the sum of its shards, which the divisor must divide."""
    tours, remainder = divmod(total, divisor)
    if remainder or tours < 0:
        raise Inconsistent(f"the shards do not add up to a whole number of tours (divisor {divisor})")
    return tours


def digest(data: object) -> str:
    return hashlib.sha256(json.dumps(data, sort_keys=True).encode()).hexdigest()[:16]


@cache
def code_digest() -> str:
    """A hash of the engines' source, the same on every system."""
    sources = sorted(Path(__file__).parent.rglob("*.py"), key=Path.as_posix)
    return digest([source.read_text(encoding="utf-8") for source in sources])
