"""A greedy order that keeps the frontier narrow, for graphs too long for annealing to rearrange."""

from collections.abc import Sequence

from tour_engine.cycles.multigraph import Cycles
from tour_engine.frontier.planner.anneal import CUT
from tour_engine.frontier.words import SLOTS

GIVE_UP_WIDTH = 2 * SLOTS
"""No annealing brings a frontier this wide back within the engine's limit."""


def narrow_order(cycles: Cycles, sides: Sequence[int], half: int) -> list[int] | None:
    """The half's vertices in an order of elimination; None if the frontier grows hopelessly wide.

    It is built backward from the cut. The frontier vertex with the fewest eliminated neighbours gets them
    back, and so leaves the frontier. That follows one arm of a branching shape to its end before the next.
    """
    eliminated = {v for v, side in enumerate(sides) if side == half}

    def waiting_for(v: int) -> set[int]:
        return {cycles.other_end(edge, v) for edge in cycles.incident[v]} & eliminated

    frontier = {v: waiting_for(v) for v, side in enumerate(sides) if side == CUT}
    backward = []
    while frontier := {v: waiting for v, waiting in frontier.items() if waiting}:
        if len(frontier) > GIVE_UP_WIDTH:
            return None
        _, restored = min((len(waiting), min(waiting)) for waiting in frontier.values())
        eliminated.remove(restored)
        backward.append(restored)
        for waiting in frontier.values():
            waiting.discard(restored)
        frontier[restored] = waiting_for(restored)
    return sorted(eliminated) + backward[::-1]
