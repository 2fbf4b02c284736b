"""What the demo prints."""

import math
import os
import sys
from collections import defaultdict
from typing import Any

import numpy as np
from prometheus_client.parser import text_string_to_metric_families

from ...schemas.dead_letters import DeadLetter
from ...worker.printable import printable

# A result record, or why there is none.
Outcome = dict[str, Any] | DeadLetter
# Each metric's values, by the value of its label.
Samples = dict[str, dict[str, float]]

_RED, _GREEN, _PLAIN = "\x1b[31m", "\x1b[1;32m", "\x1b[0m"


def show_outcome(outcome: Outcome) -> None:
    """Print a post before and after, with the changes in colour on a terminal, and in brackets anywhere else."""
    if isinstance(outcome, DeadLetter):
        print(f"Line {outcome.origin['offset'] + 1} became a dead letter ({outcome.reason}): {outcome.detail}\n")
        return
    coloured = sys.stdout.isatty() and not os.environ.get("NO_COLOR")
    before = _highlighted(outcome, "original", f"{_RED}{{}}{_PLAIN}" if coloured else "{}")
    after = _highlighted(outcome, "replacement", f"{_GREEN}{{}}{_PLAIN}" if coloured else "[{}]")
    note = "" if outcome["edits"] else f"  ({outcome['status']})"
    print(f"before  {before}\nafter   {after}{note}\n")


def _highlighted(result: dict[str, Any], side: str, template: str) -> str:
    text, parts, position = result["text"], [], 0
    for edit in result["edits"]:
        parts += [printable(text[position : edit["start"]]), template.format(printable(edit[side]))]
        position = edit["end"]
    return "".join(parts) + printable(text[position:])


def samples_of(exposition: str) -> Samples:
    samples: Samples = defaultdict(dict)
    for family in text_string_to_metric_families(exposition):
        for sample in family.samples:
            own = [value for name, value in sample.labels.items() if name not in {"group", "topic"}]
            samples[sample.name][",".join(own)] = sample.value
    return samples


def show_metrics(samples: Samples) -> None:
    statuses = samples["durula_posts_total"]
    stages = samples["durula_stage_duration_seconds_sum"]
    busy_seconds = sum(stages[stage] for stage in ("read", "normalize", "serialize", "deliver"))
    latency = samples["durula_end_to_end_latency_seconds_bucket"]
    print("From the worker's metrics:")
    print("  Posts       " + ", ".join(f"{count:,.0f} {status}" for status, count in statuses.items() if count))
    print(f"  Throughput  {sum(statuses.values()) / busy_seconds:,.0f} posts/s while busy (more posts go faster)")
    print(f"  Latency     p50 {_quantile(latency, 0.5) * 1000:,.0f} ms, p99 {_quantile(latency, 0.99) * 1000:,.0f} ms")


def _quantile(buckets: dict[str, float], share: float) -> float:
    """Estimate a quantile as Prometheus does, by a straight line within its bucket."""
    finite = {float(bound): count for bound, count in buckets.items() if math.isfinite(float(bound))}
    return float(np.interp(share * buckets["+Inf"], [0, *finite.values()], [0, *finite]))
