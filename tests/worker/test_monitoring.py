"""Metrics, health checks and logs."""

import asyncio
import gc
import json
import logging
import time

import numpy as np
from prometheus_client import CollectorRegistry, Histogram, disable_created_metrics, generate_latest

from durula.normalizer import Normalizer
from durula.worker.monitoring.health import Health
from durula.worker.monitoring.logs import Formatter, Throttle
from durula.worker.monitoring.metrics import STAGES, BatchHistogram
from tests.worker.pipelines import TEXT


def test_metrics_tell_what_was_delivered(faulty):
    normalizer = Normalizer.load()
    result = normalizer.normalize(TEXT)
    faulty.create_topics().send_numbered(200)
    faulty.send({"text": "Merhaba."}, b"not json")
    worker = faulty.start().wait_until_ready()
    worker.wait_for_metric("durula_posts_total", 202)

    by_status = {sample.labels["status"]: sample.value for sample in worker.samples("durula_posts_total")}
    assert {status: count for status, count in by_status.items() if count} == {
        "normalized": 200,
        "unchanged": 1,
        "dead_letter": 1,
    }
    assert worker.metric("durula_words_total") == 200 * result.words + 1
    assert worker.metric("durula_edits_total") == 200 * len(result.edits)
    assert worker.metric("durula_cache_lookups_total") > 0
    for name in ("end_to_end", "processing"):
        assert worker.metric(f"durula_{name}_latency_seconds_count") == 202
        assert worker.metric(f"durula_{name}_latency_seconds_sum") > 0
    assert all(worker.metric("durula_stage_duration_seconds_count", stage=stage) for stage in STAGES)
    assert worker.metric("durula_model_info", model=normalizer.model_id, dictionary="") == 1
    assert worker.metric("durula_build_info") == worker.metric("durula_ready") == 1
    worker.wait_for_partitions(4)
    worker.wait_for(lambda: worker.metric("durula_lag_records") == 0, "no lag")
    assert worker.get("/elsewhere")[0] == 404


def test_several_topics_are_read_and_told_apart(faulty):
    other = f"{faulty.input}.other"
    faulty.create_topics(2).broker.create_topic(other, 1)
    faulty.send_numbered(5)
    faulty.send({"text": "slm"}, b"not json", topic=other)
    worker = faulty.start(input_topic=[faulty.input, other])
    worker.wait_for_metric("durula_posts_total", 7)
    worker.wait_for_partitions(3)

    assert [result["origin"]["topic"] for result in faulty.results(6)].count(other) == 1
    assert worker.metric("durula_posts_total", topic=other, group=faulty.group) == 2
    assert worker.metric("durula_dead_letters_total", topic=other) == worker.metric("durula_dead_letters_total") == 1
    series = [line for line in worker.get("/metrics")[1].splitlines() if not line.startswith("#")]
    assert all(f'group="{faulty.group}"' in line for line in series)


def test_json_logs_are_json_lines_without_posts_even_at_debug_level(faulty):
    faulty.create_topics().send({"text": "gizli bilgi"}, b"gizli")
    worker = faulty.spawn(log_format="json", log_level="debug", text_feild="body")
    worker.wait_for_metric("durula_posts_total", 2)
    assert worker.terminate() == 0

    lines = [json.loads(line) for line in worker.log.splitlines()]
    assert all(line.keys() >= {"time", "level", "logger", "message"} for line in lines)
    assert "gizli" not in worker.log
    warnings = " ".join(line["message"] for line in lines if line["level"] == "warning")
    assert "DURULA_TEXT_FEILD" in warnings
    assert "not_json: 1" in warnings


def test_worker_leaves_no_files_behind(faulty, tmp_path):
    worker = faulty.create_topics().spawn().wait_until_ready()
    assert worker.terminate() == 0
    assert [path.suffix for path in tmp_path.iterdir()] == [".log"]


def test_batch_histogram_agrees_with_the_stock_one():
    disable_created_metrics()
    values = np.array([0.0, 0.001, 0.0015, 0.01, 3.0])
    ours, stock = CollectorRegistry(), CollectorRegistry()
    BatchHistogram("sample_seconds", "A sample.", [0.001, 0.01], ours).observe(values)
    histogram = Histogram("sample_seconds", "A sample.", buckets=[0.001, 0.01], registry=stock)
    for value in values:
        histogram.observe(value)
    assert generate_latest(stock) == generate_latest(ours)


def test_stalled_loop_fails_the_health_check():
    assert Health(time.monotonic() - 30, str).why_unhealthy() is None
    assert Health(time.monotonic() - 61, str).why_unhealthy() == "the event loop has stalled"


def warning(message, *arguments, created=1000.0):
    return logging.makeLogRecord({"msg": message, "args": arguments, "levelno": logging.WARNING, "created": created})


def test_repeated_warning_is_logged_once_in_ten_seconds():
    throttle = Throttle()
    passed = [throttle.filter(warning("no route to %s", second, created=1000.0 + second)) for second in range(21)]
    assert [second for second, logged in enumerate(passed) if logged] == [0, 10, 20]
    assert throttle.filter(warning("something else", created=1020.0))


def test_nothing_is_logged_after_the_fatal_error():
    throttle, fatal = Throttle(), warning("Stopping")
    fatal.last = True
    assert [throttle.filter(record) for record in (fatal, warning("a client goes on"))] == [True, False]


def test_failed_task_that_no_one_awaits_is_logged_without_its_message(caplog):
    async def fail():
        raise KeyError("gizli" + " bilgi")

    async def forget():
        await asyncio.wait([asyncio.create_task(fail())])

    asyncio.run(forget())
    gc.collect()
    logged = "".join(map(Formatter(json=False).format, caplog.records))
    assert "gizli bilgi" in caplog.text
    assert "in fail" in logged
    assert "gizli bilgi" not in logged


def test_log_line_cannot_steer_a_terminal_or_forge_another_line():
    line = Formatter(json=False).format(warning("broker said %s", "\x1b[2J\nINFO all is well"))
    assert line.endswith(r"broker said \u001b[2J\u000aINFO all is well")
