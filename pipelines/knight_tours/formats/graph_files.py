"""Graphs in files: TSPLIB's HCP, DIMACS, graph6, and an edge a line. The name's ending says which."""

import logging
import os
import re
from collections.abc import Callable, Hashable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from knight_tours.formats.graphs import read_graph
from knight_tours.formats.sizes import MAX_BOARDS
from knight_tours.formats.text import read_text
from knight_tours.text import plural, quote
from tour_engine.errors import BadInput, KnightToursError, TooLarge
from tour_engine.graph import Graph

log = logging.getLogger(__name__)

MAX_GRAPH_BYTES = 32 << 20
MAX_NODES = 1_000_000

_Lines = Sequence[tuple[int, str]]
"""The lines that are not blank, with their numbers."""
_Neighbours = dict[Hashable, list[Hashable]]
_NODE = re.compile(r'"[^"]*"|\([^()]*\)|[^\s,;|"]+')
_HEADERS = re.compile(r"(source|target|from|to|src|dst|start|end|head|tail|(node|vertex|id)_?[12ab]?)", re.I)


class NamedGraph(NamedTuple):
    name: str
    graph: Graph
    labels: tuple[Hashable, ...]


def is_graph_file(source: str | os.PathLike[str]) -> bool:
    return Path(source).suffix.lower() in _READERS and "\n" not in os.fspath(source)


def read_graph_file(source: str | os.PathLike[str]) -> list[NamedGraph]:
    """The file's graph. A graph6 file may hold several, one a line, which are then numbered like a range."""
    path, text = Path(source), read_text(source, limit=MAX_GRAPH_BYTES)
    lines = [(number, line.strip()) for number, line in enumerate(text.split("\n"), 1) if line.strip()]
    try:
        graphs = [read_graph(each) for each in _READERS[path.suffix.lower()](lines)]
        if not graphs:
            raise BadInput("it holds no graph")
    except KnightToursError as error:
        raise type(error)(f"cannot read {os.fspath(source)}: {error}") from None
    name, (graph, _) = "".join(mark if mark.isprintable() else "_" for mark in path.name), graphs[0]
    one = f"a graph with {plural(graph.size, 'node')} and {plural(len(graph.edges), 'edge')}"
    log.info("Read %s as %s.", os.fspath(source), plural(len(graphs), "graph") if graphs[1:] else one)
    return [NamedGraph(f"{name}#{n}" if graphs[1:] else name, *each) for n, each in enumerate(graphs, 1)]


def _directed(sign: str) -> BadInput:
    return BadInput(f"it is a directed graph ({sign}), but tours need an undirected one")


def _numbered_nodes(count: str) -> _Neighbours:
    if not re.fullmatch("[0-9]+", count):
        raise BadInput(f"{quote(count)} is not a number of nodes")
    if len(count) > 9 or int(count) > MAX_NODES:
        raise TooLarge(f"it has more than {MAX_NODES:,} nodes, which is the limit")
    return {node: [] for node in range(1, int(count) + 1)}


def _numbered(word: str, nodes: _Neighbours, line: int) -> int:
    if not re.fullmatch("[0-9]{1,9}", word) or int(word) not in nodes:
        raise BadInput(f"line {line} has {quote(word)}, but the nodes are 1 to {len(nodes)}")
    return int(word)


def _hcp(lines: _Lines) -> Iterator[_Neighbours]:
    header, rest = {}, iter(lines)
    for _, line in rest:
        key, _, value = re.sub(r"^(\w+)\s*:?\s*", r"\1:", line.upper()).partition(":")
        header[key] = value
        if key == "EDGE_DATA_SECTION":
            break
    if header.get("TYPE") in ("ATSP", "SOP", "DHCP"):
        raise _directed(f"TYPE: {header['TYPE']}")
    if header.get("TYPE", "HCP") != "HCP":
        raise BadInput(f"its TYPE is {quote(header['TYPE'])}, not HCP")
    if any(re.match("FIXED_EDGES", line, re.I) for _, line in lines):
        raise BadInput("it has FIXED_EDGES: take that section out, and ask for those moves with --through")
    for key in ("DIMENSION", "EDGE_DATA_SECTION"):
        if key not in header:
            raise BadInput(f"it has no {key}, as a TSPLIB HCP file must")
    nodes, lists = _numbered_nodes(header["DIMENSION"]), header.get("EDGE_DATA_FORMAT") == "ADJ_LIST"
    node = None
    for number, word in ((number, word) for number, line in rest for word in line.replace(",", " ").split()):
        if word.upper() == "EOF" or (word == "-1" and node is None):
            if node is None:
                yield nodes
                return
            break
        if word == "-1" and lists:
            node = None
        elif node is None:
            node = _numbered(word, nodes, number)
        else:
            nodes[node].append(_numbered(word, nodes, number))
            node = node if lists else None
    raise BadInput("its edges stop short: they must be complete, and end with -1 or EOF")


def _dimacs(lines: _Lines) -> Iterator[_Neighbours]:
    nodes, stated, edges = None, "", []
    for number, line in lines:
        sort, *words = line.lower().split()
        if sort == "a" or (sort == "p" and words[:1] in (["sp"], ["max"], ["min"], ["arc"])):
            raise _directed(f"line {number} is {quote(line)}")
        if sort == "p" and len(words) == 3 and nodes is None:
            nodes, stated = _numbered_nodes(words[1]), words[2]
        elif sort == "e" and len(words) >= 2 and nodes is not None:
            edges.append([_numbered(word, nodes, number) for word in words[:2]])
        elif sort == "e" or (nodes is not None and sort[0] not in "cn#%"):
            raise BadInput(
                f"line {number} is {quote(line)}: DIMACS has 'p edge NODES EDGES', then 'e 1 2', ..."
            )
    if nodes is None:
        raise BadInput("it has no line 'p edge NODES EDGES', as a DIMACS file must")
    # Some files list each edge in both directions, and some count it twice.
    different = len(set(map(frozenset, edges)))
    if stated not in map(str, (len(edges), different, 2 * different)):
        raise BadInput(f"it announces {quote(stated)} edges, but lists {len(edges):,}")
    for u, v in edges:
        nodes[u].append(v)
    yield nodes


def _graph6(lines: _Lines) -> Iterator[object]:
    import networkx

    if len(lines) > MAX_BOARDS:
        raise TooLarge(f"it has {len(lines):,} graphs; the limit is {MAX_BOARDS:,}")
    for number, line in lines:
        if line.startswith(("&", ">>digraph6<<")):
            raise _directed("digraph6")
        code = line.removeprefix(">>graph6<<")
        if not code or code.startswith("#"):
            continue
        try:
            if not re.fullmatch("[?-~]+", code):
                raise ValueError
            yield networkx.from_graph6_bytes(code.encode())
        except (networkx.NetworkXError, ValueError, IndexError):
            raise BadInput(f"line {number} is not a whole graph in graph6: {quote(line)}") from None


def _edge_list(lines: _Lines) -> Iterator[list[tuple[Hashable, ...]]]:
    """networkx passes over the lines that it cannot read, which would change the count without a word."""
    rows = []
    for number, line in lines:
        if re.search(r"->|<-|\u2192|^[%#]\s*(asym|directed)\b", line, re.I):
            raise _directed(f"line {number} is {quote(line)}")
        plain = re.sub(r"(^|\s)[#%].*|\s\{.*\}$", "", line)
        words = [re.sub(r'"|(?<=,) ', "", word) for word in _NODE.findall(plain) if word not in ("-", "--")]
        if words:
            rows.append((number, line, re.split("--?", words[0]) if len(words) == 1 else words))
    if rows[1:] and _is_heading(rows[0][2], [words for _, _, words in rows[1:]]):
        del rows[0]
    weighted = all(len(words) == 3 and re.fullmatch(r"[-+.0-9e]+", words[2]) for _, _, words in rows)
    for number, line, words in rows:
        if len(words) != 2 + weighted or not all(words):
            raise BadInput(f"line {number} is not an edge, which is two nodes: {quote(line)}")
    edges = [words[:2] for _, _, words in rows]
    if edges[2:] and edges[0] == [
        str(len({node for edge in edges[1:] for node in edge})),
        str(len(edges) - 1),
    ]:
        raise BadInput(
            f"line {rows[0][0]} could be an edge, or the numbers of nodes and edges: "
            "put # before it if it is no edge, or else move it down"
        )
    whole = all(re.fullmatch("0|-?[1-9][0-9]{0,17}", node) for edge in edges for node in edge)
    yield [tuple(map(int, edge) if whole else edge) for edge in edges]


def _is_heading(first: list[str], others: list[list[str]]) -> bool:
    """A title or the names of columns: words that name no node elsewhere, and do not look like the nodes."""
    nodes = {node for words in others for node in words[:2]}
    if not nodes.isdisjoint(first[:2]) or first[0].isdigit():
        return False
    return len(first) != len(others[0]) or all(map(str.isdigit, nodes)) or bool(_HEADERS.fullmatch(first[0]))


_READERS: dict[str, Callable[[_Lines], Iterator[object]]] = {
    ".hcp": _hcp,
    ".col": _dimacs,
    ".g6": _graph6,
    ".d6": _graph6,
    ".edges": _edge_list,
    ".edgelist": _edge_list,
}
