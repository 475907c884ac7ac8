"""The method of quarters (Roget 1840, Polignac 1861): cover four systems of squares one after another.

Every 4x4 quarter is lettered alike, and the squares of one letter form a system. A move between systems
always joins a consonant to a vowel, so the systems are taken by turns, the start's first and the end's last.
If the start and the end are of the same sort, the end and a square beside it are kept back, the rest is
covered as far as a square of the other sort that touches them, and they come last.
"""

from tour_engine.errors import BadInput, Unfinished
from tour_engine.finding.classical.circuits import unvisited
from tour_engine.finding.effort import Effort
from tour_engine.finding.goal import Goal
from tour_engine.finding.obstacles import examine
from tour_engine.finding.solver import attempt

_QUARTER = ("leap", "aple", "elpa", "pael")
_TWIN = {"l": "p", "p": "l", "e": "a", "a": "e"}
_ATTEMPTS = 200


def quarters(goal: Goal, effort: Effort) -> list[int]:
    board = goal.rectangle_for("quarters")
    if board.rows % 4 or board.cols % 4 or min(board.rows, board.cols) < 8:
        raise BadInput(
            "the method of quarters needs sides of 8, 12, 16, ..., to cut the board into 4x4 parts"
        )
    examine(goal.task())
    letters = [_QUARTER[row % 4][col % 4] for row, col in board.cells]
    labels = dict(enumerate(letters))
    shapes = "The four squares of l or p in a quarter form a diamond, and those of e or a form a square."
    effort.say(f"Give every 4x4 quarter the same letters. {shapes}", labels=labels)
    vowel = [letter in "ea" for letter in letters]
    choose = effort.random.choice
    first = goal.start or 0
    colour = [(row + col) % 2 for row, col in board.cells]
    lasts = [v for v in goal.lasts(first) if colour[v] != colour[first]]
    lasts = [v for v in lasts if vowel[v] != vowel[first]] or lasts
    for _ in range(_ATTEMPTS):
        tail = [choose(lasts)]
        if vowel[tail[0]] == vowel[first]:
            beside = choose([u for u in goal.neighbours[tail[0]] if letters[u] == letters[tail[0]]])
            before = [u for u in goal.neighbours[beside] if vowel[u] != vowel[first]]
            if beside == first or not before:
                continue
            tail = [choose(before), beside, tail[0]]
        if parts := _cover(goal, effort, letters, first, tail):
            if len(tail) > 1:
                x, y, z = map(goal.name, tail)
                effort.say(f"The ends are of the same sort, so aim at {x} and keep {y} and {z} for last.")
            path: list[int] = []
            for part in parts:
                path += part
                ends = f"from {goal.name(part[0])} to {goal.name(part[-1])}"
                caption = f"Visit the squares marked {letters[part[0]]}, {ends}."
                effort.say(caption, path, labels=unvisited(labels, path), chosen=part)
            return path + tail[1:]
    raise Unfinished(f"gave up: the method of quarters failed {_ATTEMPTS} times; the auto method is surer")


def _cover(
    goal: Goal, effort: Effort, letters: list[str], first: int, tail: list[int]
) -> list[list[int]] | None:
    """A path through each system in turn, from `first` to `tail[0]`, without the rest of `tail`."""
    order = [letters[first], _TWIN[letters[tail[0]]], _TWIN[letters[first]], letters[tail[0]]]
    systems = [[v for v in range(goal.size) if letters[v] == own and v not in tail[1:]] for own in order]
    whole, parts = goal.task(), []
    for system, following in zip(systems, [*systems[1:], []], strict=True):
        entries = set(following) - {tail[0]}
        exits = [v for v in system if v != first and not entries.isdisjoint(goal.neighbours[v])]
        path = attempt(whole.within(system, first, exits if following else tail[:1]), effort)
        if path is None:
            return None
        parts.append([system[i] for i in path])
        if following:
            first = effort.random.choice([u for u in goal.neighbours[parts[-1][-1]] if u in entries])
    return parts
