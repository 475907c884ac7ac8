"""One shard's count: its schedule, its two halves, and their join.

Each half is swept for as long as its counts fit their bits, which is usually to the cut. If it is not, the
steps that are left are taken in *passes*. The first rounds its counts up, and so ends in a proven upper
bound. That bound says how many passes modulo primes give the exact count.
"""

from collections.abc import Sequence

from tour_engine.frontier.joining import join, meeting_of
from tour_engine.frontier.layout import Pins
from tour_engine.frontier.residues import combine, moduli_for
from tour_engine.frontier.rules import Program
from tour_engine.frontier.schedule import Schedule, bits_of, make_schedule
from tour_engine.frontier.sweeper import Level, Sweeper
from tour_engine.frontier.workspace import Workspace


def count_cycles(space: Workspace, program: Program, pins: Pins) -> int:
    """The shard's weighted count."""
    schedule = make_schedule(space, program, pins, space.tuning.mirrors)
    if schedule is None:
        return 0
    sweeper = Sweeper(space, schedule.pairs)
    return count_from(sweeper, schedule, [sweeper.start() for _ in schedule.halves])


def count_from(sweeper: Sweeper, schedule: Schedule, levels: Sequence[Level]) -> int:
    """From these exact levels, at which the schedule's halves start. It uses up their stages."""
    halves = [
        (sweeper.while_exact(level, stages), stages)
        for level, stages in zip(levels, schedule.halves, strict=True)
    ]

    def one_pass(modulus: int) -> tuple[int, int]:
        last = [sweeper.last_level(level, stages, modulus) for level, stages in halves]
        return join(sweeper, meeting_of(sweeper, schedule, last), schedule), last[0].scale + last[-1].scale

    total, scale = one_pass(0)
    if scale == 0:
        return total
    bits = min(bits_of(sweeper.space, stages[0]) for _, stages in halves if stages)
    moduli = moduli_for(total << scale, bits)
    return combine([one_pass(modulus)[0] for modulus in moduli], moduli, total << scale)
