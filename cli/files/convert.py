"""Normalizes chunks, in this process or in several, and gives the output in order."""

import gc
import os
import signal
import sys
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from ...normalizer import DurulaError, Normalizer
from ...schemas.outcomes import normalize_posts
from ...schemas.records import Offsets, bad_row_record, result_record
from ..exits import ENDING_SIGNALS, BugInChild, traceback_of
from .chunk import Chunk, Tally

Converted = tuple[Any, Tally]

_CHUNKES_IN_FLIGHT_PER_PROCESS = 2
_ALLOCATIONS_BETWEEN_COLLECTIONS = 100_000


@dataclass(frozen=True, slots=True)
class Converter:
    """Turns a chunk into result records, or else into its own format."""

    normalizer: Normalizer
    records: bool
    offsets: Offsets = "code-points"

    def __call__(self, chunk: Chunk) -> Converted:
        posts, tally = chunk.read()
        results = normalize_posts(self.normalizer, posts)
        if not self.records:
            return chunk.write(posts, results), tally
        model, dictionary = self.normalizer.model_id, self.normalizer.dictionary_id
        records = [
            result_record(post, own, model=model, dictionary=dictionary, offsets=self.offsets)
            for post, own in zip(posts, results, strict=True)
        ]
        for row in tally.bad_rows:
            records[row.index] = bad_row_record(posts[row.index], row.error, model=model, dictionary=dictionary)
        return b"\n".join([*records, b""]), tally


def convert_all(chunks: Iterable[Chunk], converter: Converter, processes: int) -> Iterator[Converted]:
    """Convert chunks as they come. Only a few are read ahead, so memory does not grow with the file."""
    # A chunk makes many objects and no cycles. Freezing also keeps the collector off the pages that processes share.
    gc.freeze()
    gc.set_threshold(_ALLOCATIONS_BETWEEN_COLLECTIONS)
    return map(converter, chunks) if processes == 1 else _convert_in_pool(chunks, converter, processes)


def _convert_in_pool(chunks: Iterable[Chunk], converter: Converter, processes: int) -> Iterator[Converted]:
    from concurrent.futures import BrokenExecutor, Future, ProcessPoolExecutor
    from multiprocessing import get_context

    # A fork shares all that was loaded. Elsewhere it is unsafe, and each process maps the model's files itself.
    context = get_context("fork") if sys.platform == "linux" else get_context("spawn")
    pool = ProcessPoolExecutor(processes, context, initializer=_start_process, initargs=(converter,))
    in_flight: deque[Future[Converted]] = deque()
    try:
        for chunk in chunks:
            in_flight.append(pool.submit(_convert_in_process, chunk))
            if len(in_flight) >= processes * _CHUNKES_IN_FLIGHT_PER_PROCESS:
                yield in_flight.popleft().result()
        while in_flight:
            yield in_flight.popleft().result()
    except BrokenExecutor:
        raise DurulaError("one of the --workers processes was killed, perhaps for lack of memory") from None
    finally:
        pool.shutdown(cancel_futures=True)


_process_converter: Converter


def _start_process(converter: Converter) -> None:
    from threading import Thread

    global _process_converter  # noqa: PLW0603 - a pool has no other way to hand its processes state once
    _process_converter = converter
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    for ending in ENDING_SIGNALS:
        if callable(signal.getsignal(ending)):
            signal.signal(ending, signal.SIG_DFL)
    Thread(target=_exit_with_parent, daemon=True).start()


def _exit_with_parent() -> None:
    """Without this, a pool's processes wait for work forever once their parent is killed."""
    from multiprocessing import parent_process

    if parent := parent_process():
        parent.join()
        os._exit(1)


def _convert_in_process(chunk: Chunk) -> Converted:
    try:
        return _process_converter(chunk)
    except DurulaError:
        raise
    except Exception as bug:  # noqa: BLE001 - the pool would pass on its frames only as text, with its message
        raise BugInChild(traceback_of(bug)) from None
