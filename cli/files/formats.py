"""Which format a file is in, and the chunks of a list of files."""

import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from .chunk import Chunk, Format, Layout
from .lines import JsonLines, TextLines, line_chunks
from .output import Write
from .source import FileError, Source, is_gzip, name_of
from .tables import Tables

_BY_EXTENSION: dict[str, Format] = {
    ".txt": "text",
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
    ".json": "jsonl",
    ".csv": "csv",
    ".tsv": "tsv",
    ".tab": "tsv",
    ".parquet": "parquet",
    ".pq": "parquet",
}
_OTHER_FORMATS = {
    *(".xlsx", ".xlsm", ".xls", ".ods", ".docx", ".pdf", ".html", ".xml"),
    *(".avro", ".orc", ".arrow", ".feather", ".pkl", ".sqlite", ".db"),
    *(".zip", ".tar", ".7z", ".xz", ".bz2", ".zst", ".lz4"),
}
_FORMATS = "text, JSON Lines, CSV or TSV, plain or gzipped, or Parquet"


def format_of(path: Path, layout: Layout) -> Format:
    """Go by `--format`, then by the extension, then by whether a service's feed was named."""
    extension, from_service = _extension(path), layout.feed not in {"json", "text"}
    if not layout.format and extension in _OTHER_FORMATS:
        raise FileError(f"{path}: {extension} files are not read. Give {_FORMATS}")
    found = layout.format or _BY_EXTENSION.get(extension, "jsonl" if from_service else "text")
    if found == "text" and not layout.format and layout.field_flag:
        raise FileError(
            f"{name_of(path)} would be read as plain text, where {layout.field_flag} means nothing. "
            "Say what it is with --format jsonl, csv, tsv or text"
        )
    if found == "parquet" and not find_spec("pyarrow"):
        raise FileError(f"{name_of(path)}: Parquet needs its extra. In a clone of Durula: pip install '.[parquet]'")
    if from_service and found not in {"jsonl", "text"}:
        raise FileError(f"{name_of(path)}: --feed {layout.feed} reads JSON Lines, and this is {found}; see --format")
    return found


def output_format(paths: Sequence[Path], output: Path, layout: Layout) -> Format:
    """Give the format that will be written, and refuse an output whose name says another."""
    formats = {format_of(path, layout) for path in paths}
    if layout.writes == "rows" and len(formats) > 1:
        raise FileError("the files are in different formats, which one output cannot hold; add --json, or run each")
    written = "jsonl" if layout.writes == "records" else formats.pop()
    if written == "parquet" and not layout.to_file and sys.stdout.isatty():
        raise FileError("Parquet is not for a terminal; give -o FILE, or --json")
    extension = _extension(output)
    named = _BY_EXTENSION.get(extension, written)
    # Any text may be called .txt, as Excel calls its tables. Nor is a name wrong that --format overruled on the input.
    fits = named == written or (named == "text" and written != "parquet")
    fits = fits or (layout.writes == "rows" and any(_extension(path) == extension for path in paths))
    if not fits or extension in _OTHER_FORMATS or (written == "parquet" and is_gzip(output)):
        advice = ", or add --json" if named == "jsonl" and not fits else ""
        usual = next(name for name, kind in _BY_EXTENSION.items() if kind == written)
        raise FileError(f"{output}: the output is {written}, which this name does not say. End it in {usual}{advice}")
    return written


def chunks_of(
    paths: Sequence[Path], layout: Layout, notify: Callable[[str], None], on_read: Callable[[int], None] | None = None
) -> Iterator[Chunk]:
    """Stream the files in order. `notify` gets remarks for the user, and `on_read` the bytes read."""
    formats = [format_of(path, layout) for path in paths]
    tables = Tables(layout, notify)
    if "parquet" in formats:
        from .parquet import ParquetFiles

        parquet_files = ParquetFiles(layout, on_read)
    for path, file_format in zip(paths, formats, strict=True):
        source = Source(path, layout.encoding, on_read)
        if file_format == "parquet":
            yield from parquet_files.chunks(path)
        elif file_format in {"csv", "tsv"}:
            yield from tables.chunks(source, "," if file_format == "csv" else "\t")
        else:
            yield from line_chunks(source, layout, TextLines if file_format == "text" else JsonLines)


def encoding_as(written: Format, write: Write) -> AbstractContextManager[Callable[[Any], object]]:
    """Give the function that takes what chunks write. That is bytes already, in all formats but Parquet."""
    if written != "parquet":
        return nullcontext(write)
    from .parquet import parquet_writer

    return parquet_writer(write)


def _extension(path: Path) -> str:
    return Path(path.stem if is_gzip(path) else path.name).suffix.lower()
