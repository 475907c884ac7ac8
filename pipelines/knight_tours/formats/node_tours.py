"""Tours of a graph as text: the nodes' names in order, our own JSON lines, or a TSPLIB tour."""

import json
import re
from collections.abc import Collection, Sequence
from contextlib import suppress

from knight_tours.formats.lazy import Mapped
from knight_tours.formats.lists import read_lists
from knight_tours.formats.text import clean_text, plain_number
from knight_tours.formats.tours import json_lines, recorded_tour
from knight_tours.text import quote
from tour_engine.errors import BadInput

_WORD = re.compile(r'"(?:[^"\\]|\\.)*"|\([^()]*\)|[^\s,;|\[\]"]+')
_BETWEEN = re.compile(r"[\s,()'{}\->\u2013\u2014\u2192]+")


def parse_node_lists(text: str, nodes: Collection[str]) -> Sequence[list[str]]:
    """Each tour in `text`, read when it is wanted. A name may be in double quotes, as JSON writes it."""
    text = clean_text(text)
    if lines := json_lines(text):
        return Mapped(lambda line: recorded_tour(line)[0], lines)
    if section := re.search(r"(?s)(?:TOUR|EDGE_DATA)_SECTION\s*:?(.*?)(?:EOF|$)", text):
        text = re.sub(r"\s*-1\b", "\n", " ".join(section[1].split()))
    known = {name.replace(", ", ","): name for name in nodes} | {name: name for name in nodes}

    def node(word: str) -> str | None:
        spellings = [word, word.strip('"'), word.replace(", ", ","), plain_number(word)]
        with suppress(ValueError):
            spellings[:0] = [json.loads(word)] if word.startswith('"') else []
        return next((known[each] for each in spellings if each in known), None)

    def split(line: str) -> tuple[list[str], list[str]]:
        """A word that is no node may be several, as `1->2->3` is."""
        words = [line.strip()] if line.strip() in known else _WORD.findall(line)
        parts = [part for word in words for part in ([word] if node(word) else _BETWEEN.split(word)) if part]
        found = list(map(node, parts))
        return list(filter(None, found)), [part for part, name in zip(parts, found, strict=True) if not name]

    tours = read_lists(
        text, split, 'a node of the graph: list the nodes in order, with a name such as "New York" in quotes'
    )
    if not tours:
        raise BadInput(f"found no tour in {quote(text)}: list the graph's nodes in order")
    return tours
