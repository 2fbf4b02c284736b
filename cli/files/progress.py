"""What a run over files shows on standard error: progress, remarks and bad rows."""

import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import typer

from ...schemas import Post
from ..exits import BAD_ROWS
from ..printing import warn
from .chunk import Chunk, Tally
from .source import STANDARD_STREAM, FileError

if TYPE_CHECKING:
    from rich.progress import Progress

_BAD_ROWS_SHOWN = 100
_BAR_FROM_BYTES = 1 << 20


class Watch:
    """Keeps count of the bad rows, and names the first of them."""

    def __init__(self, bar: "Progress | None") -> None:
        self._bar = bar
        self.rows = 0
        self.bad_rows = 0
        self.absent_fields: frozenset[str] = frozenset()

    def advance(self, read_bytes: int) -> None:
        if self._bar:
            self._bar.update(self._bar.task_ids[0], advance=read_bytes, refresh=True)

    def end_progress(self) -> None:
        if self._bar:
            self._bar.stop()

    def add(self, tally: Tally) -> None:
        if tally.rows:
            self.absent_fields = tally.absent_fields & self.absent_fields if self.rows else tally.absent_fields
        self.rows += tally.rows
        for row in tally.bad_rows:
            self.bad_rows += 1
            if self.bad_rows <= _BAD_ROWS_SHOWN:
                warn(str(row))

    def posts_of(self, chunks: Iterable[Chunk]) -> Iterator[list[Post]]:
        """Read chunks for a command that writes no rows back."""
        for chunk in chunks:
            posts, tally = chunk.read()
            self.add(tally)
            yield posts
        self.end_progress()

    def stop_if_all_bad(self, output: Path) -> None:
        """A run in which nothing could be read had a wrong option, and must not replace a good file."""
        if output != STANDARD_STREAM and 0 < self.bad_rows == self.rows:
            raise FileError(f"every row is bad, so {output} is not written; check --text-field, --feed and --format")


@contextmanager
def watching(paths: Sequence[Path], *, prints_results: bool) -> Iterator[Watch]:
    """Watch a run, and end with status 1 if it had bad rows."""
    total = sum(path.stat().st_size for path in paths if path.is_file())
    if sys.stderr.isatty() and total >= _BAR_FROM_BYTES and not (prints_results and sys.stdout.isatty()):
        from rich.console import Console
        from rich.progress import Progress

        # It has no thread of its own, which would make a fork unsafe.
        with Progress(console=Console(stderr=True), transient=True, auto_refresh=False, redirect_stdout=False) as bar:
            bar.add_task("Reading", total=total)
            yield (watch := Watch(bar))
    else:
        yield (watch := Watch(None))
    for name in sorted(watch.absent_fields):
        warn(f"no record has a text at {name!r}")
    if watch.bad_rows:
        shown = f"; the first {_BAD_ROWS_SHOWN} are listed" if watch.bad_rows > _BAD_ROWS_SHOWN else ""
        warn(f"{watch.bad_rows:,} bad {'row' if watch.bad_rows == 1 else 'rows'}{shown}")
        raise typer.Exit(BAD_ROWS)
