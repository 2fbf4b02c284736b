"""Parquet, a row group at a time. The user's columns pass through as Arrow arrays, so their values and types stay."""

import io
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from ...schemas import Post, UnreadableRecord
from ...schemas.feeds import within_limit
from ...schemas.outcomes import Results
from .chunk import BadRow, Layout, Tally
from .columns import Columns
from .output import Write
from .source import STANDARD_STREAM, FileError, is_gzip, name_of

_ROWS_AT_ONCE = 4000
# Spark reads its own copy of the schema in preference to the file's, and would not see the added columns.
_SPARK_SCHEMA = b"org.apache.spark.sql.parquet.row.metadata"
_WRITABLE_CODECS = {"UNCOMPRESSED": "none", "GZIP": "gzip", "BROTLI": "brotli", "LZ4": "lz4", "ZSTD": "zstd"}
_STRINGS = (pa.string(), pa.large_string(), pa.string_view(), pa.null())


@dataclass(frozen=True, slots=True)
class ParquetChunk:
    """Part of a row group. `storage` is how its file was written, as options for the writer."""

    file: str
    layout: Layout
    columns: Columns
    storage: dict[str, Any]
    first_row: int
    rows: pa.RecordBatch
    ends_group: bool

    def read(self) -> tuple[list[Post], Tally]:
        try:
            posts = self._posts()
        except UnicodeDecodeError:
            raise FileError(f"{self.file}: a string in the rows from {self.first_row:,} on is not UTF-8") from None
        tally = Tally(len(posts))
        for index, post in enumerate(posts):
            try:
                within_limit(post, self.layout.max_text_length)
            except UnreadableRecord as error:
                tally.bad_rows.append(BadRow(index, f"{self.file}, row {self.first_row + index}", error))
                post.status, post.fields = "not_a_post", None
        return posts, tally

    def write(self, posts: list[Post], results: list[Results], /) -> "ParquetChunk":
        rows = self.rows
        for name, cells in zip(self.columns.added_names, self.columns.added(posts, results), strict=True):
            rows = rows.append_column(name, pa.array(cells, pa.string()))
        return replace(self, rows=rows)

    def _posts(self) -> list[Post]:
        places = [(self.columns.keys[at],) for at in self.columns.texts]
        texts = [self.rows.column(at).to_pylist() for at in self.columns.texts]
        if len(texts) == 1:  # a null is an empty cell, which is no fault
            posts = [Post(None, "", status="not_a_post") if text is None else Post(None, text) for text in texts[0]]
        else:
            posts = [
                Post(
                    None, "", fields={place: text for place, text in zip(places, row, strict=True) if text is not None}
                )
                for row in zip(*texts, strict=True)
            ]
        if self.layout.writes == "records":
            values = zip(*map(_python_values, self.rows.columns), strict=True)
            for post, row in zip(posts, values, strict=True):
                post.document = dict(zip(self.columns.keys, row, strict=True))
                if self.columns.id is not None and row[self.columns.id] is not None:
                    post.id = str(row[self.columns.id])
        return posts


class ParquetFiles:
    """Reads files one after another, for one output with one schema."""

    def __init__(self, layout: Layout, on_read: Callable[[int], None] | None) -> None:
        self._layout, self._on_read = layout, on_read
        self._first: pa.Schema | None = None

    def chunks(self, path: Path) -> Iterator[ParquetChunk]:
        """Cut one file into chunks. Even a file with no rows gives one, which carries its schema."""
        if path == STANDARD_STREAM or not path.is_file() or is_gzip(path):
            raise FileError(f"{name_of(path)}: Parquet is read from its end, so give a file, not a pipe or a .gz")
        with path.open("rb") as stream:
            try:
                yield from self._chunks(str(path), stream, path.stat().st_size)
            except (pa.ArrowException, OSError) as error:  # Arrow's message can quote the data
                raise FileError(f"{path}: not a Parquet file, or a damaged one ({type(error).__name__})") from None

    def _chunks(self, name: str, stream: io.BufferedReader, size: int) -> Iterator[ParquetChunk]:
        metadata = pq.read_metadata(stream)
        # Spark's old timestamps count microseconds, and reach years that nanoseconds do not.
        unit = "us" if _SPARK_SCHEMA in (metadata.metadata or {}) else "ns"
        file = pq.ParquetFile(stream, metadata=metadata, coerce_int96_timestamp_unit=unit)
        schema = file.schema_arrow
        shape = (name, self._layout, self._columns(name, schema), _storage(metadata))
        yield ParquetChunk(*shape, 1, pa.RecordBatch.from_pylist([], schema), ends_group=False)
        done = 0
        for group in range(file.num_row_groups):
            end = done + metadata.row_group(group).num_rows
            for rows in file.iter_batches(_ROWS_AT_ONCE, [group], use_threads=False):
                yield ParquetChunk(*shape, done + 1, rows, ends_group=done + len(rows) == end)
                done += len(rows)
                if self._on_read:
                    self._on_read(size * len(rows) // metadata.num_rows)

    def _columns(self, name: str, schema: pa.Schema) -> Columns:
        columns = Columns(name, schema.names, self._layout)
        for column in map(schema.field, columns.texts):
            if (column.type.value_type if pa.types.is_dictionary(column.type) else column.type) not in _STRINGS:
                raise FileError(f"{name}: column {column.name!r} holds {column.type}, and not strings")
        self._first = schema if self._first is None else self._first
        if self._layout.writes == "rows" and not schema.equals(self._first):
            raise FileError(f"{name}: its columns are not those of the first file; normalize it on its own")
        return columns


@contextmanager
def parquet_writer(write: Write) -> Iterator[Callable[[ParquetChunk], None]]:
    """Write the input's row groups again. A run that fails writes no footer, so a part never passes for the whole."""
    buffer = io.BytesIO()
    writers: list[pq.ParquetWriter] = []
    group: list[pa.RecordBatch] = []

    def pass_on() -> None:
        write(buffer.getvalue())
        buffer.seek(0)
        buffer.truncate()

    def put(chunk: ParquetChunk) -> None:
        if not writers:
            schema = chunk.rows.schema
            metadata = {key: value for key, value in (schema.metadata or {}).items() if key != _SPARK_SCHEMA}
            writers.append(pq.ParquetWriter(buffer, schema.with_metadata(metadata), **chunk.storage))
        group.append(chunk.rows)
        if chunk.ends_group:
            table = pa.Table.from_batches(group)
            writers[0].write_table(table, row_group_size=len(table))
            group.clear()
            pass_on()

    yield put
    writers[0].close()
    pass_on()


def _storage(metadata: pq.FileMetaData) -> dict[str, Any]:
    codec = metadata.row_group(0).column(0).compression if metadata.num_row_groups else None
    has_int96 = any(metadata.schema.column(index).physical_type == "INT96" for index in range(metadata.num_columns))
    return {"compression": _WRITABLE_CODECS.get(str(codec), "snappy"), "use_deprecated_int96_timestamps": has_int96}


def _python_values(column: pa.Array) -> list[object]:
    """Python's own times lack nanoseconds and far years, so Arrow spells them."""
    is_time = pa.types.is_timestamp(column.type) or pa.types.is_date(column.type) or pa.types.is_time(column.type)
    try:
        return list((column.cast(pa.string()) if is_time else column).to_pylist())
    except (ValueError, OverflowError):
        raise FileError(f"a Parquet column of type {column.type} has a value that --json cannot hold") from None
