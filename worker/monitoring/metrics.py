"""Every metric of the worker, with its meaning. Labels come from small fixed sets, never from a post."""

import platform
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager
from importlib.metadata import version
from itertools import accumulate
from typing import get_args

import numpy as np
from numpy.typing import NDArray
from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, Info, ProcessCollector
from prometheus_client.core import HistogramMetricFamily
from prometheus_client.metrics import disable_created_metrics
from prometheus_client.registry import Collector
from prometheus_client.utils import floatToGoString

from ...normalizer.result import Method, Usage
from ...schemas import REASONS
from ...schemas.outcomes import STATUSES

POST_STATUSES = (*STATUSES, "tombstone", "dead_letter")
# `lookup`, `seq2seq` and `choose` are parts of `normalize`.
STAGES = ("read", "normalize", "lookup", "seq2seq", "choose", "serialize", "deliver")
_SHORT_BUCKETS = (0.0005, 0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1.0, 2.0, 5.0, 10.0)
_LONG_BUCKETS = (*_SHORT_BUCKETS, 30.0, 60.0, 300.0, 1800.0)


class BatchHistogram(Collector):
    """A histogram that takes a batch of observations at once, where prometheus-client's takes a lock for each."""

    def __init__(self, name: str, documentation: str, buckets: Sequence[float], registry: CollectorRegistry) -> None:
        self._name = name
        self._documentation = documentation
        self._bounds = np.array([*buckets, np.inf])
        # One attribute, replaced whole, so that a scrape from another thread sees counts and sum that agree.
        self._totals = (np.zeros(len(self._bounds), dtype=np.int64), 0.0)
        registry.register(self)

    def observe(self, values: NDArray[np.float64]) -> None:
        counts, total = self._totals
        added = np.bincount(self._bounds.searchsorted(values), minlength=len(counts))
        self._totals = (counts + added, total + float(values.sum()))

    def collect(self) -> Iterator[HistogramMetricFamily]:
        counts, total = self._totals
        bounds = [floatToGoString(bound) for bound in self._bounds]  # type: ignore[no-untyped-call]
        buckets = list(zip(bounds, accumulate(counts.tolist()), strict=True))
        yield HistogramMetricFamily(self._name, self._documentation, buckets=buckets, sum_value=total)


class Metrics:
    """One worker's metrics, in a registry of their own."""

    def __init__(self) -> None:
        disable_created_metrics()  # type: ignore[no-untyped-call]
        self.registry = CollectorRegistry()
        ProcessCollector(registry=self.registry)

        self.posts = self._counter(
            "durula_posts_total", "Input records whose output the broker has confirmed.", status=POST_STATUSES
        )
        self.dead_letters = self._counter(
            "durula_dead_letters_total", "Records delivered to the dead-letter topic.", reason=REASONS
        )
        self.end_to_end_latency = BatchHistogram(
            "durula_end_to_end_latency_seconds",
            "Time from a record's Kafka timestamp to the confirmation of its output, per post.",
            _LONG_BUCKETS,
            self.registry,
        )
        self.processing_latency = BatchHistogram(
            "durula_processing_latency_seconds",
            "Time from a record's fetch to the confirmation of its output, per post.",
            _SHORT_BUCKETS,
            self.registry,
        )
        self.stage_duration = Histogram(
            "durula_stage_duration_seconds",
            "Time that a batch spends in a stage. The stages lookup, seq2seq and choose are parts of normalize.",
            ["stage"],
            buckets=_SHORT_BUCKETS,
            registry=self.registry,
        )
        for stage in STAGES:
            self.stage_duration.labels(stage)

        self.ready = Gauge("durula_ready", "1 while /readyz passes, else 0.", registry=self.registry)
        self.lag = Gauge(
            "durula_lag_records",
            "Offsets of an assigned input partition that lie beyond the last delivered record.",
            ["partition"],
            registry=self.registry,
        )
        self._lagging: set[int] = set()
        self.offsets_lost = self._counter(
            "durula_offsets_lost_total", "Input offsets that retention deleted before this group had read them."
        )
        self.rebalances = self._counter("durula_rebalances_total", "Partition assignments received from the group.")

        self.words = self._counter("durula_words_total", "Words in Turkish posts.")
        self.unknown_words = self._counter(
            "durula_unknown_words_total", "Words that the model does not know. Their share rises as language drifts."
        )
        self.edits = self._counter("durula_edits_total", "Words changed, by method.", method=get_args(Method))
        self.seq2seq_words = self._counter("durula_seq2seq_words_total", "Words that fell back to the seq2seq model.")
        self.cache_lookups = self._counter("durula_cache_lookups_total", "Lookups in the word cache.")
        self.cache_misses = self._counter("durula_cache_misses_total", "Lookups that the word cache could not answer.")

        self.dictionary_reloads = self._counter(
            "durula_dictionary_reloads_total", "Changes of the dictionary file.", outcome=("loaded", "rejected")
        )
        self.model = Info(
            "durula_model", "Ids of the model and the dictionary (empty if none) in use.", registry=self.registry
        )
        Info("durula_build", "Versions of Durula and Python.", registry=self.registry).info(
            {"version": version("durula"), "python": platform.python_version()}
        )

    def timing(self, stage: str) -> AbstractContextManager[object]:
        return self.stage_duration.labels(stage).time()

    def count_usage(self, before: Usage, after: Usage) -> None:
        """Count what the normalizer did for one batch."""
        self.cache_lookups.inc(after.cache_lookups - before.cache_lookups)
        self.cache_misses.inc(after.cache_misses - before.cache_misses)
        self.seq2seq_words.inc(after.seq2seq_words - before.seq2seq_words)
        self.stage_duration.labels("lookup").observe(after.lookup_seconds - before.lookup_seconds)
        self.stage_duration.labels("seq2seq").observe(after.seq2seq_seconds - before.seq2seq_seconds)
        self.stage_duration.labels("choose").observe(after.choose_seconds - before.choose_seconds)

    def set_lags(self, lags: dict[int, int]) -> None:
        """Show these partitions' lag, and no longer that of any other."""
        for partition in self._lagging - lags.keys():
            self.lag.remove(partition)
        for partition, lag in lags.items():
            self.lag.labels(partition).set(lag)
        self._lagging = set(lags)

    def _counter(self, name: str, documentation: str, **label: Sequence[str]) -> Counter:
        """Declare a counter with at most one label. Its series start at zero, so that `rate` sees a first event."""
        counter = Counter(name, documentation, list(label), registry=self.registry)
        for values in label.values():
            for value in values:
                counter.labels(value)
        return counter
