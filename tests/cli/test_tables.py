"""`durula normalize` on CSV and TSV."""

import csv
import io
import json

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from durula.cli.files.chunk import Layout
from durula.cli.files.formats import chunks_of
from durula.cli.files.source import FileError
from durula.cli.files.table_rows import MAX_COLUMNS

TABLE = 'id,text\n1,slm nasi gidiyo\n2,"cok guzel, cok"\n'
CLEAN = 'id,text,normalized\n1,slm nasi gidiyo,Selam nasıl gidiyor\n2,"cok guzel, cok","Çok güzel, çok"\n'


def cells_of(table, separator=","):
    return list(csv.reader(io.StringIO(table, newline=""), delimiter=separator))


def written(rows, separator, quoting=csv.QUOTE_MINIMAL):
    table = io.StringIO()
    csv.writer(table, delimiter=separator, quoting=quoting).writerows(rows)
    return table.getvalue()


def reads_as_plain_tsv(row):
    """The same bytes can be one quoted row or several plain ones, and the second reading wins."""
    lines = [line for line in written([row], "\t").split("\n") if line.strip("\r")]
    return len(lines) > 1 and all(line.count("\t") == len(row) - 1 for line in lines)


@pytest.mark.parametrize(
    "saved",
    [
        TABLE,
        "\ufeff" + TABLE.replace("\n", "\r\n"),
        TABLE.replace("\n", "\r"),
        TABLE.rstrip(),
        "Ocak raporu,\n\n" + TABLE,
        "sep=,\n" + TABLE,
        TABLE.replace("\n", "\n\n \n"),
        "Ocak raporu\nHazırlayan: ekip\n" + TABLE,
        TABLE.replace("\n2", "\nid,text\n2"),
        TABLE.replace("gidiyo\n", "gidiyo,,\n"),
    ],
)
def test_a_table_as_people_save_it_reads_like_a_clean_one(convert, saved):
    assert convert(saved) == (CLEAN, [])


@pytest.mark.parametrize("separator", ";\t|")
def test_the_separator_is_kept_and_the_column_is_found_in_any_turkish_case(convert, separator):
    output, _ = convert("NO;İÇERİK \n1;cok guzel, cok\n".replace(";", separator), text_fields=("içerik",))
    assert output == "NO;İÇERİK ;normalized\n1;cok guzel, cok;Çok güzel, çok\n".replace(";", separator)


def test_a_single_column_needs_no_quotes(convert):
    assert convert("text\ncok guzel, cok\n") == ('text,normalized\n"cok guzel, cok","Çok güzel, çok"\n', [])


def test_quotes_are_text_in_a_tsv_that_has_no_quoting(convert):
    output, bad = convert('id\ttext\n1\t"1" 2\n2\t"3\n3\t4\n', extension="tsv", writes="records")
    assert ([json.loads(line)["text"] for line in output.splitlines()], bad) == (['"1" 2', '"3', "4"], [])


def test_a_quote_inside_a_cell_of_a_tsv_comes_back_bare(convert):
    assert convert('id\ttext\n5"\t1 "2"\n', extension="tsv") == ('id\ttext\tnormalized\n5"\t1 "2"\t1 "2"\n', [])


def test_tables_with_the_same_columns_share_one_header(convert):
    assert convert(TABLE, "", "ID;Text\n3;cok guzel\n") == (CLEAN + "3,cok guzel,Çok güzel\n", [])


def test_a_table_of_many_batches_keeps_every_row_in_order(convert):
    rows = [f"{number},{'x' * 300},cok guzel" for number in range(3000)]
    output, _ = convert("\r\n".join(["id,note,text", *rows]))
    assert output.splitlines() == ["id,note,text,normalized", *(f"{row},Çok güzel" for row in rows)]


def test_a_record_carries_the_row(convert, shipped_schema):
    record = json.loads(convert("ID,text,\n007,cok guzel,\n", writes="records")[0])
    shipped_schema("result").validate(record)
    assert (record["id"], record["post"]) == ("007", {"ID": "007", "text": "cok guzel"})


@pytest.mark.parametrize(
    ("tables", "cause"),
    [
        (["no,yorum\n1,slm\n"], "--text-field.*no,yorum"),
        (["Text,TEXT\na,b\n"], "several columns"),
        ([CLEAN], "--output-field"),
        (["id,type,message\n1,photo,cok\n2,text,slm\n"], "no column is named 'text'.*If line 3 is the header"),
        (["id,type,message\n1,photo,a;text;b\n"], "no column is named 'text'"),
        ([",message\n0,text\n1,slm\n"], "no column is named 'text'"),
        (["message\nslm\ntext\ncok\n"], "no column is named 'text'"),
        (["text" + ",c" * MAX_COLUMNS], "more columns than the limit of 16,384"),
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


@pytest.mark.parametrize(
    ("header", "row", "added"),
    [
        ("id, text", '2, "cok guzel, cok"', '"Çok güzel, çok"'),
        ("id, text", "2, cok guzel", "Çok güzel"),
        ('"id","note","text"', '"2","","cok guzel"', "Çok güzel"),
    ],
)
def test_a_row_keeps_its_own_quotes_and_spaces(convert, header, row, added):
    assert convert(f"{header}\n{row}\n") == (f"{header},normalized\n{row},{added}\n", [])


def test_bad_rows_come_out_in_their_places_and_swallow_no_others(convert):
    rows = ['1,"1\n2"', "2,a,b", '3,"never closed', "4,cok guzel", "5", "6," + "a" * 101, '7,"7"']
    written = [
        '1,"1\n2","1\n2"',
        "2,a,,b",
        '3,"""never closed",',
        "4,cok guzel,Çok güzel",
        "5,,",
        rows[5] + ",",
        '7,"7",7',
    ]
    table = "\n".join(["id,text", *rows])
    assert convert(table) == ("\n".join(["id,text,normalized", *written, ""]), [4, 5, 7, 8])
    records = [json.loads(line) for line in convert(table, writes="records")[0].splitlines()]
    assert [record["normalized"] for record in records] == ["1\n2", None, None, "Çok güzel", None, None, "7"]
    assert (records[1]["id"], records[1]["post"]) == ("2", {"id": "2", "text": "a", "": "b"})


def test_each_line_of_a_plain_tsv_is_a_row_as_it_came(convert):
    posts = ['"1', "cok guzel", '15"', '"2"', '"3" 4']
    rows = [f'{number}\t{post}\t"x' for number, post in enumerate(posts)]
    for table in (["id\ttext\tnote", *rows], ["id\ttext", *(row.removesuffix('\t"x') for row in rows)]):
        output, bad = convert("\n".join(table), extension="tsv")
        added = ["normalized", '"1', "Çok güzel", '15"', '"2"', '"3" 4']
        assert (output.splitlines(), bad) == ([f"{row}\t{cell}" for row, cell in zip(table, added, strict=True)], [])


def test_excels_quoted_cells_in_a_tsv_still_span_lines(convert):
    rows = ['1\t"1\n\n2"', '2\t"""3"" 4"', '3\t"5\t6"']
    output, bad = convert("\r\n".join(["id\ttext", *rows]), extension="tsv")
    assert (cells_of(output, "\t")[1:], bad) == (
        [["1", *["1\n\n2"] * 2], ["2", *['"3" 4'] * 2], ["3", *["5\t6"] * 2]],
        [],
    )


def test_empty_posts_and_rows_of_empty_cells_stay(convert):
    assert convert('text\n1\n\n""\n2\n') == ("text,normalized\n1,1\n,\n,\n2,2\n", [])
    assert convert("id,text\n,\n1,\n") == ("id,text,normalized\n,,\n1,,\n", [])


def test_a_repeated_header_is_left_out_with_a_word(convert, capsys):
    assert convert(TABLE.replace("\n2", "\nid,text\n2"))[0] == CLEAN
    assert "repeat the header are left out (1)" in capsys.readouterr().out


@pytest.mark.parametrize("cell", ["=1+1", "+90", "-1", " =1", "\t1", "@SUM(1)", "@a [1]", "@a+1|2", "@ 1"])
def test_a_cell_that_we_add_is_never_a_formula_unless_asked(convert, cell):
    assert cells_of(convert(f"id,text\n1,{cell}\n")[0])[1][2].startswith("'" + cell[:2])
    assert cells_of(convert(f"id,text\n1,{cell}\n", formula_guard=False)[0])[1][2].startswith(cell[:2])


def test_a_formula_is_guarded_inside_the_quotes_of_a_plain_tsv(convert):
    assert convert('id\ttext\n1\t"=1"\n', extension="tsv")[0].endswith('\t\'"=1"\n')


def test_a_handle_needs_no_guard(convert):
    assert convert("id,text\n1,@ali 15\n")[0].endswith("1,@ali 15,@ali 15\n")


def test_a_record_keeps_columns_of_the_same_name(convert):
    record = json.loads(convert("note,text,note,note.1,note\na,1,b,c,d\n", writes="records")[0])
    assert record["post"] == {"note": "a", "text": "1", "note.2": "b", "note.1": "c", "note.3": "d"}


def test_several_text_columns_each_gain_one(convert):
    table = "Title,n,body\ncok guzel,1,slm nasi gidiyo\n,2,cok guzel\ncok guzel\n"
    assert convert(table, text_fields=("title", "body"))[0].splitlines() == [
        "Title,n,body,Title_normalized,body_normalized",
        "cok guzel,1,slm nasi gidiyo,Çok güzel,Selam nasıl gidiyor",
        ",2,cok guzel,,Çok güzel",
        "cok guzel,,,Çok güzel,",
    ]
    with pytest.raises(FileError, match="no column is named 'bdy'"):
        convert(table, text_fields=("title", "bdy"))


def test_stray_quotes_cost_each_line_a_bounded_number_of_readings(convert, monkeypatch):
    readings, reader = [], csv.reader
    monkeypatch.setattr(csv, "reader", lambda lines, **how: reader((readings.append(1) or x for x in lines), **how))
    _, bad = convert("id,text\n" + '1,a","b\n' * 2000)
    assert len(bad) == 2000
    assert len(readings) < 3 * 2000


def test_short_rows_under_a_wide_header_come_in_small_chunks(tmp_path):
    (tmp_path / "wide.csv").write_text("text" + ",c" * 9999 + "\n" + "1\n" * 20_000)
    sizes = [len(chunk.rows) for chunk in chunks_of([tmp_path / "wide.csv"], Layout(), print)]
    assert (sum(sizes), max(sizes) < 300) == (20_000, True)


def test_a_long_table_whose_lines_end_in_carriage_returns(convert):
    rows = [f"{number},{'x' * 300},1" for number in range(2000)]
    assert convert("\r".join(["id,note,text", *rows]))[0].splitlines()[1:] == [f"{row},1" for row in rows]


@pytest.mark.parametrize("separator", ",;\t|")
@pytest.mark.parametrize("quoting", [csv.QUOTE_MINIMAL, csv.QUOTE_ALL], ids=["minimal", "all"])
@given(data=st.data(), width=st.integers(1, 3))
def test_any_written_table_gives_the_same_rows_with_the_same_cells(convert, separator, quoting, data, width):
    cell = st.text(',;|"\n\r\t 1\u2028', max_size=6)
    header = data.draw(st.permutations(["text", "note", "id"][:width]))
    rows = data.draw(st.lists(st.lists(cell, min_size=width, max_size=width), max_size=4))
    # A file of one column shows no separator, so its name must say it.
    assume(width > 1 or separator in ",\t")
    if separator == "\t" and quoting == csv.QUOTE_MINIMAL:
        assume(not any(map(reads_as_plain_tsv, rows)))
    output, bad = convert(written([header, *rows], separator, quoting), extension="tsv" if separator == "\t" else "csv")
    read_back = cells_of(output, separator)
    assert ([row[:-1] for row in read_back], bad) == ([header, *rows], [])


@given(st.lists(st.lists(st.text('",1 ', max_size=4), min_size=2, max_size=2), max_size=6))
def test_any_plain_tsv_gives_the_same_lines(convert, rows):
    lines = ["text\tnote", *map("\t".join, rows)]
    output, bad = convert("\n".join(lines), extension="tsv")
    assert ([line.rpartition("\t")[0] for line in output.splitlines()], bad) == (lines, [])
