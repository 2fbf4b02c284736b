"""`durula demo`."""

import re
import subprocess

from durula.cli.demo.run import SAMPLE_POSTS
from durula.normalizer import Normalizer
from tests.worker.pipelines import patched


def shown(output, side):
    return [line[8:] for line in output.split("\n") if line.startswith(f"{side:8}")]


def test_sample_posts_are_shown_before_and_after_with_the_workers_figures(durula):
    # Settings that are meant for a real cluster must not reach the demo's worker.
    done = durula("demo", env={"DURULA_FEED": "x", "DURULA_TLS": "true"})

    assert (done.returncode, done.stderr) == (0, "")
    posts = SAMPLE_POSTS.read_text(encoding="utf-8").splitlines()
    assert shown(done.stdout, "before") == posts
    after = [re.sub(r"[][]|  \(\w+\)$", "", line) for line in shown(done.stdout, "after")]
    assert after == [result.text for result in Normalizer.load().normalize_batch(posts)]
    assert "[gidiyor]" in done.stdout
    assert re.search(r"Throughput +[1-9][\d,]* posts/s.*\n +Latency +p50 [\d,]+ ms, p99 [\d,]+ ms", done.stdout)


def test_file_larger_than_the_broker_comes_out_whole_and_in_order(durula, tmp_path):
    posts = [f"{number} cok guzel https://example.com/{'x' * 400}" for number in range(15_000)]
    (tmp_path / "posts.txt").write_text("\n".join(posts), encoding="utf-8")
    done = durula("demo", "posts.txt")

    assert done.returncode == 0, done.stderr
    assert shown(done.stdout, "before") == posts
    assert "15,000 posts went in and 15,000 came out." in done.stdout


def test_odd_lines_are_shown_as_text(durula, tmp_path):
    lines = ["\ufeffslm \x1b[2J[bold]{0}", "", "a" * 100_001, "slm"]
    (tmp_path / "posts.txt").write_bytes("\r\n".join(lines).encode())
    done = durula("demo", "posts.txt", "--case", "lower")

    assert done.returncode == 0, done.stderr
    assert shown(done.stdout, "before") == [r"slm \u001b[2J[bold]{0}", "", "slm"]
    assert shown(done.stdout, "after")[-1] == "[selam]"
    assert "Line 3 became a dead letter (text_too_long)" in done.stdout
    assert "\x1b" not in done.stdout


def test_demo_fails_unless_every_post_comes_out(tmp_path):
    command = patched("""
from durula.cli.demo import run as demo
real = demo._read
def lose_the_second(message):
    demo._PATIENCE_SECONDS = 1
    line, outcome = real(message)
    return -1 if line == 2 else line, outcome
demo._read = lose_the_second
""")
    # Lines end here as `durula normalize` would have them end.
    (tmp_path / "posts.txt").write_bytes(b"bir\riki\rbes\r")
    done = subprocess.run([*command, "demo", "posts.txt"], cwd=tmp_path, capture_output=True, text=True, check=False)

    assert done.returncode == 2
    assert "3 posts went in and 1 came out" in done.stderr


def test_mistakes_end_the_demo_with_one_line(durula, tmp_path):
    (tmp_path / "excel.txt").write_bytes("ışık".encode("cp1254"))
    for arguments, message in [(["excel.txt"], "--encoding"), (["--dictionary", "missing.tsv"], "missing.tsv")]:
        done = durula("demo", *arguments)
        assert done.returncode == 2
        assert done.stderr.count("\n") == 1
        assert message in done.stderr
