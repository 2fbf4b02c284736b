"""Several text fields, the inline shape, UTF-16 offsets, and records without their bulk."""

import json
from datetime import UTC, datetime
from decimal import Decimal
from pathlib import Path
from uuid import UUID

import pytest
from hypothesis import given
from hypothesis import strategies as st

from durula.normalizer import Normalizer
from durula.schemas import UnreadableRecord
from durula.schemas.feeds import reader_for
from durula.schemas.inline import inline_document, inline_headers, inline_value
from durula.schemas.outcomes import normalize_posts
from durula.schemas.records import result_record, without_bulk

PATHS = ["title", "body", "comments.*.body", "tags.*"]
RECORD = (
    rb'{"id": 123456789012345678901234567890, "title": "cok guzel", "body": null, "price": 1.10, "cut": "\ud83d}", '
    rb'"comments": [{"body": "cok guzel", "n": 1e400, "by": {"a": 1, "a": {}}}, {}, null, {"body": "1" }], '
    rb'"tags": [null, "cok guzel"]}'
)


@pytest.fixture(scope="module")
def run():
    normalizer = Normalizer.load()

    def read_and_normalize(record, paths="text", feed="json"):
        post = reader_for(feed, paths, inline_as="normalized")(record)
        return post, normalize_posts(normalizer, [post])[0]

    return read_and_normalize


def test_each_field_gains_one_beside_it_and_every_other_byte_stays(run):
    assert inline_value(*run(RECORD, PATHS)).decode() == (
        RECORD.decode()
        .replace("{}}}", '{}},"body_normalized":"Çok güzel"}')
        .replace('"1" }', '"1" ,"body_normalized":"1"}')
        .replace('guzel"]}', 'guzel"],"title_normalized":"Çok güzel","tags_normalized":[null,"Çok güzel"]}')
    )


@pytest.mark.parametrize(
    ("record", "paths", "feed", "written"),
    [
        ('{"a":{"b":"cok guzel"}}', ["a.b"], "json", '{"a":{"b":"cok guzel"},"normalized":"Çok güzel"}'),
        ('{"a.b":"1"}', ["a.b", "c"], "json", '{"a.b":"1","a.b_normalized":"1"}'),
        ('{"a":[["1"],[],["2"]]}', ["a.*.*"], "json", '{"a":[["1"],[],["2"]],"a_normalized":[["1"],null,["2"]]}'),
        ('{"a":[]}', ["a.*.b"], "json", '{"a":[]}'),
        ('{"a":null}', ["a", "b"], "json", '{"a":null}'),
        ('{"limit":1}', "text", "x", '{"limit":1,"normalized":null}'),
        ("cok guzel", "text", "text", "Çok güzel"),
    ],
)
def test_the_inline_shape(run, record, paths, feed, written):
    assert inline_value(*run(record.encode(), paths, feed)).decode() == written


@pytest.mark.parametrize(
    ("record", "paths", "reason"),
    [
        ('{"other": "gizli"}', PATHS, "no_text"),
        ('{"title": "gizli", "body": 5}', PATHS, "wrong_type"),
        ('{"comments": {"body": "gizli"}}', PATHS, "wrong_type"),
        ('{"comments": [{"body": "gizli", "body_normalized": 1}]}', PATHS, "field_taken"),
        ('{"text": "gizli", "normalized": 1}', "text", "field_taken"),
        pytest.param(json.dumps({"tags": ["gizli" * 12_000] * 2}), PATHS, "text_too_long", id="long"),
        pytest.param('{"comments":[{"body":"gizli"}],"a":' + "[" * 999 + "]" * 999 + "}", PATHS, "too_deep", id="deep"),
    ],
)
def test_what_cannot_be_written_inline_is_refused_as_it_is_read(run, record, paths, reason):
    with pytest.raises(UnreadableRecord) as raised:
        run(record.encode(), paths)
    assert (raised.value.reason, "gizli" in str(raised.value)) == (reason, False)


texts = st.text('{}"\\1 ', max_size=4)
others = st.recursive(
    texts | st.integers(), lambda inner: st.lists(inner) | st.dictionaries(texts, inner), max_leaves=4
)
comments = st.none() | st.fixed_dictionaries({}, optional={"a": others, "body": st.none() | texts, "z": others})


@given(st.fixed_dictionaries({"a": others, "comments": st.lists(comments), "title": texts}), st.sampled_from([None, 1]))
def test_bytes_and_a_decoded_record_give_the_same(run, record, indent):
    from_bytes = json.loads(inline_value(*run(json.dumps(record, indent=indent).encode(), PATHS)))
    assert from_bytes == inline_document(*run(record, PATHS))
    for comment in filter(None, from_bytes["comments"]):
        assert ("body_normalized" in comment) == isinstance(comment.get("body"), str)


@pytest.mark.parametrize("number", [1, 10**30])
def test_a_decoded_record_keeps_its_python_values(run, shipped_schema, number):
    at = datetime(2024, 1, 2, tzinfo=UTC)
    record = {"id": UUID(int=1), "text": "cok guzel", "at": at, "raw": b"\xff", "nan": float("nan"), "n": number}
    post, results = run(record | {"price": Decimal("1.10")})
    written = json.loads(result_record(post, results, model="m"))
    shipped_schema("result").validate(written)
    assert written["id"] == str(UUID(int=1))
    assert [written["post"][key] for key in ("at", "raw", "nan", "n")] == [at.isoformat(), "/w==", None, number]
    assert inline_document(post, results) == record | {"price": Decimal("1.10"), "normalized": "Çok güzel"}


def test_headers_say_what_the_inline_value_cannot(run):
    origin = {"topic": "posts", "partition": 0, "offset": 7}
    assert dict(inline_headers(*run(RECORD, PATHS), model="m", dictionary=None, origin=origin)) == {
        "durula.status": b"normalized",
        "durula.model": b"m",
        "durula.origin.topic": b"posts",
        "durula.origin.partition": b"0",
        "durula.origin.offset": b"7",
    }


def test_a_result_record_lists_several_fields(run, shipped_schema):
    record = json.loads(result_record(*run(b'{"title": "1", "comments": [{"body": "cok guzel"}]}', PATHS), model="m"))
    shipped_schema("result").validate(record)
    assert (record["status"], record["text"], record["edits"]) == ("normalized", "1", [])
    assert [(field["path"], field["status"], field["normalized"]) for field in record["fields"]] == [
        ("title", "unchanged", "1"),
        ("comments.0.body", "normalized", "Çok güzel"),
    ]


def test_posts_of_every_kind_share_a_batch():
    posts = [
        reader_for("json", PATHS)(RECORD),
        reader_for("x")(b'{"limit": 1}'),
        reader_for("mastodon")(b'{"content": "cok guzel <a>cok</a>"}'),
    ]
    texts = [[result.text for result in results] for results in normalize_posts(Normalizer.load(), posts)]
    assert texts == [["Çok güzel", "Çok güzel", "1", "Çok güzel"], [], ["Çok güzel cok"]]


@given(st.lists(st.sampled_from(["cok guzel", "😀", "ş", "𝐚", " "]), max_size=8).map(" ".join))  # noqa: RUF001
def test_utf16_offsets_cut_out_each_original(run, text):
    record = json.loads(result_record(*run({"text": text}), model="m", offsets="utf-16"))
    units = text.encode("utf-16-le")
    assert record["offsets"] == "utf-16"
    for edit in record["edits"]:
        assert units[2 * edit["start"] : 2 * edit["end"]].decode("utf-16-le") == edit["original"]


@pytest.mark.parametrize("paths", ["title", PATHS])
def test_bulk_is_left_out_step_by_step_and_marked(run, shipped_schema, paths):
    record, omitted = result_record(*run(RECORD, paths), model="m"), []
    while record := without_bulk(record, max_bytes=10_000):
        parsed = json.loads(record)
        shipped_schema("result").validate(parsed)
        assert (parsed["status"], parsed["normalized"]) == ("normalized", "Çok güzel")
        assert not any(each.get(name) for each in (parsed, *parsed.get("fields", ())) for name in parsed["omitted"])
        omitted.append(parsed["omitted"])
    assert omitted == [["edits"], ["edits", "post"], ["edits", "post", "text"]]


@pytest.mark.parametrize("word", ["cok ", "\x01"])
def test_a_post_at_the_limit_fits_a_default_kafka_message(run, word):
    post, results = run(json.dumps({"text": word * (100_000 // len(word))}).encode())
    record = without_bulk(result_record(post, results, model="m"), 1_000_000)
    assert len(record) <= 1_000_000
    assert json.loads(record)["normalized"] == results[0].text


def test_the_records_that_release_0_1_1_wrote_are_still_valid(shipped_schema):
    records = list(map(json.loads, Path(__file__).with_name("results-0.1.1.jsonl").read_bytes().splitlines()))
    for record in records:
        shipped_schema("result").validate(record)
    assert len({record["status"] for record in records}) == 5
    assert len({edit["method"] for record in records for edit in record["edits"]}) == 7
