"""What comes out for each kind of record that goes in. Bad input costs one record, never its batch."""

import json
import random
import string
import time

import pytest

from durula.normalizer import Normalizer
from tests.worker.brokers import PRODUCE
from tests.worker.pipelines import TEXT
from tests.worker.stand_ins import BreaksItsResultOnSecrets, RaisesOnSecrets

MESSAGE_TOO_LARGE = 10
GOOD = {"id": "good", "text": TEXT}
BAD = [
    ("not_json", b"gizli bilgi"),
    ("not_json", b""),
    ("not_utf8", b'{"text": "gizli \xfd\xfe"}'),
    ("no_text", b'{"body": "gizli"}'),
    ("wrong_type", b'{"text": ["gizli"]}'),
    ("no_registry", b"\0\0\0\0\7gizli"),
    ("too_deep", b'{"text": "gizli", "a": ' + b"[" * 100_000 + b"]" * 100_000 + b"}"),
    ("text_too_long", b'{"text": "gizli' + b"a" * 100_000 + b'"}'),
]


def reason_of(message):
    return dict(message.headers())["durula.reason"].decode()


def test_result_keeps_key_headers_timestamp_and_partition(faulty, shipped_schema):
    post = {"id": "42", "text": TEXT, "user": {"followers": 7}}
    stamp = int(time.time() - 60) * 1000
    headers = [("trace", b"abc"), ("empty", None), ("trace", b"again")]
    faulty.create_topics().send(post, key=b"user-7", headers=headers, timestamp=stamp, partition=3)
    faulty.start()

    (message,) = faulty.reader(faulty.output).at_least(1)
    assert (message.key(), message.headers(), message.partition()) == (b"user-7", headers, 3)
    assert message.timestamp()[1] == stamp
    record, normalizer = json.loads(message.value()), Normalizer.load()
    shipped_schema("result").validate(record)
    assert record["normalized"] == normalizer.normalize(TEXT).text != TEXT
    assert (record["id"], record["status"], record["model"]) == ("42", "normalized", normalizer.model_id)
    assert record["origin"] == {"topic": faulty.input, "partition": 3, "offset": 0}
    assert record["post"] == post


def test_tombstone_stays_a_tombstone(faulty):
    faulty.create_topics(1).send(None, key=b"user-7")
    faulty.start().wait_for_metric("durula_posts_total", 1, status="tombstone")
    (message,) = faulty.reader(faulty.output).at_least(1)
    assert (message.key(), message.value()) == (b"user-7", None)


def test_each_kind_of_bad_input_costs_one_record(faulty, shipped_schema):
    faulty.create_topics(1)
    for _, value in BAD:
        faulty.send(GOOD, value, key=b"user-7", headers=[("trace", b"abc")])
    worker = faulty.start()

    assert [result["id"] for result in faulty.results(len(BAD))] == ["good"] * len(BAD)
    letters = faulty.dead_letters(len(BAD))
    assert [(reason_of(letter), letter.value()) for letter in letters] == BAD
    for number, letter in enumerate(letters):
        headers = {name: value.decode() for name, value in letter.headers()}
        shipped_schema("dead-letter").validate(headers)
        assert (letter.key(), headers["trace"]) == (b"user-7", "abc")
        assert (headers["durula.origin.topic"], headers["durula.origin.offset"]) == (faulty.input, str(2 * number + 1))
    worker.wait_for_metric("durula_dead_letters_total", 1, reason="text_too_long")
    assert worker.metric("durula_dead_letters_total", reason="not_json") == 2
    assert worker.terminate() == 0
    assert "gizli" not in worker.log


def test_what_orjson_trips_on_is_normalized(faulty, shipped_schema):
    values = [
        b'\xef\xbb\xbf{"text": "slm"}',
        b'{\n  "text": "slm"\n}\n',
        b'{"id": 123456789012345678901234567890, "text": "slm"}',
        b'{"text": "slm \\ud83d"}',
    ]
    faulty.create_topics(1).send(*values)
    faulty.start()

    results = faulty.results(len(values))
    for result in results:
        shipped_schema("result").validate(result)
    assert [result["status"] for result in results] == ["normalized"] * len(values)
    assert results[2]["id"] == "123456789012345678901234567890"
    assert not any(b"\n" in message.value() for message in faulty.reader(faulty.output).messages)


@pytest.mark.parametrize(
    ("load", "reason", "error"),
    [(RaisesOnSecrets, "normalizer_error", "KeyError"), (BreaksItsResultOnSecrets, "internal_error", "RuntimeError")],
)
def test_exception_on_one_record_costs_that_record(faulty, load, reason, error):
    faulty.create_topics(1).send_numbered(70)
    faulty.send({"text": "gizli bilgi"})
    faulty.send_numbered(30)
    worker = faulty.start(load)

    assert faulty.assert_all_arrive() == 0
    (letter,) = faulty.dead_letters(1)
    assert (reason_of(letter), json.loads(letter.value())) == (reason, {"text": "gizli bilgi"})
    assert "gizli" not in str(letter.headers())
    assert error in worker.log.partition("Traceback")[2]
    assert "gizli" not in worker.log


def test_size_is_checked_before_sending(faulty):
    large_result = {"text": "slm " * 2000}
    # Larger than a fetch, too.
    large_record = {"text": "slm", "id": "x" * 3_000_000}
    faulty.create_topics(1).send(GOOD, large_result, large_record, GOOD, key=b"user-7", headers=[("trace", b"abc")])
    worker = faulty.start(max_message_bytes=10_000)

    assert [result["id"] for result in faulty.results(2)] == ["good", "good"]
    whole, bare = faulty.dead_letters(2)
    assert (reason_of(whole), whole.key(), json.loads(whole.value())) == ("result_too_large", b"user-7", large_result)
    assert (reason_of(bare), bare.key(), bare.value() or b"") == ("result_too_large", None, b"")
    assert all(name.startswith("durula.") for name, _ in bare.headers())
    worker.wait_for_metric("durula_posts_total", 4)
    assert worker.metric("durula_posts_total", status="dead_letter") == 2


def test_batch_refused_as_too_large_is_split_in_order(faulty):
    faulty.create_topics(1).send_numbered(200)
    faulty.broker.answer(PRODUCE, MESSAGE_TOO_LARGE, MESSAGE_TOO_LARGE, 0, MESSAGE_TOO_LARGE)
    worker = faulty.start()

    assert faulty.assert_all_arrive() == 0
    assert "lower DURULA_MAX_MESSAGE_BYTES" in worker.log
    assert worker.metric("durula_dead_letters_total") == 0


def test_post_at_the_limit_gets_its_normalized_text_without_the_bulk(faulty, shipped_schema):
    faulty.create_topics(1).send({"id": "long", "text": "cok " * 25_000}, GOOD)
    faulty.start()

    long, good = faulty.results(2)
    shipped_schema("result").validate(long)
    assert (long["omitted"], long["normalized"].lower().split(), good["id"]) == (["edits"], ["çok"] * 25_000, "good")


# A result is refused whole, and then without each of its three bulky fields.
@pytest.mark.parametrize(("refusals", "content"), [(4, json.dumps(GOOD).encode()), (5, b"")], ids=["whole", "bare"])
def test_record_refused_as_too_large_becomes_a_dead_letter(faulty, refusals, content):
    faulty.create_topics(1).send(GOOD)
    faulty.broker.answer(PRODUCE, *[MESSAGE_TOO_LARGE] * refusals)
    faulty.start()

    (letter,) = faulty.dead_letters(1)
    assert (reason_of(letter), letter.value() or b"") == ("result_too_large", content)
    faulty.send_numbered(10)
    assert faulty.assert_all_arrive() == 0


def test_flood_of_dead_letters_is_obvious_in_a_few_lines(faulty):
    faulty.create_topics().send_numbered(5000)
    worker = faulty.start(text_field="body")
    worker.wait_for_metric("durula_dead_letters_total", 5000, reason="no_text")
    assert worker.terminate() == 0

    assert len(worker.log.splitlines()) < 20
    summaries = [line for line in worker.log.splitlines() if "were dead letters" in line]
    assert sum(int(line.split(": ")[1].split()[0]) for line in summaries) == 5000
    assert any(" ERROR " in line and "DURULA_TEXT_FIELD" in line for line in summaries)


def test_health_checks_answer_during_posts_at_the_limit(faulty):
    letters = random.Random(1)
    unknown = " ".join("".join(letters.choices(string.ascii_lowercase, k=9)) for _ in range(3000))
    faulty.create_topics(1)
    worker = faulty.spawn().wait_until_ready()
    faulty.send(*({"text": text} for text in ["Merhaba. " * 11_111 + "a", "ab" * 50_000, unknown]), GOOD)

    def all_out():
        assert worker.get("/healthz")[0] == 200
        return worker.metric("durula_posts_total") == 4

    worker.wait_for(all_out, "four posts")
    assert worker.metric("durula_dead_letters_total", reason="text_too_long") == 0
    assert worker.metric("process_resident_memory_bytes") < 1e9


def test_feed_with_protected_spans_and_events_that_are_not_posts(faulty, shipped_schema):
    def event(operation, **commit):
        commit |= {"operation": operation, "collection": "app.bsky.feed.post", "rkey": "3k"}
        return {"did": "did:plc:example", "time_us": int(time.time() * 1e6), "kind": "commit", "commit": commit}

    facet = {"index": {"byteStart": 4, "byteEnd": 10}, "features": [{"$type": "app.bsky.richtext.facet#link"}]}
    created = event("create", record={"text": "slm gidiyo gidiyo", "facets": [facet]})
    faulty.create_topics(1).send(event("delete"), created, {"did": "did:plc:example", "kind": "identity"})
    faulty.start(feed="bluesky")

    results = faulty.results(3)
    for result in results:
        shipped_schema("result").validate(result)
    assert [result["status"] for result in results] == ["deleted", "normalized", "not_a_post"]
    assert results[1]["normalized"].split()[1:] == ["gidiyo", "gidiyor"]


def test_inline_shape_is_the_users_own_record_with_headers(faulty):
    value = b'{"n": 123456789012345678901234567890.10, "title": null, "comments": [{"body": "cok guzel"}, {}]}'
    taken = {"title": "slm", "title_normalized": ""}
    faulty.create_topics(1).send(value, taken, key=b"7", headers=[("trace", b"abc"), ("durula.status", b"stale")])
    faulty.start(shape="inline", text_field="title,comments.*.body")

    (message,) = faulty.reader(faulty.output).at_least(1)
    assert message.value().decode() == value.decode().replace('guzel"', 'guzel","body_normalized":"Çok güzel"')
    assert message.headers() == [
        ("trace", b"abc"),
        ("durula.status", b"normalized"),
        ("durula.model", Normalizer.load().model_id.encode()),
        ("durula.origin.topic", faulty.input.encode()),
        ("durula.origin.partition", b"0"),
        ("durula.origin.offset", b"0"),
    ]
    assert reason_of(faulty.dead_letters(1)[0]) == "field_taken"


def test_result_record_has_each_field_and_counts_in_utf16(faulty, shipped_schema):
    faulty.create_topics(1).send({"title": "😀 cok", "body": "cok guzel"})
    faulty.start(text_field=["title", "body"], offsets="utf-16")

    (result,) = faulty.results(1)
    shipped_schema("result").validate(result)
    assert [(field["path"], field["edits"][0]["start"]) for field in result["fields"]] == [("title", 3), ("body", 0)]
