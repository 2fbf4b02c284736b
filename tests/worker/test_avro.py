"""Avro records gain their normalized texts, and keep every other byte's meaning."""

import io
import json

import fastavro
import pytest
from hypothesis import given
from hypothesis import strategies as st

from durula.normalizer import Result
from durula.schemas import UnreadableRecord
from durula.schemas.feeds import reader_for
from durula.schemas.inline import inline_document
from durula.worker.avro import AvroSchema
from durula.worker.batch import Unusable


def record(name, /, **fields):
    return {"type": "record", "name": name, "fields": [{"name": key, "type": kind} for key, kind in fields.items()]}


def array(items):
    return {"type": "array", "items": items}


def encode(schema, datum):
    fastavro.schemaless_writer(output := io.BytesIO(), schema, datum)
    return output.getvalue()


def shout(schema, payload, paths, references=()):
    """Give the widened schema, and the record under it with each text in capitals."""
    avro = AvroSchema(json.dumps(schema), [json.dumps(each) for each in references], paths)
    post = reader_for("json", paths, inline_as="normalized")(avro.read(payload))
    document = inline_document(post, [Result(text.upper(), [], False, 0, 0) for text in post.texts()])
    return json.loads(avro.widened), avro.write(payload, document)


def test_values_that_a_decoder_would_change_keep_their_bytes():
    kinds = {
        "never": {"type": "long", "logicalType": "timestamp-millis"},
        "price": {"type": "bytes", "logicalType": "decimal", "precision": 30, "scale": 2},
        "count": ["double", "long"],
        "mood": ["null", "string", {"type": "enum", "name": "Mood", "symbols": ["glad"]}],
        "author": [record("Person", name="string"), record("Bot", name="string")],
    }
    longest, second_branch = encode("long", 2**63 - 1), encode("long", 1)
    payload = longest + encode("bytes", b"\0\1") + second_branch + longest + encode("long", 2) + encode("long", 0)
    payload += second_branch + encode("string", "b") + encode("string", "slm")

    widened, written = shout(record("shop.Post", **kinds, text="string"), payload, ["text"])
    assert written == payload + second_branch + encode("string", "SLM")
    assert widened["fields"][0]["type"] == kinds["never"]
    assert widened["fields"][-1] == {"name": "normalized", "type": ["null", "string"], "default": None}


def test_fields_are_added_through_lists_unions_references_and_recursion():
    comment = record("Comment", body=["null", "string"], replies=array("Comment"))
    schema = record("Post", tags=array("string"), comments=["null", array("Comment")])
    datum = {"tags": ["a", "b"], "comments": [{"body": None, "replies": [{"body": "c", "replies": []}]}]}
    payload = encode(record("Post", tags=array("string"), comments=["null", array(comment)]), datum)

    widened, written = shout(schema, payload, ["tags.*", "comments.*.replies.*.body", "absent"], [comment])
    reply = {"body": "c", "replies": [], "body_normalized": "C"}
    assert fastavro.schemaless_reader(io.BytesIO(written), widened) == {
        "tags": ["a", "b"],
        "comments": [{"body": None, "replies": [reply], "body_normalized": None}],
        "tags_normalized": ["A", "B"],
    }


def test_value_of_another_schema_is_refused():
    with pytest.raises(Unusable, match="goes on past"):
        shout(record("Post", text="string"), encode("string", "slm") + b"\0", ["text"])


@given(st.binary(max_size=30))
def test_any_bytes_are_a_record_or_a_dead_letter(payload):
    try:
        widened, written = shout(record("Post", n=["int", "long"], text=["null", "string"]), payload, ["text"])
    except (Unusable, UnreadableRecord):
        return
    found = fastavro.schemaless_reader(io.BytesIO(written), widened)
    assert found["normalized"] == found["text"].upper()
