"""How a command ends early."""

import os
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager

import typer

from .printing import warn


@contextmanager
def one_line_errors() -> Iterator[None]:
    """End a command with one line and status 2 when its input is wrong, and quietly when its reader has gone."""
    try:
        yield
        sys.stdout.flush()
    except BrokenPipeError:
        # Python flushes standard output once more as it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except OSError as error:
        warn(f"{error.filename}: {error.strerror}" if error.filename else str(error))
        raise typer.Exit(2) from None
    except ValueError as error:
        warn(str(error))
        raise typer.Exit(2) from None


def unwind_on_sigterm() -> None:
    """Let `finally` blocks run on SIGTERM, which by default ends the process where it stands."""
    signal.signal(signal.SIGTERM, lambda number, _frame: sys.exit(128 + number))
