"""Turns a batch of input records into the records to send: exactly one for each, whatever it holds."""

import logging
import time
from collections import Counter
from dataclasses import replace

from aiokafka import ConsumerRecord

from ..normalizer import Normalizer, Result
from ..normalizer.errors import DurulaError
from ..schemas import Post, UnreadableRecord
from ..schemas.feeds import reader_for
from ..schemas.outcomes import status_of
from ..schemas.records import result_record
from .batch import Batch, Outgoing, dead_letter, origin_of
from .monitoring.metrics import Metrics
from .settings import WorkerSettings

log = logging.getLogger(__name__)


class Processor:
    """Reads, normalizes and serializes. A bad record costs that record alone, which becomes a dead letter."""

    def __init__(self, settings: WorkerSettings, normalizer: Normalizer, metrics: Metrics) -> None:
        self._settings = settings
        self._metrics = metrics
        self._read = reader_for(settings.feed, settings.text_field, settings.id_field, settings.max_text_length)
        self.use(normalizer)

    def use(self, normalizer: Normalizer) -> None:
        """Normalize with this from the next batch on."""
        self.normalizer = normalizer
        self._metrics.model.info({"model": normalizer.model_id, "dictionary": normalizer.dictionary_id or ""})

    def read(self, batch: Batch) -> list[Post | Outgoing]:
        """Give each record's post, or the record to send if it has none."""
        return [self._read_record(record) for record in batch.records]

    def normalize(self, readings: list[Post | Outgoing]) -> list[Result | Exception]:
        """Give a result, or what the normalizer raised, for each post that has text."""
        usage = replace(self.normalizer.usage)
        results = self._normalize([post for post in readings if isinstance(post, Post) and not post.status])
        self._metrics.count_usage(usage, self.normalizer.usage)
        return results

    def shrink(self, record: Outgoing) -> Outgoing:
        """Stand in for a record that is too large: a dead letter for a result, and a bare one for a dead letter."""
        topic, letter = self._settings.dead_letter_topic, record.letter
        if letter is None:
            detail = f"the result has {len(record.value or b''):,} bytes, which is more than can be sent"
            return dead_letter(record.source, topic, "result_too_large", detail)
        if letter.content_dropped:
            raise DurulaError(f"topic {topic} refuses even an empty dead letter as too large")
        return dead_letter(record.source, topic, letter.reason, letter.detail, content_dropped=True)

    def _read_record(self, record: ConsumerRecord) -> Post | Outgoing:
        if record.value is None:
            return Outgoing(record, self._settings.output_topic, record.key, None, [*record.headers], "tombstone")
        try:
            return self._read(record.value)
        except UnreadableRecord as error:
            return dead_letter(record, self._settings.dead_letter_topic, error.reason, error.message)

    def _normalize(self, posts: list[Post]) -> list[Result | Exception]:
        """If the normalizer raises, halve the batch until the post at fault is alone."""
        try:
            return [*self.normalizer.normalize_batch([post.text for post in posts], [post.protected for post in posts])]
        except Exception as error:
            if half := len(posts) // 2:
                return self._normalize(posts[:half]) + self._normalize(posts[half:])
            log.exception("The normalizer failed on a post")
            return [error] * len(posts)

    def serialize(
        self, batch: Batch, readings: list[Post | Outgoing], results: list[Result | Exception]
    ) -> list[Outgoing]:
        topic = self._settings.output_topic
        model, dictionary = self.normalizer.model_id, self.normalizer.dictionary_id
        latency_ms = round((time.perf_counter() - batch.fetched_at) * 1000, 1)
        remaining = iter(results)
        outgoing: list[Outgoing] = []
        turkish: list[Result] = []
        for record, post in zip(batch.records, readings, strict=True):
            if isinstance(post, Outgoing):
                outgoing.append(post)
                continue
            result = None if post.status else next(remaining)
            if isinstance(result, Exception):
                # The exception's message may quote the post.
                detail = f"the normalizer raised {type(result).__name__}"
                outgoing.append(dead_letter(record, self._settings.dead_letter_topic, "normalizer_error", detail))
                continue
            own = [result] if result else []
            status = status_of(post, own)
            value = result_record(
                post, own, model=model, dictionary=dictionary, origin=origin_of(record), latency_ms=latency_ms
            )
            outgoing.append(Outgoing(record, topic, record.key, value, [*record.headers], status))
            if result and status != "foreign":
                turkish.append(result)
        self._count_words(turkish)
        return outgoing

    def _count_words(self, results: list[Result]) -> None:
        metrics = self._metrics
        metrics.words.inc(sum([result.words for result in results]))
        metrics.unknown_words.inc(sum([result.unknown_words for result in results]))
        for method, count in Counter([edit.method for result in results for edit in result.edits]).items():
            metrics.edits.labels(method).inc(count)
