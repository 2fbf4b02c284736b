"""`durula normalize` on Parquet."""

import io
import json
import subprocess
import sys
from datetime import date
from decimal import Decimal
from functools import partial

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from durula.cli.files.source import FileError

TABLE = pa.table(
    {
        "id": pa.array([2**64 - 1, 2, None], pa.uint64()),
        "text": pa.array(["cok guzel", None, "=1"], pa.large_string()),
        "title": pa.array([None, "cok guzel", "cok guzel"]).dictionary_encode(),
        "at": pa.array([1_700_000_000_123_456_789, None, 0], pa.timestamp("ns", "UTC")),
        "day": [date(2024, 1, 2), None, None],
        "price": pa.array([Decimal("1.10"), None, Decimal(0)], pa.decimal128(30, 2)),
        "raw": [b"\xff", b"", None],
        "nested": [{"tags": ["a", None]}, None, {"tags": []}],
    },
    metadata={"owner": "analytics"},
)


def saved(table, **how):
    file = io.BytesIO()
    pq.write_table(table, file, **how)
    return file.getvalue()


def opened(data, **how):
    return pq.ParquetFile(io.BytesIO(data), **how)


@pytest.fixture
def convert(convert):
    return partial(convert, extension="parquet")


def test_columns_types_row_groups_and_codec_stay(convert):
    source = saved(TABLE, row_group_size=2, compression="zstd")
    output, bad = convert(source)
    file = opened(output)
    assert (file.read()["normalized"].to_pylist(), bad) == (["Çok güzel", None, "=1"], [])
    assert file.read().drop_columns("normalized").equals(opened(source).read())
    assert file.schema_arrow.metadata == {b"owner": b"analytics"}
    groups = [file.metadata.row_group(number) for number in range(file.num_row_groups)]
    assert [(group.num_rows, group.column(0).compression) for group in groups] == [(2, "ZSTD"), (1, "ZSTD")]


def test_several_columns_and_a_post_over_the_limit(convert):
    table = TABLE.set_column(1, "text", pa.array(["cok guzel", None, "a" * 101]))
    output, bad = convert(saved(table), text_fields=("title", "text"))
    added = opened(output).read(["title_normalized", "text_normalized"]).to_pydict()
    assert added == {"title_normalized": [None, "Çok güzel", None], "text_normalized": ["Çok güzel", None, None]}
    assert bad == [3]


def test_a_file_from_spark_keeps_its_timestamps_and_shows_the_new_column(convert):
    year_9999 = pa.array([253_402_214_400_000_001], pa.timestamp("us"))
    table = pa.table({"text": ["1"], "until": year_9999}, metadata={"org.apache.spark.sql.parquet.row.metadata": "{}"})
    file = opened(convert(saved(table, flavor="spark"))[0], coerce_int96_timestamp_unit="us")
    assert (file.schema.column(1).physical_type, file.read()["until"].chunk(0)) == ("INT96", year_9999)
    assert not file.schema_arrow.metadata


def test_files_of_one_schema_join_and_an_empty_one_keeps_its_columns(convert):
    assert opened(convert(saved(TABLE[:0]))[0]).schema_arrow.names == [*TABLE.column_names, "normalized"]
    assert opened(convert(saved(TABLE), saved(TABLE[:0]), saved(TABLE))[0]).metadata.num_rows == 6


def test_a_record_carries_the_row(convert, shipped_schema):
    lines = convert(saved(TABLE), writes="records")[0].splitlines()
    records = [json.loads(line, parse_float=str) for line in lines]
    for line in lines:
        shipped_schema("result").validate(json.loads(line))
    assert [(record["id"], record["status"]) for record in records[:2]] == [
        (str(2**64 - 1), "normalized"),
        ("2", "not_a_post"),
    ]
    row = records[0]["post"]
    assert (row["at"], row["price"], row["raw"]) == ("2023-11-14 22:13:20.123456789Z", "1.10", "/w==")


@pytest.mark.parametrize(
    ("files", "field", "cause"),
    [
        ([b"text\nslm\n"], "text", "not a Parquet file"),
        ([saved(TABLE)[:4] + b"\xff" * 200 + saved(TABLE)[204:]], "text", "a damaged one"),
        ([saved(TABLE)], "body", "no column is named 'body'"),
        ([saved(TABLE)], "price", "not strings"),
        ([saved(TABLE), saved(TABLE.drop_columns("id"))], "text", "not those of the first"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_cannot_be_read_is_refused_with_its_cause(convert, files, field, cause):
    with pytest.raises(FileError, match=cause):
        convert(*files, text_fields=(field,))


def test_the_command_keeps_the_order_in_several_processes(durula, tmp_path):
    pq.write_table(pa.table({"n": range(9000), "text": ["cok guzel"] * 9000}), tmp_path / "in.parquet")
    assert durula("normalize", "in.parquet", "-o", "out.parquet", "--workers", 2).returncode == 0
    file = pq.ParquetFile(tmp_path / "out.parquet")
    assert file.num_row_groups == 1
    assert file.read(["n", "normalized"]).to_pydict() == {"n": list(range(9000)), "normalized": ["Çok güzel"] * 9000}


def test_a_missing_extra_is_named(tmp_path):
    (tmp_path / "in.parquet").touch()
    program = "import sys; sys.modules['pyarrow'] = None; from durula.cli.main import main; main()"
    command = [sys.executable, "-c", program, "normalize", tmp_path / "in.parquet"]
    assert "pip install '.[parquet]'" in subprocess.run(command, capture_output=True, text=True, check=False).stderr
