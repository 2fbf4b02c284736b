"""Sends numbered posts through workers that are killed, stopped and joined, and counts what comes out.

python -m benchmarks.chaos [--posts 500000] [--faults 8]
"""

import argparse
import itertools
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

from tests.worker.brokers import PATIENCE_SECONDS, any_broker
from tests.worker.pipelines import Pipeline, Tally

FAULTS = ("kill -9", "kill -9", "SIGTERM")
# Posts sent but not yet read. Workers have a backlog at every fault, and cannot finish before the last.
BACKLOG = 20_000


def run(pipeline, posts, faults):
    """Keep two workers in the group. At even steps through the posts, the older ends and a new one joins."""
    workers = [pipeline.spawn(), pipeline.spawn()]
    kinds, staged = itertools.cycle(FAULTS), Counter()
    reader, tally = pipeline.reader(pipeline.output), Tally()
    progress_at = time.monotonic()
    while len(tally.numbers) < posts and time.monotonic() - progress_at < PATIENCE_SECONDS:
        due = staged.total() < faults and len(tally.numbers) >= posts * (staged.total() + 1) / (faults + 1)
        # A fault counts only if it hits a worker that has partitions, so posts trickle in until this one has.
        if due and workers[0].samples("durula_lag_records"):
            staged[kind := next(kinds)] += 1
            if kind == "SIGTERM":
                assert workers.pop(0).terminate() == 0
            else:
                workers.pop(0).kill()
            workers.append(pipeline.spawn())
        room = min(BACKLOG, posts // (faults + 1) // 2) - (pipeline.sent - len(tally.numbers))
        pipeline.send_numbered(max(min(10 if due else room, posts - pipeline.sent), 0), text="slm nasi gidiyo")
        if messages := reader.take():
            tally.add(messages)
            progress_at = time.monotonic()
    assert all(worker.terminate() == 0 for worker in workers)
    while messages := reader.take(timeout=2):
        tally.add(messages)
    return tally, staged


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--posts", type=int, default=500_000)
    parser.add_argument("--faults", type=int, default=8)
    options = parser.parse_args()

    with tempfile.TemporaryDirectory() as folder, any_broker() as broker, Pipeline(broker, Path(folder)) as pipeline:
        tally, staged = run(pipeline.create_topics(), options.posts, options.faults)
        committed = pipeline.committed()
    # Posts past the committed offsets still wait in the input topic. That is a stall, and fails too.
    lost, waiting = max(committed - len(tally.numbers), 0), pipeline.sent - committed
    faults = ", ".join(f"{count} x {kind}" for kind, count in staged.items())
    print(f"{pipeline.sent:,} posts through {faults} and {staged.total()} joins")
    print(f"lost {lost:,}, duplicates {tally.duplicates:,}, out of order for their key {tally.out_of_order:,}")
    if stalled := len(tally.numbers) + lost < options.posts:
        print(f"stalled, with {waiting:,} posts not committed")
    sys.exit(1 if stalled or lost or tally.out_of_order else 0)


if __name__ == "__main__":
    main()
