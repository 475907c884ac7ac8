"""What a command takes, and the parsing of its words. Values are checked by the function that it calls."""

import argparse
import inspect
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, NoReturn

from knight_tours.options import OPTIONS, Option, flag_of, options_of
from knight_tours.text import quote, suggest
from tour_engine.errors import BadInput

Given = Any
"""What argparse made of an option's word."""
Handler = Callable[..., int | None]


class Argument(NamedTuple):
    metavar: str
    help: str
    nargs: str | None = None


_FORMS = "8, 6x8 (rows x columns), 3x4x2 (a box), a mask file ('.' a square, '#' a hole) or a graph file"
BOARD = Argument("BOARD", f"{_FORMS}.")
BOARDS = Argument("BOARD", f"{_FORMS}; or a range: 5..7, 3x4..30, 6x2..40:2.", "+")
RESULTS = "results"
"""The usual `--results`."""
_SECTIONS = {
    "which tours": [
        "kind",
        "length",
        "start",
        "end",
        "directed",
        "distinct",
        "symmetry",
        "through",
        "avoid",
        "where",
    ],
    "other pieces and boards": ["piece", "wrap", "free", "one_way"],
    "running": ["results", "jobs", "memory", "force", "recount"],
    "long counts": ["part", "dask", "engine", "plan", "plan_seed", "effort"],
}
"""The shared options as `--help` lists them, the common ones first."""


@dataclass(frozen=True)
class Command:
    """`run` gets the argument, and as keywords only the options that were given. It returns the exit status.

    A keyword `form` gets `text`, `json` or `csv`. If the options include `progress`, that is on.
    """

    run: Handler
    argument: Argument | None
    options: Mapping[str, Option]

    @property
    def name(self) -> str:
        return self.run.__name__.rstrip("_")

    @property
    def help(self) -> str:
        return inspect.getdoc(self.run) or ""

    def __call__(self, words: Sequence[str]) -> int | None:
        parser = self._parser()
        parsed, strange = parser.parse_known_intermixed_args(words)
        for word in strange:
            hint = f": {suggest(word, map(flag_of, self.options))}" if word.startswith("-") else ""
            parser.error(f"{self.name} does not take {quote(word)}{hint}")
        given = vars(parsed)
        argument = [given.pop("argument", None)] if self.argument else []
        return self.run(*argument, **given)

    def _parser(self) -> argparse.ArgumentParser:
        parser = _Parser(
            f"knight-tours {self.name}",
            usage=f"%(prog)s {_usage(self.argument)}[options]",
            description=self.help,
            formatter_class=argparse.RawDescriptionHelpFormatter,
            argument_default=argparse.SUPPRESS,
            allow_abbrev=False,
            add_help=False,
        )
        parser.add_argument("-h", "--help", action="help", help=argparse.SUPPRESS)
        if self.argument:
            parser.add_argument("argument", **self.argument._asdict())
        shared = {name for names in _SECTIONS.values() for name in names}
        for title, names in (
            {"what to do": [each for each in self.options if each not in shared]} | _SECTIONS
        ).items():
            section = parser.add_argument_group(title)
            for name in filter(self.options.__contains__, names):
                _add(section, name, self.options[name])
        if "form" in inspect.signature(self.run).parameters:
            forms = parser.add_argument_group("for other programs").add_mutually_exclusive_group()
            for form, help in (("json", "one JSON object a line"), ("csv", "CSV, safe for a spreadsheet")):
                forms.add_argument(
                    f"--{form}", dest="form", action="store_const", const=form, help=f"Print {help}."
                )
            parser.set_defaults(form="text")
        return parser


def command(argument: Argument | None, *shared: type | str, **own: Option) -> Callable[[Handler], Command]:
    """`shared` is groups of `knight_tours.options`, or names in them. `own` adds to those or rewords."""
    options: dict[str, Option] = {}
    for each in shared:
        options |= {each: OPTIONS[each]} if isinstance(each, str) else options_of(each)
    return lambda run: Command(run, argument, own | options | own)


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise BadInput(f"{message}\nSee '{self.prog} --help'.")


def _usage(argument: Argument | None) -> str:
    forms = {None: "{} ", "+": "{}... ", "?": "[{}] ", "*": "[{}...] "}
    return forms[argument.nargs].format(argument.metavar) if argument else ""


def _add(parser: argparse._ArgumentGroup, name: str, option: Option) -> None:
    flag, help = flag_of(name), option.help.replace("%", "%%")
    if name == "progress":
        parser.set_defaults(progress=True)
    elif name == "directed":
        either = parser.add_mutually_exclusive_group()
        either.add_argument(flag, action="store_true", help=help)
        either.add_argument("--undirected", dest=name, action="store_false", help="They are one.")
    elif option.type is bool:
        parser.add_argument(flag, action="store_true", help=help)
    elif option.type is list:
        parser.add_argument(flag, action="append", metavar=option.metavar, help=help)
    else:
        parser.add_argument(flag, type=option.type, metavar=option.metavar, help=help)
