"""Sends numbered posts through workers and an Apache Kafka that keep failing, and counts what comes out.

python -m benchmarks.chaos [--posts 500000] [--delivery exactly-once]
"""

import argparse
import signal
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

from tests.worker.apache.cluster import Kafka
from tests.worker.brokers import PATIENCE_SECONDS
from tests.worker.pipelines import Pipeline, Tally

FAULTS = ("kill -9", "freeze", "kill -9", "SIGTERM", "broker restart", "kill -9", "freeze", "kill -9")
# Posts sent but not yet read. Workers have a backlog at every fault, and cannot finish before the last.
BACKLOG = 20_000
SESSION_SECONDS = 6


def stage(fault, pipeline, workers, delivery):
    """Hit the older of two workers. One that ends is followed by a new one."""
    if fault == "broker restart":
        pipeline.broker.node.restart()
    elif fault == "freeze":
        workers[0].process.send_signal(signal.SIGSTOP)
        time.sleep(SESSION_SECONDS)
        workers[1].wait_for_partitions(pipeline.partitions)
        time.sleep(1)
        workers[0].process.send_signal(signal.SIGCONT)
    else:
        if fault == "SIGTERM":
            assert workers.pop(0).terminate() == 0
        else:
            workers.pop(0).kill()
        workers.append(pipeline.spawn(delivery=delivery))


def run(pipeline, posts, delivery):
    """Keep two workers in the group, and stage the faults at even steps through the posts."""
    workers = [pipeline.spawn(delivery=delivery) for _ in range(2)]
    staged, step = [], posts // (len(FAULTS) + 1)
    reader, tally = pipeline.reader(pipeline.output, **{"isolation.level": "read_committed"}), Tally()
    progress_at = time.monotonic()
    while len(tally.numbers) < posts and time.monotonic() - progress_at < PATIENCE_SECONDS:
        due = len(staged) < len(FAULTS) and len(tally.numbers) >= step * (len(staged) + 1)
        # A fault counts only if it hits a worker that has partitions, so posts trickle in until both have.
        ready = due and all(worker.samples("durula_lag_records") for worker in workers)
        room = min(BACKLOG, step // 2) - (pipeline.sent - len(tally.numbers))
        count = 10 if due and not ready else room
        pipeline.send_numbered(max(min(count, posts - pipeline.sent), 0), text="slm nasi gidiyo")
        if ready:
            staged.append(FAULTS[len(staged)])
            stage(staged[-1], pipeline, workers, delivery)
        if messages := reader.take():
            tally.add(messages)
            progress_at = time.monotonic()
    assert all(worker.terminate() == 0 for worker in workers), [worker.log for worker in workers]
    while messages := reader.take(timeout=2):
        tally.add(messages)
    return tally, Counter(staged)


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--posts", type=int, default=500_000)
    parser.add_argument("--delivery", choices=("at-least-once", "exactly-once"), default="at-least-once")
    options = parser.parse_args()

    with (
        tempfile.TemporaryDirectory() as folder,
        Kafka() as kafka,
        Pipeline(kafka, Path(folder), SESSION_SECONDS) as pipeline,
    ):
        tally, staged = run(pipeline.create_topics(), options.posts, options.delivery)
        committed = pipeline.committed()
    # Posts past the committed offsets still wait in the input topic. That is a stall, and fails too.
    lost, waiting = max(committed - len(tally.numbers), 0), pipeline.sent - committed
    faults = ", ".join(f"{count} x {kind}" for kind, count in staged.items())
    joins = staged["kill -9"] + staged["SIGTERM"]
    print(f"{pipeline.sent:,} posts, {options.delivery}, through {faults} and {joins} joins")
    print(f"lost {lost:,}, duplicates {tally.duplicates:,}, out of order for their key {tally.out_of_order:,}")
    if stalled := len(tally.numbers) + lost < options.posts:
        print(f"stalled, with {waiting:,} posts not committed")
    twice = options.delivery == "exactly-once" and tally.duplicates
    sys.exit(1 if stalled or lost or twice or tally.out_of_order else 0)


if __name__ == "__main__":
    main()
