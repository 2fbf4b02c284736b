"""Measures `durula worker` on Apache Kafka with librdkafka at each end. Needs Linux and `make kafka-jars`.

python -m benchmarks.worker POSTS [--only throughput shapes delivery members latency idle memory]
"""

import argparse
import atexit
import itertools
import random
import signal
import statistics
import tempfile
import time
from contextlib import contextmanager
from functools import cache
from pathlib import Path

import orjson

from benchmarks.report import read_posts
from tests.worker.apache.cluster import Kafka
from tests.worker.brokers import PATIENCE_SECONDS, wait_until
from tests.worker.pipelines import Pipeline

PARTITIONS = 4
WARMING_BATCHES = 30
ROUNDS = 3
DELIVERIES = ("at-least-once", "exactly-once")


@cache
def _kafka():
    """One broker for the whole run. Its JVM compiles Kafka's code during a first round, which is not counted."""
    kafka = Kafka().__enter__()
    atexit.register(kafka.__exit__)
    with tempfile.TemporaryDirectory() as folder, Pipeline(kafka, Path(folder)) as pipeline:
        pipeline.create_topics(PARTITIONS).spawn(delivery="exactly-once")
        for _ in range(WARMING_BATCHES):
            pipeline.send_numbered(PARTITIONS)
            pipeline.results(pipeline.sent)
    return kafka


@contextmanager
def _running(members=1, **settings):
    with tempfile.TemporaryDirectory() as folder, Pipeline(_kafka(), Path(folder), 30) as pipeline:
        pipeline.create_topics(PARTITIONS)
        workers = [pipeline.spawn(**settings) for _ in range(members)]
        for worker in workers:
            worker.wait_for_partitions(PARTITIONS // members)
        yield pipeline, workers


def _record(number, text):
    return orjson.dumps({"id": str(number), "text": text})


def _cpu_seconds(worker):
    return worker.metric("process_cpu_seconds_total")


def _wait_for_results(reader, count):
    while count > 0:
        count -= len(wait_until(reader.take, f"{count:,} more results"))


def measure_members(posts, members, **settings):
    """Give each member every post once, from a cold cache, and fail unless all come out. Start-up is not counted.

    Gives for each member its posts per CPU-second, its resident megabytes, and its share of them.
    """
    with _running(members, **settings) as (pipeline, workers):
        reader = pipeline.reader(pipeline.output)
        before = [_cpu_seconds(worker) for worker in workers]
        numbers = itertools.count()
        for worker in workers:
            own = itertools.cycle(int(sample.labels["partition"]) for sample in worker.samples("durula_lag_records"))
            for text, number in zip(posts, numbers, strict=False):
                pipeline.producer.produce(pipeline.input, _record(number, text), partition=next(own))
                if number % 50_000 == 49_999:
                    pipeline.producer.flush(PATIENCE_SECONDS)
        pipeline.producer.flush(PATIENCE_SECONDS)
        _wait_for_results(reader, len(posts) * members)
        return [
            (len(posts) / (_cpu_seconds(worker) - start), worker.megabytes(), worker.megabytes("Pss"))
            for worker, start in zip(workers, before, strict=True)
        ]


def posts_per_cpu_second(posts):
    """Kafka to Kafka, for one worker at its defaults."""
    return measure_members(posts, 1)[0][0]


def backlog_speeds(posts, delivery):
    """Give the posts a second of the clock, and of CPU time, at which one worker gets through a backlog."""
    with _running(delivery=delivery) as (pipeline, (worker,)):
        reader, before = pipeline.reader(pipeline.output), _cpu_seconds(worker)
        worker.process.send_signal(signal.SIGSTOP)
        for number, text in enumerate(posts):
            pipeline.producer.produce(pipeline.input, _record(number, text), partition=number % PARTITIONS)
            if number % 50_000 == 49_999:
                pipeline.producer.flush(PATIENCE_SECONDS)
        pipeline.producer.flush(PATIENCE_SECONDS)
        started = time.monotonic()
        worker.process.send_signal(signal.SIGCONT)
        _wait_for_results(reader, len(posts))
        seconds, cpu_seconds = time.monotonic() - started, _cpu_seconds(worker) - before
    return len(posts) / seconds, len(posts) / cpu_seconds


def latency_ms(posts, rate, seconds=10, **settings):
    """Give the p50 and p99 of the time from produce to consume, at a steady rate of posts a second."""
    count = rate * seconds
    with _running(**settings) as (pipeline, _):
        producer = pipeline.broker.producer(**{"linger.ms": 5, "socket.nagle.disable": True})
        producer.list_topics(pipeline.input, PATIENCE_SECONDS)
        reader = pipeline.reader(pipeline.output)
        sent_at, latencies = [], []
        reader.take(timeout=1)
        start = time.monotonic()
        while len(latencies) < count:
            assert time.monotonic() - start < seconds + PATIENCE_SECONDS, "not every post came out"
            for number in range(len(sent_at), min(int((time.monotonic() - start) * rate) + 1, count)):
                sent_at.append(time.monotonic())
                value = _record(number, posts[number % len(posts)])
                producer.produce(pipeline.input, value, partition=number % PARTITIONS)
            producer.poll(0)
            messages, now = reader.take(timeout=0.001), time.monotonic()
            latencies += [now - sent_at[int(orjson.loads(message.value())["id"])] for message in messages]
    cuts = statistics.quantiles(latencies, n=100, method="inclusive")
    return cuts[49] * 1000, cuts[98] * 1000


def idle_share_of_a_core(seconds=20):
    with _running() as (_, (worker,)):
        before = _cpu_seconds(worker)
        time.sleep(seconds)
        return (_cpu_seconds(worker) - before) / seconds


def memory_megabytes(posts, count, samples=10):
    """Give resident memory at even steps through `count` posts, each of which gains a word never seen before."""
    noise, sizes = random.Random(1), []
    with _running(compression="lz4") as (pipeline, (worker,)):
        for number, text in zip(range(count), itertools.cycle(posts)):
            word = "".join(noise.choices("abcçdefgğhıijklmnoöprsştuüvyz", k=noise.randint(6, 12)))
            pipeline.producer.produce(pipeline.input, _record(number, f"{text} {word}"), partition=number % PARTITIONS)
            at_step = (number + 1) % (count // samples) == 0
            if at_step or number % 5000 == 4999:
                pipeline.producer.flush(PATIENCE_SECONDS)
                worker.wait_for_metric("durula_posts_total", number + 1)
            if at_step:
                sizes.append(worker.megabytes())
    return sizes


def show_throughput(posts, _options):
    print(f"Kafka to Kafka: all {len(posts):,} came out, at {posts_per_cpu_second(posts):,.0f} posts per CPU-second")


def show_shapes(posts, _options):
    for settings in ({"shape": "inline"}, {"text_field": "text,title"}, {"offsets": "utf-16"}):
        print(f"With {settings}: {measure_members(posts, 1, **settings)[0][0]:,.0f} posts per CPU-second")


def show_delivery(posts, _options):
    rounds = [[backlog_speeds(posts, delivery) for delivery in DELIVERIES] for _ in range(ROUNDS)]
    for delivery, speeds in zip(DELIVERIES, zip(*rounds, strict=True), strict=True):
        by_clock, by_cpu = map(statistics.median, zip(*speeds, strict=True))
        print(f"A backlog, {delivery}: {by_clock:,.0f} posts a second, {by_cpu:,.0f} per CPU-second")


def show_members(posts, _options):
    for speed, resident, share in measure_members(posts, 2):
        print(f"One of two members: {speed:,.0f} posts per CPU-second, {resident:.0f} MB RSS, {share:.0f} MB PSS")


def show_latency(posts, _options):
    for rate, delivery in [(20, DELIVERIES[0]), *((2000, delivery) for delivery in DELIVERIES)]:
        median, tail = latency_ms(posts, rate, delivery=delivery)
        print(f"Latency at {rate:,} posts/s, {delivery}: p50 {median:.1f} ms, p99 {tail:.1f} ms")


def show_idle(_posts, _options):
    print(f"Idle: {idle_share_of_a_core():.1%} of a core")


def show_memory(posts, options):
    sizes = memory_megabytes(posts, options.memory_posts)
    print(f"MB at each tenth of {options.memory_posts:,} posts:", *(f"{size:.0f}" for size in sizes))


def main():
    shows = (show_throughput, show_shapes, show_delivery, show_members, show_latency, show_idle, show_memory)
    measures = {show.__name__.removeprefix("show_"): show for show in shows}
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("posts", help="a file of posts, one a line, plain or .xz")
    parser.add_argument("--only", nargs="+", choices=measures, default=measures)
    parser.add_argument("--memory-posts", type=int, default=2_000_000)
    options = parser.parse_args()
    posts = read_posts(options.posts)
    for name in options.only:
        measures[name](posts, options)


if __name__ == "__main__":
    main()
