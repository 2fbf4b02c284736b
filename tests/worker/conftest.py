"""Brokers and pipelines for the tests of the Kafka commands."""

import sys

import pytest

from tests.worker.brokers import FaultyBroker
from tests.worker.pipelines import Pipeline


@pytest.fixture(scope="session", autouse=True)
def _cached_bytecode(tmp_path_factory):
    """Where bytecode is switched off, each of the many processes that these tests start would compile its imports."""
    with pytest.MonkeyPatch.context() as patch:
        if sys.dont_write_bytecode:
            patch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)
            patch.setenv("PYTHONPYCACHEPREFIX", str(tmp_path_factory.mktemp("bytecode")))
        yield


@pytest.fixture
def faulty(tmp_path):
    """On librdkafka's cluster, which needs no Java and can be told to fail. Its topics are not there yet."""
    with FaultyBroker() as cluster, Pipeline(cluster, tmp_path) as made:
        yield made
    print(*made.logs, sep="\n")  # shown if the test failed
