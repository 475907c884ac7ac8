"""The `knight-tours` command: whatever happens to a command line becomes a message and an exit status."""

import errno
import os
import sys
from collections.abc import Sequence
from contextlib import suppress

from knight_tours.cli import output
from knight_tours.cli.process import Signals, quick_exit
from tour_engine.errors import Inconsistent, KnightToursError, NoTour, PartDone, Unfinished


def main(argv: Sequence[str] | None = None) -> int:
    """Run a command line and return its exit status."""
    signals = Signals()
    try:
        with signals, quick_exit(), output.notices():
            from knight_tours.cli.dispatch import dispatch

            status = dispatch(sys.argv[1:] if argv is None else argv) or output.DONE
            sys.stdout.flush()
            return status
    except (KeyboardInterrupt, Exception) as error:
        # An interrupted import or compilation may fail with any error at all.
        if signals.status or isinstance(error, KeyboardInterrupt):
            output.message("Interrupted.")
            return signals.status or output.INTERRUPTED
        return _failure(error)


def _failure(error: Exception) -> int:
    if isinstance(error, PartDone):
        output.message(str(error))
        return output.DONE
    if isinstance(error, KnightToursError):
        (output.message if isinstance(error, NoTour) else output.error)(str(error))
        if isinstance(error, NoTour | Inconsistent):
            return output.NO
        return output.UNFINISHED if isinstance(error, Unfinished) else output.BAD_INPUT
    if isinstance(error, MemoryError):
        output.error("out of memory: try a smaller --memory, or fewer --jobs")
        return output.UNFINISHED
    if isinstance(error, OSError):
        _abandon_output()
        closed_on_windows = os.name == "nt" and error.errno == errno.EINVAL and not error.filename
        if isinstance(error, BrokenPipeError) or closed_on_windows:  # The reader has seen enough: `| head`.
            return output.DONE
        output.error(
            f"{error.filename}: {error.strerror}" if error.filename else str(error.strerror or error)
        )
        return output.BAD_INPUT
    import traceback

    output.message("".join(traceback.format_exception(error)).rstrip())
    output.error(
        "this is a fault in knight-tours or its installation, and no answer. Finished shards are kept"
    )
    return output.FAULT


def _abandon_output() -> None:
    """Point an unwritable standard output nowhere, or Python fails again as it flushes on exit."""
    try:
        sys.stdout.flush()
    except OSError:
        with suppress(OSError):
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
