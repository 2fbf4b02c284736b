"""Every metric of the worker, with its meaning. Labels come from small fixed sets, never from a post."""

import collections
import platform
from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from copy import copy
from importlib.metadata import version
from itertools import accumulate, product
from typing import get_args

import numpy as np
from numpy.typing import NDArray
from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, Info, ProcessCollector
from prometheus_client.core import HistogramMetricFamily, Metric
from prometheus_client.metrics import disable_created_metrics
from prometheus_client.registry import Collector
from prometheus_client.utils import floatToGoString

from ...normalizer import Normalizer
from ...normalizer.result import Method, Result
from ...schemas.dead_letters import LETTER_REASONS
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


class _Labelled(Collector):
    """Adds the same labels to every series of a registry."""

    def __init__(self, source: CollectorRegistry, labels: dict[str, str]) -> None:
        self._source = source
        self._labels = labels

    def collect(self) -> Iterator[Metric]:
        for family in self._source.collect():
            family.samples = [sample._replace(labels=sample.labels | self._labels) for sample in family.samples]
            yield family


class Metrics:
    """Those of any service that normalizes, in a registry of their own. Every series gets `labels`."""

    def __init__(self, **labels: str) -> None:
        disable_created_metrics()  # type: ignore[no-untyped-call]
        self.registry, self._own = CollectorRegistry(), CollectorRegistry()
        self.registry.register(_Labelled(self._own, labels))
        ProcessCollector(registry=self._own)

        self.ready = Gauge("durula_ready", "1 while /readyz passes, else 0.", registry=self._own)
        self._stage_duration = Histogram(
            "durula_stage_duration_seconds",
            "Time that a batch spends in a stage. The stages lookup, seq2seq and choose are parts of normalize.",
            ["stage"],
            buckets=_SHORT_BUCKETS,
            registry=self._own,
        )
        self._stages = {stage: self._stage_duration.labels(stage) for stage in STAGES}
        self.processing_latency = BatchHistogram(
            "durula_processing_latency_seconds",
            "Time from a record's fetch to the confirmation of its output, or from a request to its results, per post.",
            _SHORT_BUCKETS,
            self._own,
        )

        self._words = self.counter("durula_words_total", "Words in Turkish posts.")
        self._unknown_words = self.counter(
            "durula_unknown_words_total", "Words that the model does not know. Their share rises as language drifts."
        )
        self._edits = self.counter("durula_edits_total", "Words changed, by method.", method=get_args(Method))
        self._seq2seq_words = self.counter("durula_seq2seq_words_total", "Words that fell back to the seq2seq model.")
        self._cache_lookups = self.counter("durula_cache_lookups_total", "Lookups in the word cache.")
        self._cache_misses = self.counter("durula_cache_misses_total", "Lookups that the word cache could not answer.")

        self.dictionary_reloads = self.counter(
            "durula_dictionary_reloads_total", "Changes of the dictionary file.", outcome=("loaded", "rejected")
        )
        self._model = Info(
            "durula_model", "Ids of the model and the dictionary (empty if none) in use.", registry=self._own
        )
        Info("durula_build", "Versions of Durula and Python.", registry=self._own).info(
            {"version": version("durula"), "python": platform.python_version()}
        )

    def show_ids(self, normalizer: Normalizer) -> None:
        self._model.info({"model": normalizer.model_id, "dictionary": normalizer.dictionary_id or ""})

    def timing(self, stage: str) -> AbstractContextManager[object]:
        return self._stages[stage].time()

    @contextmanager
    def counting_usage(self, normalizer: Normalizer) -> Iterator[None]:
        """Count what the normalizer does for one batch."""
        before = copy(normalizer.usage)
        yield
        after = normalizer.usage
        self._cache_lookups.inc(after.cache_lookups - before.cache_lookups)
        self._cache_misses.inc(after.cache_misses - before.cache_misses)
        self._seq2seq_words.inc(after.seq2seq_words - before.seq2seq_words)
        self._stages["lookup"].observe(after.lookup_seconds - before.lookup_seconds)
        self._stages["seq2seq"].observe(after.seq2seq_seconds - before.seq2seq_seconds)
        self._stages["choose"].observe(after.choose_seconds - before.choose_seconds)

    def count_words(self, results: Sequence[Result]) -> None:
        self._words.inc(sum([result.words for result in results]))
        self._unknown_words.inc(sum([result.unknown_words for result in results]))
        for method, count in collections.Counter([edit.method for result in results for edit in result.edits]).items():
            self._edits.labels(method).inc(count)

    def counter(self, name: str, documentation: str, **labels: Sequence[str]) -> Counter:
        """Declare a counter. Its series start at zero, so that `rate` sees a first event."""
        counter = Counter(name, documentation, list(labels), registry=self._own)
        for values in product(*labels.values()) if labels else ():
            counter.labels(*values)
        return counter


class WorkerMetrics(Metrics):
    """Adds those of Kafka. The label `topic` is always that of the input."""

    def __init__(self, group: str, topics: Sequence[str]) -> None:
        super().__init__(group=group)
        self.posts = self.counter(
            "durula_posts_total",
            "Input records whose output the broker has confirmed.",
            topic=topics,
            status=POST_STATUSES,
        )
        self.dead_letters = self.counter(
            "durula_dead_letters_total",
            "Records delivered to the dead-letter topic.",
            topic=topics,
            reason=LETTER_REASONS,
        )
        self.end_to_end_latency = BatchHistogram(
            "durula_end_to_end_latency_seconds",
            "Time from a record's Kafka timestamp to the confirmation of its output, per post.",
            _LONG_BUCKETS,
            self._own,
        )
        self._lag = Gauge(
            "durula_lag_records",
            "Readable offsets of an assigned input partition that lie beyond the last delivered record.",
            ["topic", "partition"],
            registry=self._own,
        )
        self._lagging: set[tuple[str, int]] = set()
        self.fetch_age = Gauge(
            "durula_fetch_age_seconds",
            "The longest that an assigned partition has gone without a good fetch. Its lag is as old as this.",
            registry=self._own,
        )
        self.offsets_lost = self.counter(
            "durula_offsets_lost_total",
            "Input offsets that retention deleted before this group had read them.",
            topic=topics,
        )
        self.rebalances = self.counter("durula_rebalances_total", "Partition assignments received from the group.")

    def set_lags(self, lags: Mapping[tuple[str, int], int]) -> None:
        """Show these partitions' lag, and no longer that of any other."""
        for partition in self._lagging - lags.keys():
            self._lag.remove(*partition)
        for partition, lag in lags.items():
            self._lag.labels(*partition).set(lag)
        self._lagging = set(lags)
