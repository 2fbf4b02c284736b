"""Tells in the log how far a long job has come."""

import logging
import time
from collections.abc import Iterator, Sequence
from typing import TypeVar

Item = TypeVar("Item")

log = logging.getLogger(__name__)

_QUIET_SECONDS = 30


def progress(items: Sequence[Item], description: str) -> Iterator[Item]:
    told_at = time.monotonic()
    for done, item in enumerate(items):
        if time.monotonic() - told_at > _QUIET_SECONDS:
            log.info("%s: %d%%", description, 100 * done // len(items))
            told_at = time.monotonic()
        yield item
