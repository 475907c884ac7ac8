"""Graphs in files. The name's ending says which format a file has."""

import logging
import os
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

from knight_tours.formats.edge_lists import named_nodes, read_edge_list
from knight_tours.formats.graphs import MAX_NODES, LabelledGraph, directed, labelled_graph, read_graph
from knight_tours.formats.lazy import Mapped
from knight_tours.formats.sizes import MAX_BOARDS
from knight_tours.formats.text import as_name, errors_begin, read_text
from knight_tours.text import plural, printable, quote
from tour_engine.errors import BadInput, TooLarge

log = logging.getLogger(__name__)

MAX_GRAPH_BYTES = 32 << 20

_AS_AN_EDGE_LIST = "save it as an edge list, and add --one-way"
_MEMBER = re.compile(r"(?i)(.*\.[gs]6)#([0-9]{1,9})")


def is_graph_file(source: str | os.PathLike[str]) -> bool:
    path = os.fspath(source)
    return "\n" not in path and (Path(path).suffix.lower() in _READERS or bool(_MEMBER.fullmatch(path)))


def read_graph_file(source: str | os.PathLike[str], one_way: bool = False) -> list[tuple[str, LabelledGraph]]:
    """Each graph with its name. Where a file has several, `FILE.g6#2` is the second."""
    member = _MEMBER.fullmatch(os.fspath(source))
    path = Path(member[1] if member else source)
    text, name = read_text(path, limit=MAX_GRAPH_BYTES), as_name(path.name)
    with errors_begin(f"cannot read {printable(os.fspath(source))}"):
        graphs = _READERS[path.suffix.lower()](text, one_way)
        numbers = [int(member[2])] if member else range(1, len(graphs) + 1)
        if not numbers or not 1 <= numbers[0] <= len(graphs):
            raise BadInput(f"it holds {plural(len(graphs), 'graph') if graphs else 'no graph'}")
        if len(numbers) > MAX_BOARDS:
            raise TooLarge(f"it has {len(graphs):,} graphs; the limit is {MAX_BOARDS:,}")
        named = [(f"{name}#{number}" if len(graphs) > 1 else name, graphs[number - 1]) for number in numbers]
    graph = named[0][1].graph
    one = f"a graph with {plural(graph.size, 'node')} and {plural(len(graph.edges), 'edge')}"
    log.info("Read %s as %s.", os.fspath(source), plural(len(named), "graph") if named[1:] else one)
    return named


def _numbered(count: str, ends: list[str], one_way: bool) -> LabelledGraph:
    """The graph on the nodes from 1 to `count`."""
    if not re.fullmatch("[0-9]+", count):
        raise BadInput(f"{quote(count)} is not a number of nodes")
    if len(count) > 9 or int(count) > MAX_NODES:
        raise TooLarge(f"it has more than {MAX_NODES:,} nodes, which is the limit")
    nodes = range(1, int(count) + 1)
    numbers = [int(end) if end.isdecimal() and len(end) < 10 else 0 for end in ends]
    if numbers and not (min(numbers) in nodes and max(numbers) in nodes):
        wrong = next(end for end, number in zip(ends, numbers, strict=True) if number not in nodes)
        raise BadInput(f"an edge has {quote(wrong)}, but the nodes are 1 to {count}")
    return labelled_graph(numbers, nodes, one_way)


def _hcp(text: str, one_way: bool) -> list[LabelledGraph]:
    top, section, data = text.upper().partition("EDGE_DATA_SECTION")
    header = {key: value.strip() for key, value in re.findall(r"(?m)^\s*(\w+)[^\S\n]*:?(.*)", top)}
    if header.get("TYPE") == "DHCP" and not one_way:
        raise directed("TYPE: DHCP")
    if header.get("TYPE", "HCP") not in ("HCP", "DHCP"):
        raise BadInput(f"its TYPE is {quote(header['TYPE'])}, not HCP")
    if "FIXED_EDGES" in top or "FIXED_EDGES" in data:
        raise BadInput("it has FIXED_EDGES: take that section out, and ask for those moves with --through")
    if "DIMENSION" not in header or not section or re.search(r"(?m)^ *[0-9]+\s+[0-9]+ *$", top):
        raise BadInput("a TSPLIB HCP file must have a DIMENSION, and all its edges after EDGE_DATA_SECTION")
    form = header.get("EDGE_DATA_FORMAT", "EDGE_LIST")
    data, end, after = data.lstrip(": \t").replace(",", " ").partition("EOF")
    *lists, last = (part.split() for part in re.split(r"-1(?!\S)", data))
    if form not in ("EDGE_LIST", "ADJ_LIST") or (form == "EDGE_LIST" and (lists[1:] or (lists and last))):
        raise BadInput("its EDGE_DATA_FORMAT must be EDGE_LIST, with one -1 at the end, or ADJ_LIST")
    if form == "EDGE_LIST":
        ends, whole = lists[0] if lists else last, bool(lists or end)
    else:
        ends = [node for each in lists for other in each[1:] for node in (each[0], other)]
        whole = not last and bool(end or (lists and not lists[-1]))
    if not whole or len(ends) % 2 or re.search(r"(?m)^\s*[0-9]", after):
        raise BadInput("its edges stop short: they must be complete, and end with -1 or EOF")
    return [_numbered(header["DIMENSION"], ends, one_way)]


def _dimacs(text: str, one_way: bool) -> list[LabelledGraph]:
    text = text.lower()
    if sign := re.search(r"(?m)^ *(a [0-9]+ [0-9]|p (sp|max|min|arc)\b).*", text):
        raise directed(quote(sign[0]), _AS_AN_EDGE_LIST)
    problem = re.search(r"(?m)^\s*p\s+\w+\s+(\S+)\s+(\S+)[^\S\n]*$", text)
    if not problem or re.search(r"(?m)^\s*e\s+[0-9]", text[: problem.start()]):
        raise BadInput("it has no line 'p edge NODES EDGES' before its edges, as a DIMACS file must")
    edge = r"e[^\S\n]+(\S+)[^\S\n]+(\S+)(?:[^\S\n]+[-.0-9]+)?[^\S\n]*(?:[c#%].*)?$"
    if stray := re.compile(rf"(?m)^[^\S\n]*+(?!{edge}|[cn#%]|$).*").search(text, problem.end()):
        line = text.count("\n", 0, stray.start()) + 1
        raise BadInput(
            f"line {line} is {quote(stray[0])}: DIMACS has 'p edge NODES EDGES', then 'e 1 2', ..."
        )
    ends = [end for pair in re.findall(rf"(?m)^[^\S\n]*{edge}", text) for end in pair]
    found = _numbered(problem[1], ends, one_way)
    if problem[2] not in (str(len(ends) // 2), str(len(found.graph.edges))):  # Some list both directions.
        raise BadInput(
            f"it announces {quote(problem[2])} edges, but lists {len(ends) // 2:,}: "
            "if it was not cut short, correct the line that begins with p"
        )
    return [found]


def _codes(text: str, one_way: bool) -> Sequence[LabelledGraph]:
    """graph6 and sparse6 have a graph on each line."""
    lines = enumerate((re.sub(">>(graph|sparse)6<<", "", line).strip() for line in text.split("\n")), 1)
    return Mapped(
        partial(_code, one_way),
        [(number, line) for number, line in lines if line and not line.startswith("#")],
    )


def _code(one_way: bool, line: tuple[int, str]) -> LabelledGraph:
    import networkx

    number, code = line
    if code.startswith(("&", ">>digraph6<<")):
        raise directed("digraph6", _AS_AN_EDGE_LIST)
    if code.startswith(":~~") and code[3:9] > "??BsH?":  # the limit, as sparse6 writes it
        raise TooLarge(f"it has more than {MAX_NODES:,} nodes, which is the limit")
    read = getattr(networkx, "from_sparse6_bytes" if code.startswith(":") else "from_graph6_bytes")
    with suppress(networkx.NetworkXError, ValueError, IndexError):
        if re.fullmatch(":?[?-~]+", code):
            return read_graph(read(code.encode()), one_way)
    raise BadInput(f"line {number} is not a whole graph in graph6 or sparse6: {quote(code)}")


def _markup(form: str, text: str, one_way: bool) -> list[LabelledGraph]:
    """GraphML, and GML, whose nodes go by their labels if each has its own."""
    import networkx

    if len(re.findall(r"<graph[\s>]", text)) > 1:
        raise BadInput("it has several graphs: give each its own file")
    try:
        if form == "GML":
            graph = networkx.parse_gml(text.encode("ascii", "xmlcharrefreplace").decode(), label="id")
        else:
            graph = networkx.parse_graphml(text.strip())
    except Exception as error:  # networkx lets its parsers' errors through, of many classes.
        raise BadInput(f"it is not valid {form}: {quote(str(error))}") from None
    if graph.is_directed() and not one_way:
        raise directed(f"its {form} says so")
    names = [str(data.get("label", node) if form == "GML" else node) for node, data in graph.nodes.items()]
    label = dict(
        zip(graph, named_nodes(names if len(set(names)) == len(names) else [*map(str, graph)]), strict=True)
    )
    return [read_graph(networkx.relabel_nodes(graph, label), one_way)]


_READERS: dict[str, Callable[[str, bool], Sequence[LabelledGraph]]] = {
    **dict.fromkeys((".edges", ".edgelist"), lambda text, one_way: [read_edge_list(text, one_way)]),
    ".hcp": _hcp,
    **dict.fromkeys((".col", ".clq", ".edge"), _dimacs),
    **dict.fromkeys((".g6", ".s6", ".d6"), _codes),
    ".graphml": partial(_markup, "GraphML"),
    ".gml": partial(_markup, "GML"),
}
ENDINGS = ", ".join(ending for ending in _READERS if ending != ".d6")
