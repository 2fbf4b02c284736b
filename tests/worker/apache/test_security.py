"""TLS, SASL and ACLs."""

import time
from contextlib import suppress

import pytest
from confluent_kafka import KafkaException
from confluent_kafka.admin import (
    AclBinding,
    AclBindingFilter,
    ScramCredentialInfo,
    ScramMechanism,
    UserScramCredentialUpsertion,
)

from tests.worker.apache.secured import SECRET, USER
from tests.worker.brokers import PATIENCE_SECONDS, wait_until
from tests.worker.pipelines import environment

SCRAM = {"sasl_mechanism": "SCRAM-SHA-256", "sasl_username": USER, "sasl_password": SECRET}


@pytest.fixture(scope="module", autouse=True)
def _scram_users(kafka):
    for mechanism in (ScramMechanism.SCRAM_SHA_256, ScramMechanism.SCRAM_SHA_512):
        user = UserScramCredentialUpsertion(USER, ScramCredentialInfo(mechanism, 4096), SECRET.encode())
        kafka.admin.alter_user_scram_credentials([user])[USER].result(PATIENCE_SECONDS)


def allow(pipeline, user=USER, without=None):
    """Grant what docs/security.md lists for a worker, and no more."""
    grants = [("GROUP", pipeline.group, "LITERAL", "READ"), ("TOPIC", pipeline.input, "LITERAL", "READ")]
    grants += [("TRANSACTIONAL_ID", f"{pipeline.group}:", "PREFIXED", "WRITE")]
    for topic in (pipeline.output, pipeline.dead):
        grants += [("TOPIC", topic, "LITERAL", operation) for operation in ("WRITE", "DESCRIBE_CONFIGS", "DESCRIBE")]
    grants = [grant for grant in grants if (grant[0], grant[3]) != without]
    bindings = [AclBinding(*grant[:3], f"User:{user}", "*", grant[3], "ALLOW") for grant in grants]
    admin = pipeline.create_topics(2).broker.admin
    for created in admin.create_acls(bindings).values():
        created.result(PATIENCE_SECONDS)

    def are_in_force():
        with suppress(KafkaException):
            found = admin.describe_acls(AclBindingFilter("ANY", None, "ANY", None, None, "ANY", "ANY")).result()
            return set(bindings) <= set(found)

    wait_until(are_in_force, "the ACLs")


def at(pipeline, protocol):
    return {"brokers": f"127.0.0.1:{pipeline.broker.ports[protocol]}"}


def assert_posts_flow(pipeline, **settings):
    pipeline.send_numbered(50)
    worker = pipeline.spawn(log_level="debug", **settings)
    assert pipeline.assert_all_arrive() == 0
    assert SECRET not in worker.log + worker.get("/metrics")[1]
    return worker


def assert_stops(worker, message):
    assert worker.exit_status() == 1
    assert message in worker.log.splitlines()[-1]
    assert SECRET not in worker.log
    assert "Traceback" not in worker.log


def test_tls_with_a_client_certificate(pipeline):
    files = pipeline.broker.files
    trusting = at(pipeline, "SSL") | {"tls_ca_file": files / "ca.pem"}
    tls = trusting | {"tls_cert_file": files / "client.pem", "tls_key_file": files / "client.key"}
    allow(pipeline, "CN=client")

    assert_posts_flow(pipeline, **tls, tls_key_password_file=files / "secret")
    locked = pipeline.spawn(**tls)
    assert locked.exit_status() == 2
    assert "DURULA_TLS_KEY_PASSWORD" in locked.log
    pipeline.start(**trusting).wait_for_log("client certificate|DURULA_TLS")


def test_broker_with_an_untrusted_certificate_is_refused(pipeline):
    for trust in ({"tls_ca_file": pipeline.broker.files / "stranger.pem"}, {"tls": True}):
        assert_stops(pipeline.start(**at(pipeline, "SSL"), **trust), "certificate verify failed")


@pytest.mark.parametrize(("mechanism", "tls"), [("PLAIN", True), ("SCRAM-SHA-256", False), ("SCRAM-SHA-512", True)])
def test_sasl(pipeline, mechanism, tls):
    files = pipeline.broker.files
    settings = {"sasl_mechanism": mechanism, "sasl_username": USER}
    settings |= at(pipeline, "SASL_SSL") | {"tls_ca_file": files / "ca.pem"} if tls else at(pipeline, "SASL_PLAINTEXT")
    allow(pipeline)

    assert_stops(pipeline.start(**settings, sasl_password=f"{SECRET}-2"), "refused the login")
    assert_posts_flow(pipeline, **settings, sasl_password_file=files / "secret")


def test_oauthbearer_goes_on_past_the_life_of_a_token(pipeline):
    oidc = pipeline.broker.oidc
    settings = SCRAM | at(pipeline, "SASL_PLAINTEXT") | {"sasl_mechanism": "OAUTHBEARER", "oauth_token_url": oidc.url}
    allow(pipeline)
    assert_stops(pipeline.start(**settings, oauth_scope="elsewhere"), "refused the login")
    assert_stops(pipeline.start(**settings | {"sasl_password": "other"}), "the token URL answered 401")

    assert_posts_flow(pipeline, **settings, oauth_scope="kafka", oauth_extension="logicalCluster=lkc-1")
    granted = oidc.granted
    time.sleep(oidc.life_seconds + 1)
    pipeline.send_numbered(50)
    pipeline.assert_all_arrive()
    assert oidc.granted > granted


def test_exactly_once_needs_no_more_than_the_listed_acls(pipeline):
    allow(pipeline)
    assert_posts_flow(pipeline, **SCRAM, **at(pipeline, "SASL_PLAINTEXT"), delivery="exactly-once")


@pytest.mark.parametrize(
    ("without", "delivery", "message"),
    [
        (("TOPIC", "WRITE"), "at-least-once", "TopicAuthorizationFailedError"),
        (("TOPIC", "WRITE"), "exactly-once", "TopicAuthorizationFailedError"),
        (("TOPIC", "READ"), "at-least-once", "hidden from this user"),
        (("GROUP", "READ"), "at-least-once", "GroupAuthorizationFailedError"),
        (("TRANSACTIONAL_ID", "WRITE"), "exactly-once", "the transactional ids that begin with the group"),
    ],
)
def test_missing_acl_ends_the_worker_with_nothing_committed(pipeline, without, delivery, message):
    allow(pipeline, without=without)
    pipeline.send_numbered(50)
    assert_stops(pipeline.start(**SCRAM, **at(pipeline, "SASL_PLAINTEXT"), delivery=delivery), message)
    assert pipeline.committed() == 0


def test_hidden_retention_is_taken_to_be_short(pipeline):
    allow(pipeline, without=("TOPIC", "DESCRIBE_CONFIGS"))
    two_hours_ago = int(time.time() - 7200) * 1000
    pipeline.send({"text": "slm"}, timestamp=two_hours_ago)
    worker = pipeline.start(**SCRAM, **at(pipeline, "SASL_PLAINTEXT"))

    (message,) = pipeline.reader(pipeline.output).at_least(1)
    assert message.headers() == [("durula.origin.timestamp", b"%d" % two_hours_ago)]
    assert "Cannot read the retention" in worker.log


def test_replay_that_may_not_keep_its_progress_sends_nothing(pipeline, durula):
    allow(pipeline)
    done = durula("replay", env=environment(pipeline.settings | SCRAM | at(pipeline, "SASL_PLAINTEXT")))
    assert (done.returncode, done.stdout) == (2, "")
    assert f"--create --topic {pipeline.dead}.replayed --partitions 1 --config cleanup.policy=compact" in done.stderr
