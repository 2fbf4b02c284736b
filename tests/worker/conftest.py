"""Brokers and pipelines for the tests of the Kafka commands."""

import sys

import pytest

from tests.worker.brokers import FaultyBroker, Tansu, any_broker
from tests.worker.pipelines import SHORT_SESSION, Pipeline


@pytest.fixture(scope="session", autouse=True)
def _cached_bytecode(tmp_path_factory):
    """Where bytecode is switched off, each of the many processes that these tests start would compile its imports."""
    with pytest.MonkeyPatch.context() as patch:
        if sys.dont_write_bytecode:
            patch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)
            patch.setenv("PYTHONPYCACHEPREFIX", str(tmp_path_factory.mktemp("bytecode")))
        yield


@pytest.fixture(scope="module")
def broker():
    with any_broker() as running:
        yield running


@pytest.fixture
def pipeline(broker, tmp_path):
    """On a broker with real consumer groups and topic creation. Its topics are not there yet."""
    with Pipeline(broker, tmp_path, SHORT_SESSION) as made:
        yield made


@pytest.fixture
def pausable(tmp_path):
    """On a Tansu of its own."""
    with Tansu() as tansu, Pipeline(tansu, tmp_path, SHORT_SESSION) as made:
        yield made.create_topics()


@pytest.fixture
def faulty(tmp_path):
    """On librdkafka's cluster, where a worker is idempotent and joins at once. Its topics are not there yet."""
    with FaultyBroker() as cluster, Pipeline(cluster, tmp_path) as made:
        yield made
