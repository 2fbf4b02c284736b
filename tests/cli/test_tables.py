"""`durula normalize` on CSV and TSV."""

import csv
import io
import json
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from durula.cli.files.chunk import Layout
from durula.cli.files.convert import Converter
from durula.cli.files.formats import chunks_of
from durula.cli.files.source import FileError
from durula.normalizer import Normalizer

TABLE = 'id,text\n1,slm nasi gidiyo\n2,"cok guzel, cok"\n'
CLEAN = 'id,text,normalized\n1,slm nasi gidiyo,Selam nasıl gidiyor\n2,"cok guzel, cok","Çok güzel, çok"\n'
LAYOUT = Layout(None, "utf-8", "json", "text", "id", 100)


@pytest.fixture(scope="module")
def convert(tmp_path_factory):
    """Do what the command does, without a process for each of the many small tables."""
    normalizer, folder = Normalizer.load(), tmp_path_factory.mktemp("tables")

    def run(*tables, extension="csv", **changes):
        paths = [folder / f"{number}.{extension}" for number in range(len(tables))]
        for path, table in zip(paths, tables, strict=True):
            path.write_bytes(table.encode())
        layout = replace(LAYOUT, **changes)
        converted = list(map(Converter(normalizer, layout.records), chunks_of(paths, layout, notify=print)))
        return b"".join(data for data, _ in converted).decode(), [row.line for _, rows in converted for row in rows]

    return run


@pytest.mark.parametrize(
    "saved",
    [
        TABLE,
        "\ufeff" + TABLE.replace("\n", "\r\n"),
        TABLE.replace("\n", "\r"),
        TABLE.rstrip(),
        "Ocak raporu,\n\n" + TABLE,
        "sep=,\n" + TABLE,
        TABLE.replace("\n", "\n\n,\n \n"),
        TABLE.replace("\n2", "\nid,text\n2"),
        TABLE.replace("gidiyo\n", "gidiyo,,\n"),
        'id, text\n1, slm nasi gidiyo\n2, "cok guzel, cok"\n',
        '"id","text"\n"1","slm nasi gidiyo"\n"2","cok guzel, cok"\n',
    ],
)
def test_a_table_as_people_save_it_reads_like_a_clean_one(convert, saved):
    assert convert(saved) == (CLEAN, [])


@pytest.mark.parametrize("separator", ";\t|")
def test_the_separator_is_kept_and_the_column_is_found_in_any_turkish_case(convert, separator):
    output, _ = convert("NO;İÇERİK \n1;cok guzel, cok\n".replace(";", separator), text_field="içerik")
    assert output == "NO;İÇERİK ;normalized\n1;cok guzel, cok;Çok güzel, çok\n".replace(";", separator)


def test_a_single_column_needs_no_quotes(convert):
    assert convert("text\ncok guzel, cok\n") == ('text,normalized\n"cok guzel, cok","Çok güzel, çok"\n', [])


def test_bad_rows_are_named_by_line_and_swallow_no_others(convert):
    rows = ['1,"1\n2"', "2,a,b", '3,"never closed', "4,cok guzel", "5", "6," + "a" * 101, '7,"7"']
    assert convert("\n".join(["id,text", *rows])) == (
        'id,text,normalized\n1,"1\n2","1\n2"\n4,cok guzel,Çok güzel\n7,7,7\n',
        [4, 5, 7, 8],
    )


def test_quotes_are_text_in_a_tsv_that_has_no_quoting(convert):
    output, bad = convert('id\ttext\n1\t"1" 2\n2\t"3\n3\t4\n', extension="tsv", records=True)
    assert ([json.loads(line)["text"] for line in output.splitlines()], bad) == (['"1" 2', '"3', "4"], [])


def test_a_quote_inside_a_cell_of_a_tsv_comes_back_bare(convert):
    assert convert('id\ttext\n5"\t1 "2"\n', extension="tsv") == ('id\ttext\tnormalized\n5"\t1 "2"\t1 "2"\n', [])


@pytest.mark.parametrize("cell", ["=1+1", "+90", "-1", "@ali", " =1", "\t1"])
def test_a_cell_that_we_add_is_never_a_formula(convert, cell):
    assert convert(f"id,text\n1,{cell}\n")[0].endswith(f"1,{cell},'{cell}\n")


@pytest.mark.parametrize("separator", ",;\t|")
@given(cells=st.lists(st.text(',;|"\n\r\t a\u2028', max_size=6), min_size=1, max_size=4))
def test_other_columns_come_back_as_they_were(convert, separator, cells):
    rows = [["text", "note"], *(["1", cell] for cell in cells)]
    table = io.StringIO()
    csv.writer(table, delimiter=separator).writerows(rows)
    output, bad = convert(table.getvalue())
    read_back = csv.reader(io.StringIO(output, newline=""), delimiter=separator)
    assert ([row[:2] for row in read_back], bad) == (rows, [])


def test_tables_with_the_same_columns_share_one_header(convert):
    assert convert(TABLE, "", "ID;Text\n3;cok guzel\n") == (CLEAN + "3,cok guzel,Çok güzel\n", [])


def test_a_table_of_many_batches_keeps_every_row_in_order(convert):
    rows = [f"{number},{'x' * 300},cok guzel" for number in range(3000)]
    output, _ = convert("\r\n".join(["id,note,text", *rows]))
    assert output.splitlines() == ["id,note,text,normalized", *(f"{row},Çok güzel" for row in rows)]


def test_a_record_carries_the_row(convert, shipped_schema):
    record = json.loads(convert("ID,text,\n007,cok guzel,\n", records=True)[0])
    shipped_schema("result").validate(record)
    assert (record["id"], record["post"]) == ("007", {"ID": "007", "text": "cok guzel"})


@pytest.mark.parametrize(
    ("tables", "cause"),
    [
        (["no,yorum\n1,slm\n"], "--text-field.*no,yorum"),
        (["Text,TEXT\na,b\n"], "several columns"),
        ([CLEAN], "--output-field"),
        ([TABLE, "text,id\na,1\n"], "not those of the first"),
    ],
)
def test_an_ambiguous_table_is_refused_with_its_cause(convert, tables, cause):
    with pytest.raises(FileError, match=cause):
        convert(*tables)


def test_a_table_from_turkish_excel_opens_in_excel_again(durula, tmp_path):
    (tmp_path / "export.csv").write_bytes("Şubat\r\nNo;Yorum\r\n1;çok guzel\r\n".encode("cp1254"))
    done = durula("normalize", "export.csv", "--encoding", "cp1254", "--text-field", "yorum", "-o", "out.csv")
    assert done.returncode == 0
    assert "the header is on line 2" in done.stderr
    assert (tmp_path / "out.csv").read_bytes().decode() == "\ufeffNo;Yorum;normalized\n1;çok guzel;Çok güzel\n"
