"""Tours of a graph as text: the nodes' names in order, our own JSON lines, or a TSPLIB tour."""

import json
import re
from collections.abc import Collection

from tour_engine.errors import BadInput

_NODE = re.compile(r'"[^"]*"|\([^()]*\)|[^\s,;\[\]"]+')


def parse_node_lists(text: str, nodes: Collection[str]) -> list[list[str]]:
    """A tour to a line if the first two lines overlap, and otherwise one in all. The first may be a title."""
    if re.match(r'\s*\{\s*"', text):
        try:
            return [list(map(str, json.loads(line)["tour"])) for line in text.split("\n") if line.strip()]
        except (ValueError, KeyError, TypeError, RecursionError):
            raise BadInput(
                'each line of JSON must have the nodes in "tour", as find --json writes them'
            ) from None
    if section := re.search(r"(?s)TOUR_SECTION(.*?)(?:-1|EOF|$)", text):
        return [section[1].split()]
    lines = [
        [
            re.sub(r'"|(?<=,) ', "", word)
            for word in _NODE.findall(line)
            if word in nodes or word.strip("->\u2192")
        ]
        for line in text.split("\n")
    ]
    lines = list(filter(None, lines))
    if lines[1:] and 2 * sum(word in nodes for word in lines[0]) < len(lines[0]):
        del lines[0]
    if not lines:
        raise BadInput("found no tour: expected the graph's nodes in order")
    several = len(lines) > 1 and 2 * len(set(lines[0]) & set(lines[1])) > len(lines[0]) > 1
    return lines if several else [[word for line in lines for word in line]]
