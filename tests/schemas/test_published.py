"""Result records and dead-letter headers, against the JSON Schemas that we ship."""

import json
from typing import get_args

import pytest

from durula.normalizer import Normalizer
from durula.normalizer.result import Method
from durula.schemas.dead_letters import LETTER_REASONS, DeadLetter, original_headers
from durula.schemas.feeds import reader_for
from durula.schemas.outcomes import STATUSES, normalize_posts
from durula.schemas.records import Origin, result_record

ORIGIN = Origin(topic="posts.raw", partition=2, offset=7)


@pytest.fixture(scope="module")
def record_of(shipped_schema):
    normalizer, schema = Normalizer.load(), shipped_schema("result")

    def build(event):
        post = reader_for("x")(json.dumps(event).encode())
        [results] = normalize_posts(normalizer, [post])
        record = json.loads(result_record(post, results, model=normalizer.model_id, origin=ORIGIN, latency_ms=1.5))
        schema.validate(record)
        assert (record["post"], record["origin"]) == (event, ORIGIN)
        return record

    return build


@pytest.mark.parametrize(
    ("text", "tag", "status", "normalized"),
    [
        ("cok guzel", "tr", "normalized", "Çok güzel"),
        ("slm nasi gidiyo", "in", "normalized", "Selam nasıl gidiyor"),
        ("Çok güzel", "tr", "unchanged", None),
        ("this is the best thing that i have seen all week", "tr", "foreign", None),
        ("huomenna sataa lunta koko päivän", "fi", "foreign", None),
    ],
)
def test_the_status_weighs_the_text_above_its_tag(record_of, text, tag, status, normalized):
    record = record_of({"data": {"id": "1", "text": text, "lang": tag}})
    assert (record["status"], record["text"], record["normalized"]) == (status, text, normalized or text)


def test_a_delete_event_makes_a_record_too(record_of):
    record = record_of({"delete": {"status": {"id": 2**70}}})
    assert (record["id"], record["status"], record["edits"]) == (str(2**70), "deleted", [])


def test_the_schemas_list_what_the_code_can_say(shipped_schema):
    result = shipped_schema("result").schema["properties"]
    assert result["status"]["enum"] == [*STATUSES, "bad_row"]
    assert set(result["edits"]["items"]["properties"]["method"]["enum"]) == set(get_args(Method))
    assert shipped_schema("dead-letter").schema["properties"]["durula.reason"]["enum"] == list(LETTER_REASONS)


@pytest.mark.parametrize("content_dropped", [False, True])
def test_dead_letter_headers_read_back_and_come_off(shipped_schema, content_dropped):
    own = [("trace", b"\xff"), ("empty", None), ("durula.source", b"crawler")]
    letter = DeadLetter("no_text", "the text field 'gövde' is missing", ORIGIN, content_dropped)
    headers = letter.headers(own)
    assert DeadLetter.from_headers(headers) == letter
    assert original_headers(headers) == own
    shipped_schema("dead-letter").validate({name: value.decode() for name, value in headers[len(own) :]})


def test_a_record_that_dies_twice_carries_only_its_latest_reason():
    first = DeadLetter("no_text", "", ORIGIN, content_dropped=True).headers()
    second = DeadLetter("not_json", "", ORIGIN)
    assert second.headers(first) == second.headers()


@pytest.mark.parametrize("headers", [[], [("durula.reason", b"no_text")], [("durula.reason", None)]])
def test_other_records_are_not_taken_for_dead_letters(headers):
    assert DeadLetter.from_headers(headers) is None
