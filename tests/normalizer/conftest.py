import pytest

from durula.normalizer import Normalizer


@pytest.fixture(scope="session")
def normalizer():
    return Normalizer.load()
