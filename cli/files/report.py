"""What a run over files shows on standard error: progress, remarks and bad rows."""

import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import typer

from ..exits import BAD_ROWS
from ..printing import warn
from .chunk import BadRow

if TYPE_CHECKING:
    from rich.progress import Progress

_BAD_ROWS_SHOWN = 100
_BAR_FROM_BYTES = 1 << 20


class Report:
    """Keeps count of the bad rows, and names the first of them."""

    def __init__(self, bar: "Progress | None") -> None:
        self._bar = bar
        self.bad_rows = 0

    def advance(self, read_bytes: int) -> None:
        if self._bar:
            self._bar.update(self._bar.task_ids[0], advance=read_bytes, refresh=True)

    def end_progress(self) -> None:
        if self._bar:
            self._bar.stop()

    def add(self, bad_rows: Iterable[BadRow]) -> None:
        for row in bad_rows:
            self.bad_rows += 1
            if self.bad_rows <= _BAD_ROWS_SHOWN:
                warn(str(row))


@contextmanager
def reporting(paths: Sequence[Path], *, prints_results: bool) -> Iterator[Report]:
    """Report on a run, and end with status 1 if it had bad rows."""
    total = sum(path.stat().st_size for path in paths if path.is_file())
    if sys.stderr.isatty() and total >= _BAR_FROM_BYTES and not (prints_results and sys.stdout.isatty()):
        from rich.console import Console
        from rich.progress import Progress

        # It has no thread of its own, which would make a fork unsafe.
        with Progress(console=Console(stderr=True), transient=True, auto_refresh=False, redirect_stdout=False) as bar:
            bar.add_task("Reading", total=total)
            yield (report := Report(bar))
    else:
        yield (report := Report(None))
    if report.bad_rows:
        shown = f"; the first {_BAD_ROWS_SHOWN} are listed" if report.bad_rows > _BAD_ROWS_SHOWN else ""
        warn(f"{report.bad_rows:,} bad {'row' if report.bad_rows == 1 else 'rows'}{shown}")
        raise typer.Exit(BAD_ROWS)
