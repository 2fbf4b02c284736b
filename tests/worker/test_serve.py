"""`durula serve`."""

import asyncio
import json
import os
import socket
import subprocess
from contextlib import closing
from http.client import HTTPConnection

import pytest
from hypothesis import given
from hypothesis import strategies as st
from jsonschema import Draft202012Validator

from durula.normalizer import Normalizer
from durula.worker.monitoring.metrics import Metrics
from durula.worker.serve.api import MAX_BODY_BYTES, Refused, read_question
from durula.worker.serve.batcher import Batcher, Manner
from durula.worker.settings import ServeSettings
from tests.test_docs import ROOT, blocks
from tests.worker.brokers import PATIENCE_SECONDS
from tests.worker.pipelines import DURULA, TEXT, WorkerProcess
from tests.worker.stand_ins import RaisesOnSecrets


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("serve")
    (folder / "dictionary.tsv").write_text("krg\tkargo\n")
    running = WorkerProcess({"port": 0, "dictionary": "dictionary.tsv"}, folder, DURULA, "serve")
    running.dictionary = folder / "dictionary.tsv"
    try:
        yield running.wait_until_ready()
        assert running.terminate() == 0
        assert "gizli" not in running.log
    finally:
        running.kill()


def post(server, body, **headers):
    with closing(HTTPConnection(server.address, timeout=PATIENCE_SECONDS)) as connection:
        connection.request("POST", "/normalize", json.dumps(body) if isinstance(body, dict) else body, headers)
        answer = connection.getresponse()
        return answer.status, json.loads(answer.read())


def test_answers_are_the_workers_results_and_fit_the_openapi_document(server, shipped_schema):
    document = json.loads(server.get("/openapi.json")[1])
    responses = document["paths"]["/normalize"]["post"]["responses"]
    texts = [TEXT, "", "cok guzel \ud83d"] * 300
    answers = [post(server, body) for body in ({"text": TEXT}, {"texts": texts}, {"texts": []}, {})]
    for status, answer in answers:
        schema = responses[str(status)]["content"]["application/json"]["schema"]
        Draft202012Validator(schema | {"components": document["components"]}).validate(answer)

    (_, one), (_, many), (_, none), _ = answers
    shipped_schema("result").validate(one)
    assert one["normalized"] == Normalizer.load().normalize(TEXT).text != TEXT
    assert [result["text"] for result in many["results"]] == [text.replace("\ud83d", "\ufffd") for text in texts]
    assert none == {"results": []}
    assert server.address.startswith("127.0.0.1:")
    assert server.metric("durula_requests_total", code="200") >= 3
    assert server.metric("durula_words_total") > 0


def test_options_of_a_request_mean_what_they_do_in_the_library(server):
    options = {"case": "lower", "min_confidence": 1}
    answer = post(server, {"text": TEXT, **options})[1]["normalized"]
    assert answer == Normalizer.load(**options).normalize(TEXT).text != post(server, {"text": TEXT})[1]["normalized"]


def test_query_keeps_its_syntax(server):
    query = 'title:"cok guzel" AND NOT turkc* OR IKEA'
    answer = post(server, {"text": query, "mode": "query", "case": "lower"})[1]
    assert answer["normalized"] == 'title:"çok güzel" AND NOT turkc* OR ikea'


def test_changed_dictionary_reaches_requests_with_any_options(server):
    question = {"text": "nerede bu krg", "case": "lower"}
    assert post(server, question)[1]["normalized"] == "nerede bu kargo"
    server.dictionary.with_suffix(".new").write_text("krg\tkurye\n")
    server.dictionary.with_suffix(".new").replace(server.dictionary)
    server.wait_for_metric("durula_dictionary_reloads_total", 1, outcome="loaded")
    assert post(server, question)[1]["normalized"] == "nerede bu kurye"


@pytest.mark.parametrize(
    ("body", "status", "cause"),
    [
        (b"gizli", 400, "not JSON"),
        (b"[" * 100_000, 400, "not JSON"),
        ('{"text": "gizli ş"}'.encode("cp1254"), 400, "UTF-8"),
        ({"text": "gizli", "texts": []}, 400, "either text or texts"),
        ({"texts": ["gizli", 7]}, 400, "texts: "),
        ({"text": "gizli", "min_confidence": float("nan")}, 400, "min_confidence: "),
        ({"text": "gizli", "csae": "lower"}, 400, "csae: "),
        ({"text": "gizli" * 20_001}, 413, "the limit is 100,000"),
        ({"texts": [""] * 1001}, 413, "at most 1000"),
    ],
    ids=lambda value: str(value)[:24],
)
def test_wrong_request_is_refused_with_its_cause(server, body, status, cause):
    answered, answer = post(server, body)
    assert answered == status
    assert cause in answer["error"]
    assert "gizli" not in answer["error"]


def test_oversized_body_is_refused_before_it_is_sent_or_as_it_comes(server):
    assert post(server, b"", **{"Content-Length": str(MAX_BODY_BYTES + 1)})[0] == 413
    assert post(server, iter([b" " * MAX_BODY_BYTES, b"{}"]))[0] == 413


@given(st.binary(max_size=20) | st.dictionaries(st.sampled_from(["text", "texts", "mode"]), st.text() | st.none()))
def test_any_body_is_a_question_or_is_refused(body):
    try:
        question, posts = read_question(json.dumps(body).encode() if isinstance(body, dict) else body, 100)
    except Refused:
        return
    assert [post.text for post in posts] == [question.text]


def test_requests_that_arrive_together_share_a_batch_and_a_failure_costs_one():
    settings, metrics = ServeSettings(), Metrics()
    batcher = Batcher(settings, RaisesOnSecrets(settings), metrics)
    manner = Manner("post", settings.case, settings.min_confidence)

    async def ask(*requests):
        return await asyncio.gather(*[batcher.normalize(texts, manner) for texts in requests], return_exceptions=True)

    first, second = asyncio.run(ask(["cok guzel", "slm"], ["cok guzel"]))
    assert [len(first.results), second.results[0].text] == [2, "Çok güzel"]
    assert metrics.registry.get_sample_value("durula_stage_duration_seconds_count", {"stage": "normalize"}) == 1

    failed, spared = asyncio.run(ask(["gizli bilgi"], ["cok guzel"]))
    assert (type(failed), spared.results[0].text) == (KeyError, "Çok güzel")


def test_port_that_is_taken_stops_start_up_with_one_line(durula):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        done = durula("serve", "--port", taken.getsockname()[1])
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)
    assert "DURULA_PORT" in done.stderr


@pytest.mark.programs
def test_documented_query_from_javascript(server):
    (code,) = blocks(ROOT / "docs/serve.md", "js")
    environment = os.environ | {"NORMALIZER": f"http://{server.address}"}
    printed = subprocess.check_output(["node", "--input-type=module"], input=code, text=True, env=environment)
    assert printed.strip() == code.rpartition("// ")[2].strip()
