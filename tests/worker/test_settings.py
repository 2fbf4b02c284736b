"""Settings of the Kafka commands."""

import re
import socket
from pathlib import Path

import pytest

from durula.normalizer import DurulaError, Normalizer
from durula.worker.kafka.security import security_of
from durula.worker.settings import WorkerSettings, read_settings, variable_of
from tests.worker.brokers import free_port
from tests.worker.pipelines import TEXT, environment


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"brokers": "kafka://user:gizli@host"}, "DURULA_BROKERS: should be host:port"),
        ({"brokers": "host:99999"}, "DURULA_BROKERS"),
        ({"input_topic": "with space"}, "DURULA_INPUT_TOPIC"),
        ({"output_topic": "posts.raw"}, "must all differ"),
        ({"feed": "rss"}, "DURULA_FEED: Input should be 'json', 'text'"),
        ({"min_confidence": "nan"}, "DURULA_MIN_CONFIDENCE"),
        ({"metrics_port": "http"}, "DURULA_METRICS_PORT"),
        ({"idempotence": "perhaps"}, "DURULA_IDEMPOTENCE"),
        ({"input_topic": "a,posts.dead"}, "must all differ"),
        ({"text_field": ","}, "DURULA_TEXT_FIELD: should not be empty"),
        ({"start_at": "2026-01-31T09:00"}, "DURULA_START_AT: .* with its zone"),
        ({"delivery": "exactly-once", "idempotence": "false"}, "needs DURULA_IDEMPOTENCE"),
        ({"schema_registry": "https://user:gizli@host"}, "DURULA_SCHEMA_REGISTRY: .* no login"),
        ({"sasl_mechanism": "oauthbearer"}, "goes with DURULA_OAUTH_TOKEN_URL"),
        ({"tls_ca_file": "missing.pem"}, "DURULA_TLS_CA_FILE"),
        ({"tls_ca_file": __file__}, "DURULA_TLS_CA_FILE: cannot load"),
        ({"tls_key_file": __file__}, "needs DURULA_TLS_CERT_FILE"),
        ({"sasl_password": "gizli"}, "SASL needs all of"),
        ({"sasl_password": "gizli", "sasl_password_file": __file__}, "not both"),
    ],
)
def test_wrong_setting_is_named_without_its_value(settings, message):
    with pytest.raises(DurulaError, match=message) as raised:
        security_of(read_settings(WorkerSettings, settings))
    assert "gizli" not in str(raised.value)


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--session-timeout", "0"], "DURULA_SESSION_TIMEOUT"),
        (["--dictionary", "missing.tsv"], "missing.tsv"),
        (["--model", "missing"], "missing"),
        (["--metrics-port", "{taken}"], "DURULA_METRICS_PORT"),
    ],
)
def test_wrong_setting_stops_start_up_with_one_line(durula, flags, message):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        flags = [flag.format(taken=taken.getsockname()[1]) for flag in flags]
        done = durula("worker", *flags, env=environment({"brokers": f"127.0.0.1:{free_port()}", "metrics_port": 0}))
    assert done.returncode == 2
    assert done.stderr.count("\n") == 1
    assert message in done.stderr


def test_flag_wins_over_variable_and_empty_variable_is_unset(monkeypatch):
    for name, value in {"GROUP": "from-variable", "FEED": "X", "DICTIONARY": ""}.items():
        monkeypatch.setenv(f"DURULA_{name}", value)
    settings = read_settings(WorkerSettings, {"group": "from-flag", "feed": None})
    assert (settings.group, settings.feed, settings.dictionary) == ("from-flag", "x", None)


def test_variable_has_commas_where_a_flag_is_repeated(monkeypatch):
    monkeypatch.setenv("DURULA_TEXT_FIELD", "title, comments.*.body")
    settings = read_settings(WorkerSettings, {"input_topic": ["a", "b", "a"]})
    assert (settings.text_field, settings.input_topic) == (("title", "comments.*.body"), ("a", "b"))


def test_every_setting_is_in_the_help_and_the_manual_and_no_secret_is_a_flag(durula):
    help_text = durula("worker", "--help").stdout
    manual = "".join(page.read_text(encoding="utf-8") for page in (Path(__file__).parents[2] / "docs").glob("*.md"))
    assert re.search(r"^Delivery:\n(  .*\n)*  --compression ", help_text, re.MULTILINE)
    for name in WorkerSettings.model_fields:
        assert f"`{name.upper()}`" in manual
        assert (f"--{name.replace('_', '-')} " in help_text) != name.endswith("password")
        assert variable_of(name) in help_text


def test_case_and_min_confidence_mean_what_they_do_in_the_library(faulty):
    text = f"{TEXT} ankarada kalcaz galba"
    faulty.create_topics(1).send({"text": text})
    faulty.start(case="lower", min_confidence=0.95)
    expected = Normalizer.load(case="lower", min_confidence=0.95).normalize(text).text
    assert faulty.results(1)[0]["normalized"] == expected != Normalizer.load().normalize(text).text
