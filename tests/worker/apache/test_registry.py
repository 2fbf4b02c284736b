"""Framed records, with Apicurio's Confluent-compatible API as the registry and Confluent's serializers at each end."""

import base64
import json
import subprocess
import threading
from contextlib import closing, suppress
from datetime import UTC, datetime
from decimal import Decimal
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from confluent_kafka.schema_registry import Schema, SchemaReference, SchemaRegistryClient
from confluent_kafka.schema_registry.avro import AvroDeserializer, AvroSerializer
from confluent_kafka.serialization import SerializationContext

from tests.worker.apache.cluster import JARS, SMALL_JVM, START_SECONDS
from tests.worker.apache.secured import SECRET, USER
from tests.worker.brokers import free_port, wait_until
from tests.worker.test_avro import array, encode, record

PATH = "/apis/ccompat/v6"
COMMENT = record("shop.Comment", body="string")
REVIEW = record(
    "shop.Review",
    id="long",
    at={"type": "long", "logicalType": "timestamp-micros"},
    price={"type": "bytes", "logicalType": "decimal", "precision": 30, "scale": 2},
    text=["null", "string"],
    comments=array(COMMENT),
)
DATUM = {
    "id": 2**63 - 1,
    "at": datetime(2026, 1, 31, microsecond=7, tzinfo=UTC),
    "price": Decimal("1234567890123456789012.34"),
    "text": "cok guzel",
    "comments": [{"body": "cok guzel"}],
}


@pytest.fixture(scope="module")
def apicurio():
    (jar,) = JARS.glob("registry/*-runner.jar")
    port = free_port()
    command = ["java", *SMALL_JVM, "-Dquarkus.http.host=127.0.0.1", f"-Dquarkus.http.port={port}", "-jar", jar]
    client = SchemaRegistryClient({"url": f"http://127.0.0.1:{port}{PATH}"})

    def answers():
        with suppress(Exception):
            return client.get_subjects() == []

    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        try:
            wait_until(answers, "the registry", START_SECONDS)
            client.port, client.url = port, f"http://127.0.0.1:{port}{PATH}"
            yield client
        finally:
            process.kill()


def framed(number, payload):
    return b"\0" + number.to_bytes(4) + payload


def serialized(registry, topic):
    return AvroSerializer(registry, json.dumps(REVIEW))(DATUM, SerializationContext(topic, "value"))


def test_avro_and_json_schema_give_results_and_other_records_their_reasons(pipeline, apicurio):
    json_schema = Schema(json.dumps({"$schema": "http://json-schema.org/draft-07/schema#", "type": "object"}), "JSON")
    as_json = framed(apicurio.register_schema(f"{pipeline.input}-json", json_schema), b'{"text": "cok guzel"}')
    as_avro = serialized(apicurio, pipeline.input)
    pipeline.create_topics(1).send(as_avro, as_json, {"text": "cok guzel"}, framed(99_999, b""), as_avro[:-4])
    pipeline.start(schema_registry=apicurio.url)

    results = pipeline.results(3)
    assert [result["normalized"] for result in results] == ["Çok güzel"] * 3
    assert (results[0]["id"], results[0]["post"]["comments"]) == (str(DATUM["id"]), DATUM["comments"])
    reasons = [dict(letter.headers())["durula.reason"] for letter in pipeline.dead_letters(2)]
    assert reasons == [b"unknown_schema", b"not_avro"]


def test_inline_avro_goes_out_as_avro_under_a_wider_schema(pipeline, apicurio):
    apicurio.register_schema(subject := f"{pipeline.input}-comment", Schema(json.dumps(COMMENT)))
    thread = Schema(
        json.dumps(record("shop.Thread", comments=array("shop.Comment"))),
        "AVRO",
        [SchemaReference("shop.Comment", subject, 1)],
    )
    by_reference = framed(apicurio.register_schema(f"{subject}s", thread), encode(array(COMMENT), DATUM["comments"]))
    pipeline.create_topics(1).send(serialized(apicurio, pipeline.input), by_reference)
    pipeline.start(schema_registry=apicurio.url, shape="inline", text_field="text,comments.*.body")

    read, context = AvroDeserializer(apicurio), SerializationContext(pipeline.output, "value")
    comments = {"comments": [{"body": "cok guzel", "body_normalized": "Çok güzel"}]}
    assert [read(message.value(), context) for message in pipeline.reader(pipeline.output).at_least(2)] == [
        DATUM | comments | {"text_normalized": "Çok güzel"},
        comments,
    ]


def test_schema_that_the_output_subject_refuses_costs_its_records_alone(pipeline, apicurio):
    subject = f"{pipeline.output}-value"
    apicurio.register_schema(subject, Schema(json.dumps(record("Other", number="long"))))
    apicurio.set_compatibility(subject, "FULL")
    pipeline.create_topics(1).send(serialized(apicurio, pipeline.input), {"text": "cok guzel"})
    pipeline.start(schema_registry=apicurio.url, shape="inline")

    assert pipeline.results(1)[0]["normalized"] == "Çok güzel"
    assert dict(pipeline.dead_letters(1)[0].headers())["durula.reason"] == b"result_refused"


class Front(BaseHTTPRequestHandler):
    """Asks for a login, and passes the request on unless the registry is to be away."""

    def do_GET(self):
        status, body = self.server.away_with, b"{}"
        if self.headers["Authorization"] != f"Basic {base64.b64encode(f'{USER}:{SECRET}'.encode()).decode()}":
            status = 401
        elif not status:
            with closing(HTTPConnection("127.0.0.1", self.server.upstream)) as registry:
                registry.request("GET", self.path)
                answer = registry.getresponse()
                status, body = answer.status, answer.read()
        self.send_response(status)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_arguments):
        pass


def test_registry_that_is_away_stalls_the_worker_and_makes_no_dead_letter(pipeline, apicurio):
    port = free_port()
    login = {"schema_registry": f"http://127.0.0.1:{port}{PATH}", "schema_registry_username": USER}
    pipeline.create_topics(1).send(serialized(apicurio, pipeline.input))
    worker = pipeline.start(**login, schema_registry_password=SECRET)
    worker.wait_for(lambda: worker.get("/readyz") == (503, "no answer from the schema registry\n"), "unreadiness")

    with ThreadingHTTPServer(("127.0.0.1", port), Front) as front:
        # A proxy's 404 says nothing about the schema.
        front.upstream, front.away_with = apicurio.port, 404
        threading.Thread(target=front.serve_forever, daemon=True).start()
        worker.wait_for_log("it answered 404")
        front.away_with = None
        assert pipeline.results(1)[0]["normalized"] == "Çok güzel"
        worker.wait_until_ready()
        assert worker.metric("durula_dead_letters_total") == 0

        mistaken = pipeline.start(**login, schema_registry_password=f"{SECRET}-2", group=f"{pipeline.group}-2")
        assert mistaken.exit_status() == 1
        assert "answered 401" in mistaken.log.splitlines()[-1]
        assert SECRET not in worker.log + mistaken.log
        front.shutdown()
