"""Joining a few circuits into one closed tour, as the methods of Vandermonde and of the frame do."""

from collections.abc import Sequence

from tour_engine.finding.effort import Effort
from tour_engine.finding.goal import Goal


def merge(goal: Goal, circuits: Sequence[list[int]], effort: Effort) -> list[int] | None:
    """One cycle, or None if some circuit has no move that runs beside a move of the rest."""
    tour, waiting = circuits[0], list(circuits[1:])
    effort.random.shuffle(waiting)
    stages = []
    while waiting:
        effort.check_clock()
        place = {v: i for i, v in enumerate(tour)}
        for circuit in waiting:
            if joined := _splice(goal, tour, place, circuit):
                tour, (a, b, c, d) = joined[0], map(goal.name, joined[1])
                stages.append(f"Join two circuits: drop {a}-{b} and {c}-{d}, and add {a}-{c} and {b}-{d}.")
                waiting.remove(circuit)
                break
        else:
            return None
    for stage in stages:
        effort.say(stage)
    return tour


def _splice(
    goal: Goal, tour: list[int], place: dict[int, int], circuit: list[int]
) -> tuple[list[int], tuple[int, ...]] | None:
    for way in (circuit, circuit[::-1]):
        for j, c in enumerate(way):
            for a in filter(place.__contains__, goal.neighbours[c]):
                after = place[a] + 1
                b, d = tour[after % len(tour)], way[j - 1]
                if b in goal.neighbours[d]:
                    return tour[:after] + way[j:] + way[:j] + tour[after:], (a, b, c, d)
    return None


def letter(index: int) -> str:
    """A short label for a circuit in a diagram."""
    return chr(ord("a") + index % 26) + "'" * (index // 26)
