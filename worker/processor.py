"""Turns a batch of input records into the records to send: exactly one for each, whatever it holds."""

import logging
import time
from dataclasses import replace
from typing import TYPE_CHECKING

from ..normalizer import DurulaError, Normalizer, Result
from ..schemas import Post, UnreadableRecord
from ..schemas.feeds import reader_for
from ..schemas.fields import OUTPUT_FIELD
from ..schemas.inline import inline_document, inline_headers, inline_value
from ..schemas.outcomes import Results, normalize_posts, status_of
from ..schemas.records import result_record, without_bulk
from .batch import Batch, Outgoing, Record, Unusable, dead_letter, letter_to_send
from .kafka.shipment import Refusal
from .monitoring.metrics import WorkerMetrics
from .settings import WorkerSettings

if TYPE_CHECKING:
    from .registry import Registry

log = logging.getLogger(__name__)

# Confluent's zero byte, and the first of a schema's id. UTF-16 text can begin with one zero, but not with two.
_FRAMED = b"\0\0"
# Room in a Kafka batch for its own header, and for that of its one record.
_FRAMING_BYTES = 128

# A record's post, or the record to send if it has none.
Reading = Post | Outgoing


class Processor:
    """Reads, normalizes and serializes. A bad record costs that record alone, which becomes a dead letter."""

    def __init__(
        self,
        settings: WorkerSettings,
        normalizer: Normalizer,
        metrics: WorkerMetrics,
        registry: "Registry | None" = None,
    ) -> None:
        self._settings = settings
        self._metrics = metrics
        self._registry = registry
        self._inline = settings.shape == "inline"
        self._read = reader_for(
            settings.feed,
            settings.text_field,
            settings.id_field,
            settings.max_text_length,
            inline_as=OUTPUT_FIELD if self._inline else None,
        )
        self.use(normalizer)

    def use(self, normalizer: Normalizer) -> None:
        """Normalize with this from the next batch on."""
        self.normalizer = normalizer
        self._metrics.show_ids(normalizer)

    async def read(self, batch: Batch) -> list[Reading]:
        """It waits only for a schema registry."""
        if self._registry:
            await self._registry.learn([record.value for record in batch.records])
        readings = [self._read_record(record) for record in batch.records]
        if self._registry and self._inline:
            pairs = zip(batch.records, readings, strict=True)
            await self._registry.register([record.value for record, post in pairs if isinstance(post, Post)])
        return readings

    def normalize(self, readings: list[Reading]) -> list[Results | Exception]:
        """Give each post's results, or what the normalizer raised on it."""
        with self._metrics.counting_usage(self.normalizer):
            return self._normalize([post for post in readings if isinstance(post, Post)])

    def serialize(self, batch: Batch, readings: list[Reading], results: list[Results | Exception]) -> list[Outgoing]:
        latency_ms = round((time.perf_counter() - batch.fetched_at) * 1000, 1)
        remaining = iter(results)
        outgoing: list[Outgoing] = []
        turkish: list[Result] = []
        for record, post in zip(batch.records, readings, strict=True):
            if isinstance(post, Outgoing):
                outgoing.append(post)
            elif isinstance(own := next(remaining), Exception):
                # The exception's message may quote the post.
                detail = f"the normalizer raised {type(own).__name__}"
                outgoing.append(dead_letter(record, self._settings.dead_letter_topic, "normalizer_error", detail))
            else:
                try:
                    made = self._write(record, post, own, latency_ms)
                except Exception as error:  # noqa: BLE001 - it costs this record alone
                    made = self._set_aside(record, error)
                outgoing.append(made)
                if not made.letter and made.status != "foreign":
                    turkish += own
        self._metrics.count_words(turkish)
        return outgoing

    def stand_in(self, record: Outgoing, refusal: Refusal) -> Outgoing:
        """Give what to send in place of a record that its topic refuses. Each stand-in keeps a little less."""
        source, topic, letter = record.source, self._settings.dead_letter_topic, record.letter
        if letter is None and refusal == "invalid":
            cause = "has no key, which a compacted topic needs" if record.key is None else "is invalid there"
            return dead_letter(source, topic, "result_refused", f"the result for {record.topic} {cause}")
        if letter is None:
            detail = f"the result has {len(record.value or b''):,} bytes, which is more than can be sent"
            return self._without_bulk(record) or dead_letter(source, topic, "result_too_large", detail)
        if refusal == "invalid" and record.key is None:
            return letter_to_send(source, topic, replace(letter, key_added=True))
        if not letter.content_dropped:
            return letter_to_send(source, topic, replace(letter, content_dropped=True))
        raise DurulaError(f"topic {topic} refuses as {refusal} even an empty dead letter for {source}")

    def _read_record(self, record: Record) -> Reading:
        value = record.value
        if record.letter:
            return letter_to_send(record, self._settings.dead_letter_topic, record.letter)
        if value is None:
            return Outgoing(record, self._settings.output_topic, record.key, None, record.headers, "tombstone")
        try:
            if self._registry:
                return self._read(self._registry.unframe(value))
            if value.startswith(_FRAMED):
                raise Unusable("no_registry", "the value is framed for a schema registry; set DURULA_SCHEMA_REGISTRY")
            return self._read(value)
        except Exception as error:  # noqa: BLE001 - it costs this record alone
            return self._set_aside(record, error)

    def _set_aside(self, record: Record, error: Exception) -> Outgoing:
        topic = self._settings.dead_letter_topic
        if isinstance(error, UnreadableRecord | Unusable):
            return dead_letter(record, topic, error.reason, str(error))
        log.error("Setting %s aside, as it met a bug", record, exc_info=error)
        return dead_letter(record, topic, "internal_error", f"the worker raised {type(error).__name__}")

    def _normalize(self, posts: list[Post]) -> list[Results | Exception]:
        """If the normalizer raises, halve the batch until the post at fault is alone."""
        try:
            return [*normalize_posts(self.normalizer, posts)]
        except Exception as error:
            if not (half := len(posts) // 2):
                log.exception("The normalizer failed on a post")
                return [error] * len(posts)
        return self._normalize(posts[:half]) + self._normalize(posts[half:])

    def _write(self, record: Record, post: Post, results: Results, latency_ms: float) -> Outgoing:
        if self._inline:
            return self._write_inline(record, post, results)
        settings, normalizer = self._settings, self.normalizer
        value = result_record(
            post,
            results,
            model=normalizer.model_id,
            dictionary=normalizer.dictionary_id,
            origin=record.origin,
            latency_ms=latency_ms,
            offsets=settings.offsets,
        )
        return Outgoing(record, settings.output_topic, record.key, value, record.headers, status_of(post, results))

    def _write_inline(self, record: Record, post: Post, results: Results) -> Outgoing:
        settings, normalizer = self._settings, self.normalizer
        if self._registry and record.value and post.json is None and post.document is not None:
            value = self._registry.frame(record.value, inline_document(post, results))
        else:
            value = inline_value(post, results)
        headers = inline_headers(
            post, results, model=normalizer.model_id, dictionary=normalizer.dictionary_id, origin=record.origin
        )
        if record.headers:
            ours = dict(headers)
            headers = [*(header for header in record.headers if header[0] not in ours), *headers]
        return Outgoing(record, settings.output_topic, record.key, value, headers, status_of(post, results))

    def _without_bulk(self, record: Outgoing) -> Outgoing | None:
        if self._inline or record.value is None:
            return None
        key_and_headers = record.source.size - len(record.source.value or b"")
        smaller = without_bulk(record.value, self._settings.max_message_bytes - key_and_headers - _FRAMING_BYTES)
        return replace(record, value=smaller) if smaller else None
