"""The stock Faust app that docs/faust.md shows."""

import json
import os
import subprocess
import sys

from tests.test_docs import ROOT, blocks


def test_documented_agent_normalizes_posts(faulty, tmp_path):
    (code,) = blocks(ROOT / "docs/faust.md", "python")
    (tmp_path / "my_app.py").write_text(code, encoding="utf-8")
    faulty.input, faulty.output = "posts.raw", "posts.clean"
    faulty.create_topics(1).send({"id": 1, "text": "cok guzel"})

    command = [sys.executable, "-m", "faust", "-A", "my_app", "worker", "--without-web"]
    with subprocess.Popen(
        command, cwd=tmp_path, env=os.environ | {"BROKER": f"kafka://{faulty.broker.address}"}
    ) as app:
        try:
            (message,) = faulty.reader(faulty.output).at_least(1)
        finally:
            app.kill()
    assert json.loads(message.value()) == {"id": 1, "text": "cok guzel", "normalized": "Çok güzel"}
