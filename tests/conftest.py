"""What all tests share."""

import json
import os
import subprocess
import sys
from importlib.resources import files

import pytest
from hypothesis import settings
from jsonschema import Draft202012Validator

# The same examples on every run, and no deadline: a busy machine must not fail a test.
settings.register_profile("quick", derandomize=True, max_examples=100, deadline=None, database=None)
settings.load_profile("quick")

# A developer's own settings must not reach the commands under test. `DURULA_TEST_*` are settings of the suite.
for _name in [name for name in os.environ if name.startswith("DURULA_") and not name.startswith("DURULA_TEST_")]:
    del os.environ[_name]


@pytest.fixture(scope="session")
def durula_command():
    return [sys.executable, "-m", "durula.cli"]


@pytest.fixture
def durula(durula_command, tmp_path):
    """Run the real command in the test's own folder, and give its output as text with its line breaks untouched."""

    def run(*arguments, stdin="", env=None):
        done = subprocess.run(
            [*durula_command, *map(str, arguments)],
            input=stdin.encode() if isinstance(stdin, str) else stdin,
            capture_output=True,
            cwd=tmp_path,
            env=os.environ | (env or {}),
            timeout=300,
            check=False,
        )
        return subprocess.CompletedProcess(done.args, done.returncode, done.stdout.decode(), done.stderr.decode())

    return run


@pytest.fixture(scope="session")
def shipped_schema():
    """Give the validator of a JSON Schema in the package, by its name: `result` or `dead-letter`."""

    def validator(name):
        schema = json.loads(files("durula.schemas").joinpath(f"json/{name}.schema.json").read_bytes())
        Draft202012Validator.check_schema(schema)
        return Draft202012Validator(schema)

    return validator
