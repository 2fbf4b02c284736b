"""`durula demo`."""

import json
import re

import pytest

from durula.cli.demo.run import SAMPLE_POSTS, TOPICS, exchange
from durula.normalizer import DurulaError, Normalizer
from tests.worker.brokers import FaultyBroker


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


def test_demo_fails_unless_every_post_comes_out():
    with FaultyBroker() as broker:
        for topic in TOPICS:
            broker.create_topic(topic, 1)
        # No worker runs, and only the first and the last post have a result.
        producer = broker.producer()
        for offset in (0, 2):
            result = {"origin": {"offset": offset}, "text": "", "edits": [], "status": "unchanged"}
            producer.produce(TOPICS[1], json.dumps(result))
        producer.flush()

        def check(_waiting_since, what):
            if what.startswith("line 2"):
                raise DurulaError(what)

        with pytest.raises(DurulaError, match="3 posts went in and 1 came out"):
            exchange(broker.address, iter(["bir", "iki", "bes"]), check)


def test_mistakes_end_the_demo_with_one_line(durula, tmp_path):
    (tmp_path / "excel.txt").write_bytes("ışık".encode("cp1254"))
    for arguments, message in [(["excel.txt"], "--encoding"), (["--dictionary", "missing.tsv"], "missing.tsv")]:
        done = durula("demo", *arguments)
        assert done.returncode == 2
        assert done.stderr.count("\n") == 1
        assert message in done.stderr
