"""What a command that runs kernels needs from its process: notices, a prompt Ctrl-C, and a quick exit."""

import atexit
import gc
import logging
import os
import signal
import socket
import sys
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from knight_tours.cli import output

_GRACE_SECONDS = 1.4


@contextmanager
def long_running() -> Iterator[None]:
    with ExitStack() as stack:
        logger, handler = logging.getLogger("knight_tours.running"), _Notices()
        stack.callback(logger.setLevel, logger.level)
        stack.callback(logger.removeHandler, handler)
        logger.addHandler(handler)
        logger.setLevel(logging.INFO)
        # Loading numba makes a million objects that all stay alive: looking for garbage among them, then and
        # again on exit, takes longer than a small count.
        stack.callback(gc.set_threshold, *gc.get_threshold())
        gc.set_threshold(200_000, 20, 100)
        stack.callback(atexit.register, gc.freeze)
        if threading.current_thread() is threading.main_thread():
            stack.enter_context(_prompt_interrupt())
        yield


class _Notices(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        output.message(record.getMessage())


@contextmanager
def _prompt_interrupt() -> Iterator[None]:
    """End the process if Ctrl-C has not done so in time, as when LLVM is compiling. Files stay whole."""
    reader, writer = socket.socketpair()
    writer.setblocking(False)
    over = threading.Event()

    def watch() -> None:
        with reader:
            while signals := reader.recv(64):
                if signal.SIGINT in signals and not over.wait(_GRACE_SECONDS):
                    show_cursor = b"\x1b[?25h\n" if sys.stderr.isatty() else b""
                    os.write(2, show_cursor + b"Interrupted.\n")
                    os._exit(output.INTERRUPTED)

    previous = signal.set_wakeup_fd(writer.fileno(), warn_on_full_buffer=False)
    threading.Thread(target=watch, daemon=True).start()
    try:
        yield
    finally:
        over.set()
        signal.set_wakeup_fd(previous)
        writer.close()
