"""How a command ends early."""

import errno
import signal
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager

import typer

from ..normalizer import DurulaError
from .printing import discard, warn

BAD_ROWS = 1
STOPPED = 2
ENDING_SIGNALS = [each for each in signal.Signals if each.name in {"SIGTERM", "SIGHUP", "SIGQUIT"}]

# A read or write on an open file fails with these, and without the file's name.
_STORAGE_FAULTS = {errno.EDQUOT, errno.EFBIG, errno.EIO, errno.ENOSPC}


class BugInChild(Exception):
    """A bug in another process. Its message is that process's `traceback_of`."""


@contextmanager
def one_line_errors() -> Iterator[None]:
    """End a command with one line when the user can mend the cause, and quietly when its reader has gone."""
    try:
        yield
        sys.stdout.flush()
    except BrokenPipeError:
        discard(sys.stdout)
    except OSError as error:
        if not error.filename and error.errno not in _STORAGE_FAULTS:
            raise
        warn(f"{error.filename}: {error.strerror}" if error.filename else str(error.strerror))
        discard(sys.stdout)
        raise typer.Exit(STOPPED) from None
    except DurulaError as error:
        warn(str(error))
        raise typer.Exit(STOPPED) from None


def traceback_of(error: BaseException) -> str:
    """Give a bug's frames and type, after those of its causes. Messages are left out, since they can quote a post."""
    if isinstance(error, BugInChild):
        return str(error)
    chain = [error]
    while (cause := chain[-1].__cause__ or chain[-1].__context__) and cause not in chain:
        chain.append(cause)
    return "\nThat led to:\n\n".join(
        f"Traceback (most recent call last):\n{''.join(traceback.format_tb(link.__traceback__))}{type(link).__name__}\n"
        for link in reversed(chain)
    )


def unwind_on_sigterm() -> None:
    """Let `finally` blocks run on SIGTERM and its like, which by default end the process where it stands."""
    for ending in ENDING_SIGNALS:
        if signal.getsignal(ending) != signal.SIG_IGN:  # as under nohup
            signal.signal(ending, lambda number, _frame: sys.exit(128 + number))
