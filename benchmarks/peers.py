"""The counts beside Graphillion (if installed: pip install graphillion) and any other program.

A peer is NAME=COMMAND. These stand for parts of the question in the command:

  {rows} {cols} {kind}   the board, and closed or open; or cycles or paths, which have any length
  {edges}                a file with the knight's moves, two square numbers from 0 on each line

Write NAME:closed=COMMAND or NAME:open=COMMAND for a program that counts one kind. A peer is right if its
output has the count, directed or not, as a number of its own. For example:

  python benchmarks/peers.py --peer 'mine:closed=./cycles {edges}' --count 7x8:closed --seconds 60
"""

import argparse
import json
import re
import shlex
import sys
import tempfile
from importlib.util import find_spec
from pathlib import Path

from measure import Measurement, measure

from counting import median, warm_up
from knight_tours.settings import parse_memory
from tour_engine.model.board import Board

COUNTS = ["5x5:open", "6x7:closed", "6x8:closed", "6x7:open", "7x8:closed", "7x7:open", "8x8:closed"]
JOBS = 2
KINDS = {"closed": "closed", "open": "open", "cycles": "closed --length any", "paths": "open --length any"}


def graphillion(rows: int, cols: int, kind: str, order: str) -> int:
    """The undirected count. `order` is one of Graphillion's own, or a file with a row and column a line."""
    from graphillion import GraphSet

    edges = [(u + 1, v + 1) for u, v in Board(rows, cols).graph.edges]
    if kind in ("open", "paths"):  # Paths are the cycles through one more vertex, joined to all.
        edges += [(v + 1, rows * cols + 1) for v in range(rows * cols)]
    if order not in ("greedy", "bfs", "dfs", "as-is"):
        squares = [
            int(r) * cols + int(c) + 1 for r, c in map(str.split, Path(order).read_text().splitlines())
        ]
        edges.sort(key=lambda edge: sorted(map([*squares, rows * cols + 1].index, edge)))
        order = "as-is"
    GraphSet.set_universe(edges, traversal=order)
    cycles = GraphSet.cycles(is_hamilton=kind in ("closed", "open"))
    return int((cycles.including(rows * cols + 1) if kind == "paths" else cycles).len())


def compare(ours: Measurement, theirs: Measurement, answers: set[str]) -> str:
    ratios = (
        f"{theirs.wall_seconds / ours.wall_seconds:.1f} times our time, "
        f"{theirs.cpu_seconds / ours.cpu_seconds:.1f} times per core"
    )
    if theirs.stopped:
        return f"{theirs}; over {ratios}"
    if theirs.status != 0:
        return f"failed with status {theirs.status} after {theirs}: {theirs.stderr.strip()[-200:]}"
    if not answers & set(re.findall(r"[0-9]+", theirs.stdout + "\n" + theirs.stderr)):
        return f"{theirs}; THE COUNT IS NOT IN ITS OUTPUT"
    return f"{theirs}; {ratios}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--peer", action="append", default=[], metavar="NAME=COMMAND")
    parser.add_argument("--count", action="append", metavar="RxC:KIND", help=f"by default {' '.join(COUNTS)}")
    parser.add_argument("--seconds", type=float, default=120, help="each peer's cap on time (120)")
    parser.add_argument(
        "--memory", type=parse_memory, default="8GiB", help="each peer's cap on memory (8GiB)"
    )
    parser.add_argument("--repeats", type=int, default=3, help="runs of knight-tours to take the median of")
    parser.add_argument("--no-graphillion", action="store_true")
    parser.add_argument("--order", action="append", help="Graphillion's: greedy, bfs, dfs, as-is or a file")
    parser.add_argument("--graphillion", nargs=4, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.graphillion:
        rows, cols, kind, order = options.graphillion
        print(graphillion(int(rows), int(cols), kind, order))
        return
    counts = [re.fullmatch(rf"(\d+)x(\d+):({'|'.join(KINDS)})", text) for text in options.count or COUNTS]
    if not all(counts) or not all("=" in peer for peer in options.peer):
        parser.error("write a count as 7x8:closed, and a peer as NAME=COMMAND")
    peers = [(name, shlex.split(command)) for name, command in (peer.split("=", 1) for peer in options.peer)]
    if not options.no_graphillion:
        if find_spec("graphillion"):
            command = [sys.executable, __file__, "--graphillion", "{rows}", "{cols}", "{kind}"]
            peers += [(f"Graphillion, {order}", [*command, order]) for order in options.order or ["greedy"]]
        else:
            print("Graphillion is not installed, and is left out.")
    warm_up()
    for rows, cols, kind in (match.groups() for match in counts if match):
        ours = median(f"{rows}x{cols} --kind {KINDS[kind]} --undirected", options.repeats, JOBS)
        tours = int(json.loads(ours.stdout)["tours"])
        print(f"{kind} {rows}x{cols} = {tours} undirected\n  {'knight-tours':14} {ours}", flush=True)
        with tempfile.TemporaryDirectory() as folder:
            edges = Path(folder, "edges.txt")
            edges.write_text("".join(f"{u} {v}\n" for u, v in Board(int(rows), int(cols)).graph.edges))
            fields = {"{rows}": rows, "{cols}": cols, "{kind}": kind, "{edges}": str(edges)}
            for label, words in peers:
                name, _, only = label.partition(":")
                if only in ("", kind):
                    command = [re.sub(r"\{\w+\}", lambda m, f=fields: f.get(m[0], m[0]), w) for w in words]
                    try:
                        theirs = measure(command, seconds=options.seconds, memory=options.memory)
                    except OSError as error:
                        sys.exit(f"cannot start {name}: {error}")
                    print(f"  {name:14} {compare(ours, theirs, {str(tours), str(2 * tours)})}", flush=True)


if __name__ == "__main__":
    main()
