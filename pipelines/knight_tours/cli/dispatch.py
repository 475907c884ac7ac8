"""From a command line to its command."""

import sys
from collections.abc import Sequence

from knight_tours.cli import counting, listing, publishing, single
from knight_tours.cli.parsing import Command
from knight_tours.text import quote, suggest
from knight_tours.version import __version__
from tour_engine.errors import BadInput

_GROUPS = {
    title: [each for each in vars(module).values() if isinstance(each, Command)]
    for title, module in (
        ("Counting", counting),
        ("Checking and publishing", publishing),
        ("Many tours", listing),
        ("Single tours", single),
    )
}
COMMANDS = {each.name: each for group in _GROUPS.values() for each in group}

_FRONT_PAGE = """\
usage: knight-tours COMMAND [options]

Count, list, sample, find and draw knight's tours.

{commands}

Examples:
  knight-tours count 8x8 --kind closed
  knight-tours find 8x8 --start e4
  knight-tours count --help
  knight-tours --version

Exit status: 0 done; 1 a definite no; 2 bad input; 3 unfinished; 4 our fault;
130 interrupted."""


def dispatch(words: Sequence[str]) -> int | None:
    for stream in (sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):  # A mask's name may not fit the terminal's encoding.
            stream.reconfigure(errors="backslashreplace", newline="\n")
    name, *rest = words or ["--help"]
    if name in COMMANDS:
        try:
            return COMMANDS[name](rest)
        except SystemExit:  # argparse has printed the help.
            return None
    if name in ("-h", "--help"):
        print(_FRONT_PAGE.format(commands="\n\n".join(map(_listed, _GROUPS))))
    elif name == "--version":
        print(f"knight-tours {__version__}")
    elif name.startswith("-"):
        raise BadInput("the command must come first, as in: knight-tours count 6x6")
    else:
        raise BadInput(f"unknown command {quote(name)}: {suggest(name, COMMANDS)}")
    return None


def _listed(title: str) -> str:
    return "\n".join([f"{title}:", *(f"  {c.name:12}{c.help.splitlines()[0]}" for c in _GROUPS[title])])
