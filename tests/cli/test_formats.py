"""A file is never read, or written, as what it is not."""

import pytest

from durula.cli.files.chunk import Layout
from durula.cli.files.source import FileError
from durula.cli.options import layout_of
from durula.normalizer import DurulaError


@pytest.mark.parametrize(
    ("content", "likely"),
    [
        ('{"text": "slm"}\n', "jsonl"),
        ('\n[\n  {\n    "body": "slm"', "jsonl"),
        ("id,text\n1,slm\n", "csv"),
        ('"Text";"id"', "csv"),
        ("id\ttext", "tsv"),
        ("No\tYorum\r\n1\tslm\r\n", "tsv"),
    ],
)
def test_json_or_a_table_is_not_rewritten_as_prose_unless_asked(convert, content, likely):
    with pytest.raises(FileError, match=f"--format {likely}"):
        convert(content, extension="txt")
    assert convert(content, extension="txt", format="text")[0]


@pytest.mark.parametrize("content", ["{1} 2\n", "[1]\n", "1, 2\n3, 4\n", "1\t2\n3\n", "\t1\n\t2\n", '{"1"}\n'])
def test_posts_that_only_resemble_them_are_prose(convert, content):
    assert convert(content, extension="txt") == (content, [])


@pytest.mark.parametrize(
    "given", [{"feed": "json"}, {"feed": "x"}, {"text_field": ["text"]}, {"id_field": "a"}, {"output_field": "a"}]
)
def test_an_option_for_fields_is_not_ignored_on_plain_text(convert, given):
    flag = layout_of(Layout(), **{"feed": None, "text_field": None} | given).field_flag
    with pytest.raises(FileError, match=f"{flag} means nothing.*--format"):
        convert("1\n", extension="txt", field_flag=flag)
    assert convert("1\n", extension="txt", field_flag=flag, format="text") == ("1\n", [])


def test_options_that_would_have_no_effect_are_refused(convert):
    with pytest.raises(DurulaError, match="--feed x finds the text itself"):
        layout_of(Layout(), "x", ["body"])
    with pytest.raises(DurulaError, match="--output-field"):
        layout_of(Layout(), None, ["title", "body"], output_field="clean")
    with pytest.raises(FileError, match="--feed x reads JSON Lines"):
        convert("text\n1\n", feed="x")


@pytest.mark.parametrize("name", ["out.xlsx", "out.parquet", "out.jsonl", "out.JSON.gz", "out.tsv", "out.csv.zst"])
def test_an_output_whose_name_says_another_format_is_refused(convert, name):
    with pytest.raises(FileError, match="the output is csv"):
        convert("text\n1\n", output=name)


def test_records_need_a_name_for_json(convert):
    with pytest.raises(FileError, match="the output is jsonl"):
        convert("text\n1\n", output="out.csv", writes="records")
    assert convert("text\n1\n", output="out.ndjson.gz", writes="records")[0].startswith("{")


@pytest.mark.parametrize("name", ["out.csv", "out.CSV.gz", "out.txt", "out.2026"])
def test_an_output_whose_name_fits_is_written(convert, name):
    assert convert("text\n1\n", output=name) == ("text,normalized\n1,1\n", [])
