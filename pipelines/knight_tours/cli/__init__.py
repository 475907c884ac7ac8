"""The `knight-tours` command: loads the subcommand's module alone, and turns errors into exit statuses."""

import inspect
import os
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from importlib import import_module
from typing import Annotated, Any, NamedTuple

import typer

from knight_tours import __version__
from knight_tours.cli import output
from knight_tours.readers.text import quote, suggest
from tour_engine.errors import BadInput, Inconsistent, KnightToursError, NoTour, Unfinished


class Command(NamedTuple):
    module: str
    function: str
    summary: str


COMMANDS = {
    "count": Command("counting", "count", "Count tours, store the counts, compare with the OEIS."),
    "run": Command("counting", "run", "Count every question of a job file."),
    "check": Command("counting", "check", "Compare stored counts with the published values."),
    "plan": Command("counting", "plan", "Estimate a count's time and memory."),
    "merge": Command("counting", "merge", "Gather the parts counted on other machines."),
    "bfile": Command("bfile", "bfile", "Compute an OEIS sequence and print its b-file."),
    "list": Command("listing", "list_tours", "List every tour."),
    "sample": Command("listing", "sample", "Draw exactly uniform random tours."),
    "squares": Command("listing", "squares", "Count the tours from each square or through each move."),
    "report": Command("report", "report", "Write one HTML page on a results folder."),
    "find": Command("single", "find", "Find one tour."),
    "verify": Command("single", "verify", "Say whether a file holds a tour, and of what sort."),
    "draw": Command("single", "draw", "Draw a tour as SVG, PNG or an animated GIF."),
    "info": Command("single", "info", "Describe a board, and say whether it has tours."),
}


def main(argv: Sequence[str] | None = None) -> int:
    """Run a command line and return its exit status."""
    try:
        with output.echo_readers():
            status = _dispatch(list(sys.argv[1:] if argv is None else argv))
        sys.stdout.flush()
        return status
    except KeyboardInterrupt:
        output.message("Interrupted.")
        return output.INTERRUPTED
    except BrokenPipeError:  # The reader has seen enough, as with `| head`.
        _abandon_output()
        return output.DONE
    except KnightToursError as error:
        (output.message if isinstance(error, NoTour) else output.error)(str(error))
        return exit_status(error)
    except MemoryError:
        output.error("out of memory: try a smaller --memory, or fewer --jobs")
        return output.UNFINISHED
    except OSError as error:
        output.error(
            f"{error.filename}: {error.strerror}" if error.filename else str(error.strerror or error)
        )
        _abandon_output()
        return output.BAD_INPUT


def exit_status(error: KnightToursError) -> int:
    if isinstance(error, NoTour | Inconsistent):
        return output.NO
    return output.UNFINISHED if isinstance(error, Unfinished) else output.BAD_INPUT


def _dispatch(args: list[str]) -> int:
    for stream in (sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):  # A mask's name may not fit the terminal's encoding.
            stream.reconfigure(errors="backslashreplace")
    args = args or ["--help"]
    name = args[0]
    app = typer.Typer(
        add_completion=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
    )
    if name in COMMANDS:
        module, function, _ = COMMANDS[name]
        run = getattr(import_module(f"{__name__}.{module}"), function)
        app.command(name, help=_help(run))(run)
        program, args = f"knight-tours {name}", args[1:]
    elif name.startswith("-"):
        app.callback(help=_help(_front_page))(_front_page)
        for name, command in COMMANDS.items():
            app.command(name, short_help=command.summary)(_misplaced)
        program = "knight-tours"
    else:
        raise BadInput(f"unknown command {quote(name)}: {suggest(name, COMMANDS)}")
    # Typer's own main loop would end a closed pipe with status 1, which here means "no".
    parser = typer.main.get_command(app)
    try:
        with parser.make_context(program, args) as context:
            return int(parser.invoke(context) or output.DONE)
    except typer.Exit as stop:
        return stop.exit_code
    except typer.TyperException as error:
        output.error(f"{error.format_message()}\nSee '{program} --help'.")
        return output.BAD_INPUT


def _help(function: Callable[..., Any]) -> str:
    """The docstring, with the paragraphs that hold examples marked to keep their line breaks."""
    paragraphs = (inspect.getdoc(function) or "").split("\n\n")
    return "\n\n".join(
        f"\b\n{text}" if "knight-tours " in text and not text.startswith("\b") else text
        for text in paragraphs
    )


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"knight-tours {__version__}")
        raise typer.Exit


def _front_page(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version.")
    ] = False,
) -> None:
    """Count, list, sample, find and draw knight's tours.

    Examples:
      knight-tours count 8x8 --kind closed
      knight-tours bfile A175881 --terms 20
      knight-tours find 8x8 --start e4
      knight-tours count --help

    Exit status: 0 done; 1 a definite no; 2 bad input; 3 unfinished; 130 interrupted.
    """


def _misplaced() -> None:
    raise BadInput("the command must come first, as in: knight-tours count 6x6")


def _abandon_output() -> None:
    """Point an unwritable standard output nowhere, or Python fails again as it flushes on exit."""
    try:
        sys.stdout.flush()
    except OSError:
        with suppress(OSError):
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
