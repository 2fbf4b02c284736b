"""Normalizes together the requests that arrive together. None waits for another to come."""

import asyncio
from collections import defaultdict
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from ...normalizer import Normalizer, Result
from ...normalizer.result import Case
from ..monitoring.metrics import Metrics
from ..settings import ModelSettings
from .api import Mode

# Each has a word cache of its own.
_OTHER_OPTIONS_KEPT = 4


class Manner(NamedTuple):
    """What requests must share to go in one batch."""

    mode: Mode
    case: Case
    min_confidence: float


class Normalized(NamedTuple):
    results: list[Result]
    normalizer: Normalizer


Job = tuple[list[str], asyncio.Future[Normalized]]


class Batcher:
    def __init__(self, settings: ModelSettings, normalizer: Normalizer, metrics: Metrics) -> None:
        self._own_options = settings.case, settings.min_confidence
        self._metrics = metrics
        self._waiting: defaultdict[Manner, list[Job]] = defaultdict(list)
        self.use(normalizer)

    def use(self, normalizer: Normalizer) -> None:
        """Normalize with this from the next batch on."""
        self.normalizer = normalizer
        self._with_options = lru_cache(_OTHER_OPTIONS_KEPT)(normalizer.with_options)
        self._metrics.show_ids(normalizer)

    def normalize(self, texts: list[str], manner: Manner) -> asyncio.Future[Normalized]:
        if not self._waiting:
            # It runs after the handlers of all the requests that this turn of the loop has read.
            asyncio.get_running_loop().call_soon(self._run_waiting)
        outcome: asyncio.Future[Normalized] = asyncio.Future()
        self._waiting[manner].append((texts, outcome))
        return outcome

    def _run_waiting(self) -> None:
        waiting, self._waiting = self._waiting, defaultdict(list)
        for manner, jobs in waiting.items():
            self._run([job for job in jobs if not job[1].cancelled()], manner)

    def _run(self, jobs: list[Job], manner: Manner) -> None:
        options, metrics = (manner.case, manner.min_confidence), self._metrics
        try:
            normalizer = self.normalizer if options == self._own_options else self._with_options(*options)
            normalize = normalizer.normalize_queries if manner.mode == "query" else normalizer.normalize_batch
            with metrics.timing("normalize"), metrics.counting_usage(normalizer):
                results = normalize([text for texts, _ in jobs for text in texts])
        except Exception as error:  # noqa: BLE001 - it goes to the one request that is at fault
            for job in jobs:
                if len(jobs) > 1:
                    self._run([job], manner)
                else:
                    job[1].set_exception(error)
            return
        metrics.count_words([result for result in results if not result.foreign])
        remaining = iter(results)
        for texts, outcome in jobs:
            outcome.set_result(Normalized(list(islice(remaining, len(texts))), normalizer))
