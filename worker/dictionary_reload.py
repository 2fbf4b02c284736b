"""Follows changes to the user's dictionary, and keeps a half-written or emptied one from going live."""

import asyncio
import logging
import re
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from ..normalizer import DictionaryError, Normalizer
from .monitoring.metrics import Metrics

log = logging.getLogger(__name__)

STILL_SECONDS = 10
_CHECK_SECONDS = 0.25
# A line with a tab between two cells, which is neither a comment nor the header.
_ENTRY = re.compile(r'^(?![ \t]*(?:#\s|"?form"?\s+"?replacement"?\s*$))[^\n]*\S *\t *\S', re.MULTILINE | re.IGNORECASE)


class Stamp(NamedTuple):
    """What changes with a file, whether it is rewritten, replaced, or reached through a link that moves."""

    target: Path
    inode: int
    size: int
    changed_at: int


class DictionaryFile:
    """Tells when the file is to be loaded again. Make it before the first load, so that no change is missed."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._loaded = self._seen = self._stamp()
        self._due_at = 0.0
        self.had_entries = self.has_entries()

    def is_due(self, now: float) -> bool:
        """True once for each change: at the next look if a whole file was put in place, or else when it is still."""
        stamp = self._stamp()
        if stamp != self._seen:
            self._due_at = now if self._was_put_in_place(stamp) else now + STILL_SECONDS
            self._seen = stamp
            return False
        if stamp == self._loaded or now < self._due_at:
            return False
        self._loaded = stamp
        return True

    def has_changed_again(self) -> bool:
        return self._stamp() != self._loaded

    def has_entries(self) -> bool:
        try:
            return _ENTRY.search(self.path.read_text(encoding="utf-8-sig", errors="replace")) is not None
        except OSError:
            return False

    def _stamp(self) -> Stamp | None:
        try:
            target = self.path.resolve()
            status = target.stat()
        except OSError:
            return None
        return Stamp(target, status.st_ino, status.st_size, status.st_ctime_ns)

    def _was_put_in_place(self, stamp: Stamp | None) -> bool:
        before = self._seen
        if stamp is None or before is None:
            return False
        if stamp.target != before.target:
            return True
        try:
            # A rename is the last thing to happen to a file, where one that is made anew is written after it appears.
            return stamp.inode != before.inode and stamp.target.stat().st_mtime <= stamp.target.parent.stat().st_mtime
        except OSError:
            return False


async def follow_dictionary(
    file: DictionaryFile, normalizer: Normalizer, use: Callable[[Normalizer], None], metrics: Metrics
) -> None:
    """Pass `use` a new normalizer at each good change."""
    while True:
        await asyncio.sleep(_CHECK_SECONDS)
        if not file.is_due(time.monotonic()):
            continue
        try:
            fresh = await asyncio.to_thread(normalizer.with_dictionary, file.path)
            has_entries = await asyncio.to_thread(file.has_entries)
            if file.had_entries and not has_entries:
                raise DictionaryError(f"{file.path} has no entries; to do without them, restart")
        except DictionaryError as error:
            kept = normalizer.dictionary_id
            log.error("Keeping dictionary %s, as the new one is broken: %s", kept, error, extra={"unthrottled": True})
            metrics.dictionary_reloads.labels("rejected").inc()
            continue
        if not file.has_changed_again():
            normalizer, file.had_entries = fresh, has_entries
            use(normalizer)
            log.info("Loaded dictionary %s", normalizer.dictionary_id)
            metrics.dictionary_reloads.labels("loaded").inc()
