"""The `json` and `text` feeds, and what holds for every reader."""

import json
import pickle
from typing import get_args

import pytest
from hypothesis import given
from hypothesis import strategies as st

from durula.schemas import REASONS, UnreadableRecord
from durula.schemas.feeds import Feed, reader_for
from durula.schemas.records import result_record

read = reader_for("json")


def test_a_post_keeps_its_json_byte_for_byte():
    value = b'{"id": "a1",  "text": "slm", "price": 1.10}'
    post = read(value)
    assert (post.id, post.text, post.status, post.json) == ("a1", "slm", None, value)


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        ("7", "7"),
        ("18446744073709551615", "18446744073709551615"),
        ("123456789012345678901234567890", "123456789012345678901234567890"),
        pytest.param("9" * 5000, "9" * 5000, id="5000 digits"),
        ("1.50", "1.50"),
        ("null", None),
        ("true", None),
        ('{"a": 1}', None),
    ],
)
def test_an_id_is_never_rounded(written, expected):
    assert read(f'{{"id": {written}, "text": "slm"}}'.encode()).id == expected


@pytest.mark.parametrize(
    "document", [{"data": {"items": [{"body": "slm"}], "key": 5}}, {"data.items.0.body": "slm", "data.key": 5}]
)
def test_dotted_paths_reach_nested_and_flattened_fields(document):
    post = reader_for("json", "data.items.0.body", "data.key")(json.dumps(document).encode())
    assert (post.id, post.text) == ("5", "slm")


@pytest.mark.parametrize("count", [1, 2, 3])
def test_byte_order_marks_are_dropped(count):
    marks = b"\xef\xbb\xbf" * count
    assert read(marks + b'{"text": "slm"}').json == b'{"text": "slm"}'
    assert reader_for("text")(marks + b"slm").text == "slm"


def test_indented_json_is_embedded_on_one_line():
    post = read(b'{\r\n  "text": "a\\n  b",\r\n  "n": [\n    1\n  ]\n}\n')
    assert (post.text, post.json) == ("a\n  b", b'{"text": "a\\n  b","n": [1]}')


def test_a_cut_emoji_becomes_one_replacement_character():
    post = read(rb'{"id": "\ud83d", "text": "slm \ud83d\ude00 \ud83d"}')
    assert (post.id, post.text) == ("\ufffd", "slm 😀 \ufffd")
    assert post.json.endswith(rb'\ud83d"}')


@pytest.mark.parametrize(
    ("value", "reason"),
    [
        (b"", "not_json"),
        (b"gizli", "not_json"),
        (b'{"text": "gizli"', "not_json"),
        (b'{"text": "gizli", "score": NaN}', "not_json"),
        ('{"text": "gizli şey"}'.encode("cp1254"), "not_utf8"),
        (b'{"body": "gizli"}', "no_text"),
        (b'{"text": null}', "no_text"),
        (b'{"text": ["gizli"]}', "wrong_type"),
        (b'{"text": 123456789012345678901234567890, "id": 1.5}', "wrong_type"),
        (b'["gizli"]', "wrong_type"),
        pytest.param(b'{"text": "gizli", "a": ' + b"[" * 200_000 + b"]" * 200_000 + b"}", "too_deep", id="deep"),
        pytest.param(b'{"text": "' + b"gizli" * 20_001 + b'"}', "text_too_long", id="long"),
    ],
)
def test_a_refusal_names_its_cause_and_never_the_post(value, reason):
    with pytest.raises(UnreadableRecord) as raised:
        read(value)
    assert raised.value.reason == reason
    assert "gizli" not in str(raised.value)
    assert str(pickle.loads(pickle.dumps(raised.value))) == str(raised.value)  # noqa: S301 - pickled on this line


def test_the_limit_counts_characters_not_bytes():
    read_text = reader_for("text", max_text_length=3)
    assert read_text("çğü".encode()).text == "çğü"
    with pytest.raises(UnreadableRecord, match="4 characters, and the limit is 3"):
        read_text(b"abcd")


any_text = st.text(st.characters(exclude_categories=()) | st.sampled_from('<>&;#"p/a\ud83d'), max_size=20)
FEED_KEYS = """text id data delete status note_tweet retweeted_status full_text lang payload commit record did rkey
    collection operation facets index byteStart byteEnd langs event content reblog uri language spoiler_text error
    includes tweets referenced_tweets type event_type favorite"""
keys = st.sampled_from(FEED_KEYS.split())
leaves = st.none() | st.booleans() | st.integers() | any_text | st.sampled_from(["app.bsky.feed.post", "update"])
values = st.recursive(leaves, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(keys, inner), max_leaves=8)
documents = st.builds(
    lambda text, changes, indent: json.dumps(
        {"text": text, "content": text, "did": text, "rkey": "1", "collection": "app.bsky.feed.post"}
        | {"record": {"text": text} | changes}
        | changes,
        indent=indent,
    ).encode(),
    any_text,
    st.dictionaries(keys, values, max_size=3),
    st.sampled_from([None, 2]),
)


@pytest.mark.parametrize("feed", get_args(Feed))
@given(value=documents | st.binary(max_size=20))
def test_any_record_is_refused_with_a_reason_or_makes_one_line_of_json(feed, value):
    try:
        post = reader_for(feed)(value)
    except UnreadableRecord as error:
        refusal = error
    else:
        line = result_record(post, (), model="m")
        assert b"\n" not in line
        assert json.loads(line)["post"] == (None if feed == "text" else json.loads(value))
        assert all(0 <= start < end <= len(post.text) for start, end in post.protected)
        return
    assert refusal.reason in REASONS
