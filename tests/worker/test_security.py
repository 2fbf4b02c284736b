"""TLS and SASL, through a terminator that is the only address the broker advertises."""

import struct
from contextlib import ExitStack

import pytest

from tests.worker.brokers import FETCH, PRODUCE, Tansu
from tests.worker.pipelines import SHORT_SESSION, Pipeline
from tests.worker.terminator import Terminator, body_of, make_certificates, server_context

CREATE_TOPICS = 19
SECRET = "gizli-parola"  # noqa: S105 - made up for these tests
LOGIN = ("durula", SECRET)


@pytest.fixture(scope="module")
def certificates(tmp_path_factory):
    folder = tmp_path_factory.mktemp("certificates")
    make_certificates(folder, SECRET)
    (folder / "secret").write_text(f"{SECRET}\n")
    return folder


@pytest.fixture
def secured(tmp_path):
    """Give a pipeline behind a terminator. `client_config` lets the independent client through it."""
    with ExitStack() as stack:

        def make(terminator, client_config=None):
            stack.enter_context(terminator)
            tansu = stack.enter_context(Tansu(advertised_port=terminator.port))
            terminator.upstream_port = tansu.port
            tansu.address = f"127.0.0.1:{terminator.port}"
            tansu.client_config |= {"bootstrap.servers": tansu.address, **(client_config or {})}
            return stack.enter_context(Pipeline(tansu, tmp_path, SHORT_SESSION))

        yield make


def assert_posts_flow(pipeline, **settings):
    pipeline.create_topics().send_numbered(50)
    worker = pipeline.spawn(log_level="debug", **settings)
    assert pipeline.assert_all_arrive() == 0
    assert SECRET not in worker.log + worker.get("/metrics")[1]


def assert_stops(worker, message):
    assert worker.exit_status() == 1
    assert message in worker.log.splitlines()[-1]
    assert SECRET not in worker.log
    assert "Traceback" not in worker.log


def test_tls_with_a_client_certificate(secured, certificates):
    files = {name: str(certificates / name) for name in ("ca.pem", "client.pem", "client.key")}
    config = {"security.protocol": "SSL", "ssl.ca.location": files["ca.pem"], "ssl.key.password": SECRET}
    config |= {"ssl.certificate.location": files["client.pem"], "ssl.key.location": files["client.key"]}
    pipeline = secured(Terminator(server_context(certificates, wants_certificate=True)), config)
    tls = {"tls_ca_file": files["ca.pem"], "tls_cert_file": files["client.pem"], "tls_key_file": files["client.key"]}

    assert_posts_flow(pipeline, **tls, tls_key_password_file=certificates / "secret")
    locked = pipeline.spawn(**tls)
    assert locked.exit_status() == 2
    assert "DURULA_TLS_KEY_PASSWORD" in locked.log
    pipeline.spawn(tls_ca_file=files["ca.pem"]).wait_for_log("client certificate|DURULA_TLS")


def test_broker_with_an_untrusted_certificate_is_refused(secured, certificates):
    pipeline = secured(Terminator(server_context(certificates, wants_certificate=False)))
    assert_stops(pipeline.spawn(tls_ca_file=certificates / "stranger.pem"), "certificate verify failed")
    assert_stops(pipeline.spawn(tls=True), "certificate verify failed")


@pytest.mark.parametrize(("mechanism", "tls"), [("PLAIN", True), ("SCRAM-SHA-256", False), ("SCRAM-SHA-512", True)])
def test_sasl(secured, certificates, mechanism, tls):
    config = {"sasl.mechanism": mechanism, "sasl.username": LOGIN[0], "sasl.password": SECRET}
    config |= {"security.protocol": "SASL_SSL" if tls else "SASL_PLAINTEXT"}
    config |= {"ssl.ca.location": str(certificates / "ca.pem")}
    context = server_context(certificates, wants_certificate=False) if tls else None
    pipeline = secured(Terminator(context, LOGIN), config)
    settings = {"sasl_mechanism": mechanism, "sasl_username": LOGIN[0]}
    settings |= {"tls_ca_file": certificates / "ca.pem"} if tls else {}

    mistaken = pipeline.spawn(**settings, sasl_password=f"{SECRET}-2")
    assert_posts_flow(pipeline, **settings, sasl_password_file=certificates / "secret")
    assert_stops(mistaken, "refused the login")


def test_requests_ask_for_default_replication_committed_reads_and_all_acks(secured):
    terminator = Terminator()
    pipeline = secured(terminator)
    worker = pipeline.spawn(partitions=7).wait_until_ready()
    pipeline.send({"text": "slm"})
    worker.wait_for_metric("durula_posts_total", 1)
    requests = [request for request in terminator.requests if request[8:16] == b"\0\x06durula"]

    assert pipeline.input.encode() + struct.pack(">ih", 7, -1) in body_of(requests, CREATE_TOPICS)
    # After the replica id, the wait, and the least and the most bytes comes the isolation level.
    assert body_of(requests, FETCH)[16] == 1
    # After an absent transactional id come the acks.
    assert struct.unpack_from(">hh", body_of(requests, PRODUCE)) == (-1, -1)
