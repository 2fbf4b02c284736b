"""Follows changes to the user's dictionary."""

import asyncio
import logging
from pathlib import Path

from ..normalizer import DictionaryError
from .monitoring.metrics import Metrics
from .processor import Processor

log = logging.getLogger(__name__)

_CHECK_SECONDS = 1

Stamp = tuple[int, int, int] | None


def stamp_of(path: Path) -> Stamp:
    """Give what changes with a file, whether it is rewritten, replaced, or reached through a link that moves."""
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_ino, status.st_size, status.st_ctime_ns


async def follow_dictionary(path: Path, loaded: Stamp, processor: Processor, metrics: Metrics) -> None:
    """Reload the file when it has changed and then stood still for a check, so that a half-written one is not used."""
    previous = loaded
    while True:
        await asyncio.sleep(_CHECK_SECONDS)
        current = stamp_of(path)
        if current == previous != loaded:
            loaded = current
            await _reload(path, processor, metrics)
        previous = current


async def _reload(path: Path, processor: Processor, metrics: Metrics) -> None:
    try:
        normalizer = await asyncio.to_thread(processor.normalizer.with_dictionary, path)
    except DictionaryError as error:
        kept = processor.normalizer.dictionary_id
        log.error("Keeping dictionary %s, as the new one is broken: %s", kept, error, extra={"unthrottled": True})
        metrics.dictionary_reloads.labels("rejected").inc()
    else:
        processor.use(normalizer)
        log.info("Loaded dictionary %s", normalizer.dictionary_id)
        metrics.dictionary_reloads.labels("loaded").inc()
