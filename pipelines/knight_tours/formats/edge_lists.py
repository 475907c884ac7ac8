"""Graphs written an edge a line. networkx passes over the lines that it cannot read; this refuses them."""

import re
import unicodedata
from collections import Counter
from collections.abc import Hashable, Sequence
from itertools import dropwhile, pairwise
from typing import NamedTuple

from knight_tours.formats.graphs import LabelledGraph, directed, labelled_graph
from knight_tours.formats.text import plain_number
from knight_tours.text import quote
from tour_engine.errors import BadInput

_WHOLE = re.compile(r'"(?:[^"]|"")*"|\([^()]*\)')
_AFTER = re.compile(r"""(?<![^\s,;|])[#%].*|[\s,;]\{(?:\}|_|').*""")  # a comment, or networkx's attributes
_SEPARATORS = [re.compile(each) for each in (";", ",", r"\|", r"\t+", r"-*->|\u2192|--| - ", r"\s+", "-")]
_BROKEN = re.compile(r'^[\[{]|^[^\[{(]*[\]})]|\([^)]*$|:$|"|--|\t|^[0-9.]+ [0-9. ]+$|^$')
_NUMBER = re.compile(r"[-+]?([0-9]+[.,]?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?")
_SOURCE = re.compile(r"source|from|src|start|tail|(node|vertex|id)[_ ]?[1a]", re.IGNORECASE)
_TARGET = re.compile(r"target|to|dst|end|head|(node|vertex|id)[_ ]?[2b]", re.IGNORECASE)
_PLAIN = re.compile(r"(?:[0-9]++[ \t,][0-9]++\n)*+")


class _Line(NamedTuple):
    number: int
    text: str
    fields: list[str]
    spaced: bool
    """Whether only spaces part its fields."""

    @property
    def is_edge(self) -> bool:
        """Whether it could be one: two nodes, and perhaps a weight."""
        return len(self.fields) == 2 or (len(self.fields) == 3 and bool(_NUMBER.fullmatch(self.fields[2])))


def read_edge_list(text: str, one_way: bool) -> LabelledGraph:
    text = unicodedata.normalize("NFC", text).rstrip() + "\n"
    if (sign := re.search(r"(?im)^[%#] *(asym|directed)\b.*", text)) and not one_way:
        raise directed(quote(sign[0]))
    # After their first lines, most large files are plain pairs of numbers, which need no look at each line.
    head = re.match(r"(?:.*\n){50}", text)
    cut = head.end() if head and _PLAIN.fullmatch(text, head.end()) else len(text)
    lines = [line for each in enumerate(text[:cut].split("\n"), 1) if (line := _line(*each, one_way)).fields]
    margin = min((line.fields.index(next(filter(None, line.fields))) for line in lines), default=0)
    lines = [line._replace(fields=line.fields[margin:]) for line in lines] if margin else lines
    plain = text[cut:].replace(",", " ").split()
    return labelled_graph(
        named_nodes((_under_header(lines) or _without_header(lines, plain)) + plain), (), one_way
    )


def named_nodes(names: Sequence[str]) -> list[Hashable]:
    """Whole numbers if all the names are, so that they go in order. `2` and `2.0` are then one node."""
    plain = {name: name if name.isdecimal() else plain_number(name) for name in set(names)}
    if all(map(re.compile("0|-?[1-9][0-9]{0,17}").fullmatch, plain.values())):
        return list(map({name: int(number) for name, number in plain.items()}.__getitem__, names))
    spellings: dict[str, str] = {}
    for name, number in sorted(plain.items()):
        word = unicodedata.normalize("NFKC", name).casefold().rstrip(".") if name[2:] else name
        if (other := spellings.setdefault(number.lstrip("0") if number.isdecimal() else word, name)) != name:
            raise BadInput(
                f"{quote(other)} and {quote(name)} could be one node or two: "
                "spell them alike if they are one, and give them names that differ more if not"
            )
    return list(names)


def _line(number: int, text: str, one_way: bool) -> _Line:
    """The first of the separators that a line has parts it, so names may have the later ones."""
    text = re.sub(r'[,;]"\{.*\}"$', "", text.strip(" "))
    bare = _WHOLE.sub(lambda whole: "_" * len(whole[0]), text)
    after = _AFTER.search(bare)
    bare = bare[: after.start() if after else None].rstrip(",;| \t")
    if "<-" in bare or (re.search(r"(?i)->|\u2192|[,;\t]directed\b", bare) and not one_way):
        raise directed(f"line {number} is {quote(text)}", "add --one-way, and let every arrow point right")
    if re.fullmatch(r"p \w+ [0-9]+ [0-9]+", bare):
        raise BadInput("it is in the DIMACS format: give it a name that ends in .col")
    if after and re.match(r"[#%]\S", after[0]) and re.search(r"[,;|\t].*[^\W\d_]$|^[^\W\d]+$", bare):
        raise BadInput(
            f"{quote(after[0])} in line {number} could be a comment or part of a name: "
            f"put a space after {after[0][0]}, or the name in double quotes"
        )
    separator = next((each for each in _SEPARATORS if each.search(bare.strip())), _SEPARATORS[0])
    cuts = [(0, 0), *(found.span() for found in separator.finditer(bare)), (len(bare), 0)]
    fields = [text[a:b].strip() for (_, a), (b, _) in pairwise(cuts)]
    fields = [_name(field) for field in fields if field or separator in _SEPARATORS[:4]]
    return _Line(number, text, fields if any(fields) else [], separator is _SEPARATORS[5])


def _name(field: str) -> str:
    name = field[1:-1].replace('""', '"').strip() if re.fullmatch('".*"', field) else field
    return name.replace(", ", ",") if name.startswith("(") else name


def _nodes(line: _Line, columns: Sequence[int], fits: bool) -> list[str]:
    names = [line.fields[col] for col in columns if col < len(line.fields)]
    broken = (not name or (_BROKEN.search(name) and f'"{name[0]}' not in line.text) for name in names)
    if not fits or len(names) < 2 or any(broken):
        raise BadInput(f"line {line.number} is not an edge, which is two nodes as in 1,2: {quote(line.text)}")
    return names


def _under_header(lines: list[_Line]) -> list[str]:
    """The nodes in the columns that a header names, or in those after the index that pandas writes."""
    for at, header in enumerate(lines[:10]):
        named = [
            col
            for word in (_SOURCE, _TARGET)
            for col, name in enumerate(header.fields)
            if word.fullmatch(name)
        ]
        rest = [line for line in lines[at:] if line.fields != header.fields]
        width = len(header.fields)
        if (
            (named[1:] or (width > 2 and not header.fields[0]))
            and rest
            and not (header.spaced and width > len(rest[0].fields))
        ):
            columns = named[:2] if named[1:] else (1, 2)
            ends = [
                name
                for line in rest
                for name in _nodes(line, columns, len(line.fields) <= width or line.is_edge)
            ]
            if ends[2:] and set(ends[:2]).isdisjoint(ends[2:]):  # as a row of units would be
                raise _edge_or_title(rest[0])
            for title in lines[:at]:
                if title.is_edge and not set(ends).isdisjoint(title.fields) and title.spaced == header.spaced:
                    raise _edge_or_title(title)
            return ends
    return []


def _without_header(lines: list[_Line], plain: list[str]) -> list[str]:
    """The nodes of the lines between the titles. `plain` has those of the lines that follow."""
    edges, width = [line for line in lines if line.is_edge], 2
    if edges:
        uses = Counter(plain_number(name) for line in edges for name in line.fields[:2]) + Counter(plain)
        usual = edges[len(edges) // 2]
        lines = list(dropwhile(lambda line: _is_title(line, usual, uses), lines))
        if not plain:
            lines = list(dropwhile(lambda line: _is_title(line, usual, uses), reversed(lines)))[::-1]
            width = len(usual.fields)
    ends = [
        name for line in lines for name in _nodes(line, (0, 1), line.is_edge and len(line.fields) == width)
    ]
    indexes = ([str(first + at) for at in range(len(lines))] for first in (0, 1))
    if width == 3 and lines[2:] and (ends[::2] in indexes or len(set(ends[::2])) == 1):
        raise BadInput(
            "any two of the three columns could be the nodes: name them in a first line, "
            "such as source,target,weight or index,source,target"
        )
    return ends


def _is_title(line: _Line, usual: _Line, uses: Counter[str]) -> bool:
    """Whether a line at the start or the end is no edge. `uses` counts each node's edges."""
    own = [plain_number(name) for name in line.fields[:2]]
    numbers = [bool(_NUMBER.fullmatch(name)) for name in own]
    numbered = all(map(_NUMBER.fullmatch, usual.fields[:2]))
    if not line.is_edge:  # With a node at either end it is a mistyped edge.
        return not (numbers[0] or uses[own[0]] or (uses[line.fields[-1]] and not numbered))
    shared = sum(uses[name] > own.count(name) for name in own)
    if numbered and all(numbers):
        # The counts of nodes and edges, or the header that pandas gives to columns without names.
        nodes, edges = len(uses - Counter(own)), uses.total() // 2 - 1
        counts = own[1] == str(edges) and own[0].isdecimal() and int(own[0]) >= nodes
        unnamed = line.text in ("0,1", "0,1,2") and uses["0"] == 1
        doubtful = line.number < usual.number and (counts or unnamed)
    elif numbered or (len(line.fields), line.spaced) != (len(usual.fields), usual.spaced):
        if not shared:
            return True
        doubtful = shared == 1
    else:
        doubtful = not shared and uses.total() > 2
    if doubtful:
        raise _edge_or_title(line)
    return False


def _edge_or_title(line: _Line) -> BadInput:
    return BadInput(
        f"line {line.number}, {quote(line.text)}, could be an edge, or else a title, a header or the numbers "
        "of nodes and edges: put # before it if it is no edge, and write it twice if it is one"
    )
