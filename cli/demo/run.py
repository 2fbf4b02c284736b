"""Sends posts through a real worker process on the embedded broker."""

import os
import re
import subprocess
import sys
import tempfile
import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from http.client import HTTPConnection
from itertools import chain, islice
from pathlib import Path
from typing import cast

import orjson
from confluent_kafka import Consumer, Message, Producer, TopicPartition

from ...normalizer.errors import DurulaError
from ...schemas.dead_letters import DeadLetter, Header
from ...worker.settings import PREFIX, ModelSettings, variable_of
from ..exits import unwind_on_sigterm
from ..files.lines import lines_of
from ..files.source import Source
from .display import Outcome, Samples, samples_of, show_metrics, show_outcome
from .embedded_broker import EmbeddedBroker

SAMPLE_POSTS = Path(__file__).with_name("sample_posts.txt")

TOPICS = _INPUT, _OUTPUT, _DEAD = "posts.raw", "posts.normalized", "posts.dead"
# The broker keeps about 5 MB of a partition, and a result can be 40 times the size of its post.
_MAX_BYTES_IN_FLIGHT = 64 * 1024
_MAX_POST_BYTES = 3_000_000
_PATIENCE_SECONDS = 120


@dataclass(frozen=True)
class _Worker:
    process: subprocess.Popen[bytes]
    log: Path

    def check(self, waiting_since: float, what: str) -> None:
        """Fail if the worker has ended, or has kept us waiting too long."""
        if self.process.poll() is not None:
            cause = re.search(r"(?:^durula: |Stopping: )(.*)", self.log.read_text(errors="replace"), re.MULTILINE)
            raise DurulaError(cause[1] if cause else f"the worker ended with status {self.process.returncode}")
        if time.monotonic() - waiting_since > _PATIENCE_SECONDS:
            raise DurulaError(f"waited {_PATIENCE_SECONDS} s for {what}")

    def wait_for_log(self, pattern: str) -> re.Match[str]:
        started = time.monotonic()
        while not (found := re.search(pattern, self.log.read_text(errors="replace"))):
            self.check(started, "the worker to start")
            time.sleep(0.05)
        return found

    def metrics(self) -> Samples:
        port = int(self.wait_for_log(r"/readyz on 127\.0\.0\.1:(\d+)")[1])
        with closing(HTTPConnection("127.0.0.1", port, timeout=_PATIENCE_SECONDS)) as connection:
            connection.request("GET", "/metrics")
            return samples_of(connection.getresponse().read().decode())

    def metrics_after(self, posts: int) -> Samples:
        """A result can be read a moment before the worker has counted it."""
        started = time.monotonic()
        while sum((samples := self.metrics())["durula_posts_total"].values()) < posts:
            self.check(started, "the worker's metrics")
            time.sleep(0.05)
        return samples


def run_demo(file: Path | None, encoding: str, settings: ModelSettings) -> None:
    lines = lines_of(Source(file, encoding) if file else Source(SAMPLE_POSTS, "utf-8"))
    # A file that cannot be read fails here, before the wait for a worker.
    posts = chain(list(islice(lines, 1)), lines)
    unwind_on_sigterm()  # or the worker would be left running
    with EmbeddedBroker() as broker:
        # With one partition, results come out in the order of the file.
        for topic in TOPICS:
            broker.create_topic(topic, 1)
        with _running_worker(broker, settings) as worker:
            worker.wait_for_log("Reading partitions")
            count = exchange(broker.address, posts, worker.check)
            print(f"{count:,} posts went in and {count:,} came out.")
            if count:
                show_metrics(worker.metrics_after(count))


@contextmanager
def _running_worker(broker: EmbeddedBroker, settings: ModelSettings) -> Iterator[_Worker]:
    """Of the user's settings, only those of the model get through: the others are meant for a real cluster."""
    chosen = settings.model_dump(exclude_none=True) | {
        "brokers": broker.address,
        "input_topic": _INPUT,
        "output_topic": _OUTPUT,
        "dead_letter_topic": _DEAD,
        "metrics_port": 0,
        "fetch_wait_ms": 5,
    }
    environment = {name: value for name, value in os.environ.items() if not name.upper().startswith(PREFIX)}
    environment |= {variable_of(name): str(value) for name, value in chosen.items()}
    with tempfile.NamedTemporaryFile(prefix="durula-demo-") as log:
        # -P keeps a `worker.py` in the user's folder from being run in our place.
        command = [sys.executable, "-P", "-m", "durula.cli", "worker"]
        process = subprocess.Popen(command, env=environment, stdin=subprocess.DEVNULL, stdout=log, stderr=log)  # noqa: S603
        try:
            yield _Worker(process, Path(log.name))
        finally:
            process.terminate()
            process.wait()


def exchange(address: str, posts: Iterator[str], check: Callable[[float, str], None]) -> int:
    """Feed and read by turns, and give the count once every post has come out. `check` raises to end the wait."""
    config = {"bootstrap.servers": address, "log_level": 0}
    producer = Producer({**config, "linger.ms": 0, "message.max.bytes": 2 * _MAX_POST_BYTES, "max.in.flight": 1})
    consumer = Consumer({**config, "group.id": "demo", "enable.auto.commit": False, "fetch.wait.max.ms": 5})
    consumer.assign([TopicPartition(_OUTPUT, 0, 0), TopicPartition(_DEAD, 0, 0)])
    # Connect first, or the time that this takes would count in the first posts' latency.
    producer.list_topics(_INPUT, timeout=_PATIENCE_SECONDS)
    sizes: deque[int] = deque()
    in_flight = sent = 0
    arrived: dict[int, Outcome] = {}
    progress_at = time.monotonic()
    with closing(consumer):
        while True:
            while in_flight < _MAX_BYTES_IN_FLIGHT and (text := next(posts, None)) is not None:
                sent += 1
                value = orjson.dumps({"id": str(sent), "text": text})
                if len(value) > _MAX_POST_BYTES:
                    raise DurulaError(f"line {sent} is too long for the embedded broker; give one post a line")
                producer.produce(_INPUT, value, partition=0)
                sizes.append(len(value))
                in_flight += len(value)
            if not sizes:
                return sent
            producer.poll(0)
            arrived |= dict(_read(message) for message in consumer.consume(1000, 0.005) if not message.error())
            while (line := sent - len(sizes) + 1) in arrived:
                show_outcome(arrived.pop(line))
                in_flight -= sizes.popleft()
                progress_at = time.monotonic()
            check(progress_at, f"line {line}: {sent:,} posts went in and {line - 1:,} came out")


def _read(message: Message) -> tuple[int, Outcome]:
    """Give the line that a message answers, which its offset in the input tells, and the answer."""
    if letter := DeadLetter.from_headers(cast("list[Header]", message.headers() or [])):
        return letter.origin["offset"] + 1, letter
    result = orjson.loads(message.value() or b"")
    return result["origin"]["offset"] + 1, result
