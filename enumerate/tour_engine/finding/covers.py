"""The moves that some cover by circuits uses, in a graph of two colours. A tour can use no others.

Given one cover, direct its moves from the second colour to the first and all others the opposite way. Another
cover differs by alternating cycles, which are directed cycles here, so a move outside the cover is usable
exactly when its ends are in one strong component. This is Posa's argument about 4 x n boards, for any graph.
"""

from tour_engine.errors import NoTour
from tour_engine.finding.task import Task
from tour_engine.model.graph import Neighbours, distances


def usable_moves(task: Task, graph: Neighbours, cover: Neighbours) -> Neighbours:
    """`graph` without the moves of no cover. Raises NoTour if the rest fall apart."""
    middle = task.size + 1  # The vertex between the two ends of a path belongs to neither colour.
    plain = [[u for u in around if middle not in (u, v)] for v, around in enumerate(graph)]
    side = distances(plain, [0])
    onward = [[u for u in around if (u in cover[v]) == side[v] % 2] for v, around in enumerate(plain)]
    back = [[u for u in around if (u in cover[v]) != side[v] % 2] for v, around in enumerate(plain)]
    component = _strong_components(onward, back)
    usable = [
        [u for u in around if u in cover[v] or component[u] == component[v]] for v, around in enumerate(graph)
    ]
    reach = distances(usable, [0])
    if -1 in reach[: task.size]:
        raise NoTour(
            f"however every square is given its two moves, {task.name(0)} and {task.name(reach.index(-1))} "
            "fall in separate circuits"
        )
    return usable


def _strong_components(onward: Neighbours, back: Neighbours) -> list[int]:
    """Kosaraju's two passes."""
    seen, finished = [False] * len(onward), []
    stack = [(-1, iter(range(len(onward))))]
    while stack:
        for u in stack[-1][1]:
            if not seen[u]:
                seen[u] = True
                stack.append((u, iter(onward[u])))
                break
        else:
            finished.append(stack.pop()[0])
    component = [-1] * len(onward)
    for root in reversed(finished[:-1]):
        queue = [root]
        for v in queue:
            if component[v] < 0:
                component[v] = root
                queue += back[v]
    return component
