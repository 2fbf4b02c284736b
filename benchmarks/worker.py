"""Measures the real `durula worker` process, fed and read by librdkafka. Needs Linux, for CPU time and memory.

python -m benchmarks.worker POSTS [--only throughput members latency idle memory]
"""

import argparse
import itertools
import random
import statistics
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import orjson

from benchmarks.report import read_posts
from tests.worker.brokers import PATIENCE_SECONDS, FaultyBroker, any_broker, wait_until
from tests.worker.pipelines import Pipeline

PARTITIONS = 4
# Tansu holds an empty fetch for the whole wait, where Kafka answers as soon as it has a record. So each reader adds
# half of its wait to the latency, and the measuring one's is kept short.
WORKER_FETCH_WAIT_MS = 20
READER_FETCH_WAIT_MS = 2
MEASURES = ("throughput", "members", "latency", "idle", "memory")


@contextmanager
def _running(members=1, broker=any_broker, **settings):
    with tempfile.TemporaryDirectory() as folder, broker() as kafka, Pipeline(kafka, Path(folder)) as pipeline:
        pipeline.create_topics(PARTITIONS)
        workers = [pipeline.spawn(**settings) for _ in range(members)]
        for worker in workers:
            worker.wait_for_partitions(PARTITIONS // members)
        yield pipeline, workers


def _record(number, text):
    return orjson.dumps({"id": str(number), "text": text})


def _cpu_seconds(worker):
    return worker.metric("process_cpu_seconds_total")


def measure_members(posts, members):
    """Give each member every post once, from a cold cache, and fail unless all come out. Start-up is not counted.

    Gives for each member its posts per CPU-second, its resident megabytes, and its share of them.
    """
    with _running(members) as (pipeline, workers):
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
        ids = set()
        while len(ids) < len(posts) * members:
            messages = wait_until(reader.take, f"{len(posts) * members - len(ids):,} more results")
            ids.update(orjson.loads(message.value())["id"] for message in messages)
        return [
            (len(posts) / (_cpu_seconds(worker) - start), worker.megabytes(), worker.megabytes("Pss"))
            for worker, start in zip(workers, before, strict=True)
        ]


def posts_per_cpu_second(posts):
    """Kafka to Kafka, for one worker at its defaults."""
    return measure_members(posts, 1)[0][0]


def latency_ms(posts, rate, seconds=10):
    """Give the p50 and p99 of the time from produce to consume, at a steady rate of posts a second."""
    count = rate * seconds
    with _running(fetch_wait_ms=WORKER_FETCH_WAIT_MS) as (pipeline, _):
        producer = pipeline.broker.producer(**{"linger.ms": 5, "socket.nagle.disable": True})
        producer.list_topics(pipeline.input, PATIENCE_SECONDS)
        reader = pipeline.reader(pipeline.output, **{"fetch.wait.max.ms": READER_FETCH_WAIT_MS})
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
    # The embedded broker forgets old records, where Tansu would hold gigabytes of results.
    with _running(broker=FaultyBroker, fetch_wait_ms=5) as (pipeline, (worker,)):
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


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("posts", help="a file of posts, one a line, plain or .xz")
    parser.add_argument("--only", nargs="+", choices=MEASURES, default=MEASURES)
    parser.add_argument("--memory-posts", type=int, default=2_000_000)
    options = parser.parse_args()
    posts = read_posts(options.posts)

    if "throughput" in options.only:
        print(
            f"Kafka to Kafka: all {len(posts):,} came out, at {posts_per_cpu_second(posts):,.0f} posts per CPU-second"
        )
    if "members" in options.only:
        for speed, resident, share in measure_members(posts, 2):
            print(f"One of two members: {speed:,.0f} posts per CPU-second, {resident:.0f} MB RSS, {share:.0f} MB PSS")
    if "latency" in options.only:
        for rate in (20, 2000):
            median, tail = latency_ms(posts, rate)
            print(f"Latency at {rate:,} posts/s: p50 {median:.1f} ms, p99 {tail:.1f} ms")
    if "idle" in options.only:
        print(f"Idle: {idle_share_of_a_core():.1%} of a core")
    if "memory" in options.only:
        sizes = memory_megabytes(posts, options.memory_posts)
        print(f"MB at each tenth of {options.memory_posts:,} posts:", *(f"{size:.0f}" for size in sizes))


if __name__ == "__main__":
    main()
