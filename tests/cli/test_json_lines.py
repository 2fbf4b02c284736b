"""`durula normalize` on JSON Lines."""

import json

from hypothesis import given
from hypothesis import strategies as st

from durula.cli.files.chunk import Layout
from durula.cli.files.formats import chunks_of

ROWS = {
    '{"id": 123456789012345678901234567890, "text": "cok guzel", "price": 1.10}': "Çok güzel",
    '{"text": "gizli': None,
    '{"id": 7, "body": "gizli"}': None,
    '{"text": null}': None,
    '{"text": NaN}': None,
    '{"text": "cok guzel", "score": NaN, "least": -Infinity, "note": "NaN"}': "Çok güzel",
    "{}": None,
    '["gizli"]': None,
    '{"text": "cok guzel", "note": "normalized"}': "Çok güzel",
}
BAD = [2, 3, 4, 5, 7, 8]


def test_every_row_comes_out_in_its_place_and_a_bad_one_has_a_null_result(convert):
    output, bad = convert("\n".join(ROWS), extension="jsonl")
    assert bad == BAD
    for line, (row, expected) in zip(output.splitlines(), ROWS.items(), strict=True):
        assert json.loads(line)["normalized"] == expected
        assert line.startswith(row[:-1]) or json.loads(line)["unreadable"] == row


def test_every_row_has_a_record_that_is_strict_json(convert, shipped_schema):
    output, bad = convert("\n".join(ROWS), extension="jsonl", writes="records")
    records = [json.loads(line, parse_constant=int) for line in output.splitlines()]  # `int` refuses NaN
    for record in records:
        shipped_schema("result").validate(record)
    assert ([record["normalized"] for record in records], bad) == (list(ROWS.values()), BAD)
    assert [number for number, record in enumerate(records, 1) if record["status"] == "bad_row"] == BAD
    assert (records[2]["id"], records[2]["error"]["reason"], records[2]["post"]["body"]) == ("7", "no_text", "gizli")
    assert records[5]["post"] == {"text": "cok guzel", "score": None, "least": None, "note": "NaN"}


def test_a_field_of_our_name_is_never_overwritten(convert):
    row = '{"text": "slm", "normalized": 1}\n'
    assert convert(row + "\n" + row, extension="jsonl") == (row * 2, [1, 3])


def test_bad_rows_are_named_by_line_and_never_quoted(durula, tmp_path):
    (tmp_path / "posts.jsonl").write_text("\n".join(ROWS))
    done = durula("normalize", "posts.jsonl")
    assert done.returncode == 1
    causes = [line.split(": ")[1] for line in done.stderr.splitlines()]
    assert causes == [*(f"posts.jsonl, line {number}" for number in BAD), "6 bad rows"]
    assert "gizli" not in done.stderr


texts = st.text(st.sampled_from('{}"\\\n\r\u2028\x85 1ş😀'), max_size=5)
values = st.recursive(
    st.none() | st.integers() | st.floats() | texts,
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(texts, inner, max_size=2),
    max_leaves=4,
)


@given(st.lists(st.fixed_dictionaries({}, optional={"text": texts | values, "other": values})), st.booleans())
def test_any_written_file_gives_the_same_rows_with_the_same_values(convert, rows, ascii_only):
    lines = [json.dumps(row, ensure_ascii=ascii_only) for row in rows]
    output, bad = convert("\n".join(lines), extension="jsonl")
    read_back = [json.loads(line) for line in output.split("\n")[:-1]]
    has_text = [isinstance(row.get("text"), str) for row in rows]
    assert [row.pop("normalized") is not None for row in read_back] == has_text
    assert [json.dumps(row, ensure_ascii=ascii_only) for row in read_back] == lines
    assert bad == [number for number, good in enumerate(has_text, 1) if not good]


def test_large_events_still_make_large_batches(tmp_path):
    (tmp_path / "events.jsonl").write_text((json.dumps({"text": "1", "user": "x" * 3000}) + "\n") * 2500)
    sizes = [len(chunk.read()[0]) for chunk in chunks_of([tmp_path / "events.jsonl"], Layout(), print)]
    assert (sum(sizes), min(sizes[:-1]) >= 1000) == (2500, True)
