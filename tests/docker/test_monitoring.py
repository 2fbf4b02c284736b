"""The sample feeder feeds a live worker, and a real Prometheus watches it."""

import json
import math
import re
import subprocess
import sys
from contextlib import contextmanager, suppress
from pathlib import Path
from urllib.parse import urlencode
from urllib.request import ProxyHandler, build_opener

import pytest
import yaml

from tests.worker.brokers import FaultyBroker, free_port, wait_until
from tests.worker.pipelines import Pipeline, environment

pytestmark = pytest.mark.programs

DOCKER = Path(__file__).parents[2] / "docker"
PANELS = json.loads((DOCKER / "grafana/dashboards/durula.json").read_bytes())["panels"]
RULES = yaml.safe_load((DOCKER / "prometheus/alerts.yml").read_bytes())["groups"][0]["rules"]


@contextmanager
def running(*command, env=None):
    with subprocess.Popen(command, env=env) as process:
        try:
            yield
        finally:
            process.kill()


@pytest.fixture(scope="module")
def worker(tmp_path_factory):
    with FaultyBroker() as broker, Pipeline(broker, tmp_path_factory.mktemp("worker")) as pipeline:
        worker = pipeline.create_topics().spawn().wait_until_ready()
        with running(sys.executable, DOCKER / "feed.py", env=environment(pipeline.settings)):
            worker.wait_for_metric("durula_posts_total", 10, status="normalized")
            yield worker


@pytest.fixture(scope="module")
def query(worker, tmp_path_factory):
    """Start Prometheus with the shipped configuration, but for where it finds the worker and how often it asks."""
    folder, address = tmp_path_factory.mktemp("prometheus"), f"127.0.0.1:{free_port()}"
    config = yaml.safe_load((DOCKER / "prometheus/prometheus.yml").read_bytes())
    config["global"]["scrape_interval"] = "1s"
    config["rule_files"] = [str(DOCKER / "prometheus" / name) for name in config["rule_files"]]
    (job,) = config["scrape_configs"]
    del job["dns_sd_configs"]
    job["static_configs"] = [{"targets": [worker.address]}]
    (folder / "prometheus.yml").write_text(yaml.safe_dump(config))

    def ask(expression):
        url = f"http://{address}/api/v1/query?{urlencode({'query': expression})}"
        with build_opener(ProxyHandler({})).open(url, timeout=30) as response:
            return json.load(response)["data"]["result"]

    def has_scraped():
        with suppress(OSError):
            return ask("count_over_time(durula_ready[1m]) >= 3")

    flags = [f"--config.file={folder}/prometheus.yml", f"--storage.tsdb.path={folder}/data"]
    with running("prometheus", *flags, f"--web.listen-address={address}"):
        wait_until(has_scraped, "Prometheus to scrape the worker three times")
        yield ask


def promtool(*arguments, stdin=""):
    done = subprocess.run(["promtool", *arguments], input=stdin, capture_output=True, text=True, check=False)
    return done.returncode and done.stdout + done.stderr


def test_promtool_accepts_the_configuration():
    assert not promtool("check", "config", DOCKER / "prometheus/prometheus.yml")


def test_each_alert_fires_in_a_rule_test_and_is_documented():
    path = DOCKER / "prometheus/alerts.test.yml"
    assert not promtool("test", "rules", path)
    checks = [check for test in yaml.safe_load(path.read_bytes())["tests"] for check in test["alert_rule_test"]]
    alerts = {rule["alert"] for rule in RULES}
    assert {check["alertname"] for check in checks if check["exp_alerts"]} == alerts
    assert set(re.findall(r"`(Durula\w+)`", (DOCKER / "README.md").read_text(encoding="utf-8"))) == alerts


def test_promtool_accepts_a_live_workers_metrics(worker):
    assert not promtool("check", "metrics", stdin=worker.get("/metrics")[1])


def test_the_images_health_check_passes_on_a_live_worker_alone(worker):
    _python, *arguments = json.loads(re.search(r"HEALTHCHECK .* CMD (.+)", (DOCKER / "Dockerfile").read_text())[1])

    def check(port):
        return subprocess.run([sys.executable, *arguments], env=environment({"metrics_port": port}), check=False)

    assert check(worker.address.rpartition(":")[2]).returncode == 0
    assert check(free_port()).returncode == 1


@pytest.mark.parametrize("panel", PANELS, ids=lambda panel: panel["title"])
def test_every_dashboard_query_returns_data(query, panel):
    for target in panel["targets"]:
        expression = target["expr"].replace("$__rate_interval", "1m").replace("$topic", ".+")
        assert not query(expression.replace("$group", "another-pipeline")), target["expr"]
        series = query(expression.replace("$group", "durula-.+"))
        assert series, target["expr"]
        assert all(math.isfinite(float(each["value"][1])) for each in series), target["expr"]
        # Prometheus drops a label that is empty, as `dictionary` is when there is none.
        legend = set(re.findall(r"\{\{(\w+)\}\}", target.get("legendFormat", ""))) - {"dictionary"}
        assert all(legend <= each["metric"].keys() for each in series), target["expr"]


def test_every_metric_that_an_alert_names_exists(query):
    selectors = {
        found for rule in RULES for found in re.findall(r"\b(?:durula_|process_|up)\w*(?:\{.*?\})?", rule["expr"])
    }
    assert "durula_ready" in selectors
    assert [selector for selector in selectors if not query(selector)] == []
