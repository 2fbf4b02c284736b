"""Our own errors are one line. Anything else is a bug, and keeps its traceback."""

import subprocess
import sys

import pytest

BUGGY = """
from durula.cli.main import main
from durula.normalizer import Normalizer

def faulty_step(self, texts, protected=None):
    try:
        return {{}}[texts[0]]
    except KeyError as error:
        raise {kind}(texts[0]) from error

Normalizer.normalize_batch = faulty_step
main()
"""


@pytest.mark.parametrize(("kind", "workers"), [("ValueError", "1"), ("ValueError", "2"), ("TimeoutError", "1")])
def test_a_bug_keeps_its_traceback_without_the_post(kind, workers):
    command = [sys.executable, "-c", BUGGY.format(kind=kind), "normalize", "--workers", workers]
    done = subprocess.run(command, input="gizli", capture_output=True, text=True, check=False)
    assert done.returncode == 2
    assert all(part in done.stderr for part in ("Traceback", "in faulty_step", "\nKeyError\n", f"\n{kind}\n"))
    assert "gizli" not in done.stderr


def test_a_full_disk_is_one_line(durula):
    done = durula("normalize", "-o", "/dev/full", stdin="slm")
    assert (done.returncode, done.stderr) == (2, "durula: No space left on device\n")
