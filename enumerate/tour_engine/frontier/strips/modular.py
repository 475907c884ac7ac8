"""Every length of a strip modulo one number of the caller's choice, in a single pass."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

from tour_engine.errors import BadInput
from tour_engine.frontier.strips.plan import StripPlan
from tour_engine.plans import Shard, Totals, exact_quotient


@dataclass(frozen=True)
class ResiduePlan(StripPlan):
    """A strip counts every tour twice, so the pass works modulo twice `modulus`."""

    purpose: ClassVar[str] = "residues"

    modulus: int

    def __post_init__(self) -> None:
        if self.modulus >> (bits := self._count_bits - 1):
            raise BadInput(f"for this strip the prime must be below 2^{bits}, which is {1 << bits:,}")

    @property
    def states(self) -> float:
        """The planner's guess at the states between two columns, which bound a recurrence's order."""
        return self._band.states

    def describe(self) -> dict[str, Any]:
        return super().describe() | {"modulus": self.modulus}

    def further_shards(self, totals: Totals) -> Sequence[Shard]:
        return []

    def _modulus(self, shard: Shard) -> int:
        return 2 * self.modulus

    def finish(self, totals: Totals) -> dict[int, int]:
        residues = {}
        for term, length in enumerate(self.lengths):
            doubled, *closed = totals[0,][term :: len(self.lengths)]
            doubled = (doubled - self.board.rows * length * sum(closed)) % (2 * self.modulus)
            residues[length] = exact_quotient(doubled, 2) * (1 + self.directed) % self.modulus
        return residues
