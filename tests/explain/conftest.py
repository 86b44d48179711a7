import pytest

from tests.explain.readers import reader


@pytest.fixture(scope="session")
def read():
    return reader()
