"""Apache Kafka for the tests that `make test-kafka` runs."""

import pytest

from tests.worker.apache.secured import OidcProvider, SecuredKafka
from tests.worker.pipelines import Pipeline, environment

TOKEN_SECONDS = 6


@pytest.fixture(scope="session")
def kafka(tmp_path_factory):
    """One node for all tests. A test that pauses or stops it leaves it running again."""
    with OidcProvider(TOKEN_SECONDS) as oidc, SecuredKafka(tmp_path_factory.mktemp("secured"), oidc) as running:
        yield running
        oidc.shutdown()


@pytest.fixture
def pipeline(kafka, tmp_path):
    """Its topics are not there yet."""
    with Pipeline(kafka, tmp_path) as made:
        yield made
    print(*made.logs, sep="\n")  # shown if the test failed


@pytest.fixture
def replay(durula):
    def run(pipeline, **settings):
        done = durula("replay", env=environment(pipeline.settings | settings))
        assert done.returncode == 0, done.stderr
        return done.stdout

    return run
