"""Joining a few circuits into one closed tour, as the methods of Vandermonde and of the frame do."""

from collections.abc import Mapping, Sequence

from tour_engine.finding.effort import LARGEST_DIAGRAM, Effort
from tour_engine.finding.goal import Goal
from tour_engine.finding.patching import exchange
from tour_engine.model.graph import trace


def merge(goal: Goal, circuits: Sequence[list[int]], effort: Effort) -> list[int] | None:
    """One cycle, or None if some circuit has no move that runs beside a move of the rest."""
    tour, waiting, stages = circuits[0], list(circuits[1:]), []
    effort.random.shuffle(waiting)
    sides = {v: [each[at - 1], each[(at + 1) % len(each)]] for each in circuits for at, v in enumerate(each)}
    next_to = [sides[v] for v in range(goal.size)]
    while waiting:
        effort.check_clock()
        inside = set(tour)
        touching = (
            (each, a, c) for each in waiting for c in each for a in inside.intersection(goal.neighbours[c])
        )
        for circuit, a, c in touching:
            if found := exchange(goal.neighbours, next_to, a, c):
                waiting.remove(circuit)
                tour = trace(next_to, tour[0], next_to[tour[0]][0])
                stages.append(((a, found[0], c, found[1]), [tour, *waiting] * (goal.size <= LARGEST_DIAGRAM)))
                break
        else:
            return None
    for (a, b, c, d), left in stages:
        effort.say(
            "Join two circuits: drop {0}-{1} and {2}-{3}, and add {0}-{2} and {1}-{3}.".format(
                *map(goal.name, (a, b, c, d))
            ),
            lines=list(map(looped, left)),
            added=[(a, c), (b, d)],
            dropped=[(a, b), (c, d)],
        )
    return tour


def looped(circuit: Sequence[int]) -> list[int]:
    """A circuit as a line of a Sketch."""
    return [*circuit, circuit[0]]


def unvisited(labels: Mapping[int, str], path: Sequence[int]) -> dict[int, str]:
    return {v: labels[v] for v in labels.keys() - set(path)}


def letter(index: int) -> str:
    """A short label for a circuit in a diagram."""
    return chr(ord("a") + index % 26) + "'" * (index // 26)
