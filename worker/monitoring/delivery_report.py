"""Tells the operator what was delivered: metrics for every record, and a summary in the log for dead letters."""

import asyncio
import logging
import time
from collections import Counter

import numpy as np

from ...schemas.dead_letters import DeadLetter, LetterReason
from ..batch import Outgoing
from .metrics import WorkerMetrics

log = logging.getLogger(__name__)

_SUMMARY_SECONDS = 10
_FLOOD_RECORDS = 20


class DeliveryReport:
    def __init__(self, metrics: WorkerMetrics) -> None:
        self._metrics = metrics
        self._records = 0
        self._reasons: Counter[LetterReason] = Counter()
        self._latest: DeadLetter | None = None
        self._has_dead_letters = asyncio.Event()

    def add(self, delivered: list[Outgoing], fetched_at: float) -> None:
        metrics = self._metrics
        metrics.processing_latency.observe(np.full(len(delivered), time.perf_counter() - fetched_at))
        stamps = np.array([record.source.timestamp or 0 for record in delivered], dtype=np.float64)
        # A record may have no timestamp, or one from a clock that runs ahead of ours.
        metrics.end_to_end_latency.observe(np.maximum(time.time() - stamps[stamps > 0] / 1000, 0))
        for labels, count in Counter([(record.source.topic, record.status) for record in delivered]).items():
            metrics.posts.labels(*labels).inc(count)

        self._records += len(delivered)
        if letters := [record.letter for record in delivered if record.letter]:
            for labels, count in Counter([(letter.origin["topic"], letter.reason) for letter in letters]).items():
                metrics.dead_letters.labels(*labels).inc(count)
            self._reasons.update(letter.reason for letter in letters)
            self._latest = letters[-1]
            self._has_dead_letters.set()

    async def keep_logging(self) -> None:
        """Log the first dead letter at once, and a flood of them in one line every few seconds."""
        while True:
            await self._has_dead_letters.wait()
            self.log_dead_letters()
            await asyncio.sleep(_SUMMARY_SECONDS)

    def log_dead_letters(self) -> None:
        self._has_dead_letters.clear()
        if not (latest := self._latest):
            return
        count = self._reasons.total()
        flood = count >= _FLOOD_RECORDS and count * 2 > self._records
        log.log(
            logging.ERROR if flood else logging.WARNING,
            "%d of the last %d records were dead letters (%s). The latest, at %s partition %d offset %d: %s.%s",
            count,
            self._records,
            ", ".join(f"{reason}: {number}" for reason, number in self._reasons.most_common()),
            latest.origin["topic"],
            latest.origin["partition"],
            latest.origin["offset"],
            latest.detail,
            " Check DURULA_FEED and DURULA_TEXT_FIELD, then run `durula replay`." if flood else "",
            extra={"unthrottled": True},
        )
        self._records, self._reasons, self._latest = 0, Counter(), None
