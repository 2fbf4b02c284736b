"""Which format a file is in, and the chunks of a list of files."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from .chunk import Chunk, Format, Layout
from .lines import JsonLines, TextLines, line_chunks
from .source import FileError, Source, is_gzip
from .tables import Tables

_BY_EXTENSION: dict[str, Format] = {
    ".txt": "text",
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
    ".json": "jsonl",
    ".csv": "csv",
    ".tsv": "tsv",
    ".tab": "tsv",
}
_NOT_TEXT = {".xlsx", ".xls", ".ods", ".parquet", ".docx", ".pdf", ".zip", ".xz", ".bz2", ".zst"}


def format_of(path: Path, layout: Layout) -> Format:
    """Go by `--format`, then by the extension, then by whether a service's feed was named."""
    if layout.format:
        return layout.format
    extension = Path(path.stem if is_gzip(path) else path.name).suffix.lower()
    if extension in _NOT_TEXT:
        raise FileError(f"{path}: {extension} files are not read. Give text, JSON Lines, CSV or TSV, plain or gzipped")
    return _BY_EXTENSION.get(extension, "text" if layout.feed in {"json", "text"} else "jsonl")


def chunks_of(
    paths: Sequence[Path], layout: Layout, notify: Callable[[str], None], on_read: Callable[[int], None] | None = None
) -> Iterator[Chunk]:
    """Stream the files in order. `notify` gets remarks for the user, and `on_read` the bytes read."""
    formats = [format_of(path, layout) for path in paths]
    if not layout.records and len(set(formats)) > 1:
        raise FileError("the files are in different formats, which one output cannot hold; add --json, or run each")
    tables = Tables(layout, notify)
    for path, file_format in zip(paths, formats, strict=True):
        source = Source(path, layout.encoding, on_read)
        if file_format in {"csv", "tsv"}:
            yield from tables.chunks(source, "," if file_format == "csv" else "\t")
        else:
            yield from line_chunks(source, layout, TextLines if file_format == "text" else JsonLines)
