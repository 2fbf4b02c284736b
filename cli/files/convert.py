"""Normalizes batches, in this process or in several, and gives the output in order."""

import gc
import os
import signal
import sys
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from ...normalizer import Normalizer
from ...schemas.records import normalized_text, result_record
from .batch import BadRow, Batch

Converted = tuple[bytes, list[BadRow]]

_BATCHES_IN_FLIGHT_PER_PROCESS = 2
_ALLOCATIONS_BETWEEN_COLLECTIONS = 100_000


@dataclass(frozen=True, slots=True)
class Converter:
    """Turns a batch into result records, or else into its own format."""

    normalizer: Normalizer
    records: bool

    def __call__(self, batch: Batch) -> Converted:
        posts, bad_rows = batch.read()
        protected = [post.protected for post in posts]
        texts = ["" if post.status else post.text for post in posts]
        results = self.normalizer.normalize_batch(texts, protected if any(protected) else None)
        if not self.records:
            return batch.write(posts, list(map(normalized_text, posts, results))), bad_rows
        model, dictionary = self.normalizer.model_id, self.normalizer.dictionary_id
        records = [
            result_record(post, result, model=model, dictionary=dictionary)
            for post, result in zip(posts, results, strict=True)
        ]
        return b"\n".join([*records, b""]), bad_rows


def convert_all(batches: Iterable[Batch], converter: Converter, processes: int) -> Iterator[Converted]:
    """Convert batches as they come. Only a few are read ahead, so memory does not grow with the file."""
    # A batch makes many objects and no cycles. Freezing also keeps the collector off the pages that processes share.
    gc.freeze()
    gc.set_threshold(_ALLOCATIONS_BETWEEN_COLLECTIONS)
    return map(converter, batches) if processes == 1 else _convert_in_pool(batches, converter, processes)


def _convert_in_pool(batches: Iterable[Batch], converter: Converter, processes: int) -> Iterator[Converted]:
    from concurrent.futures import BrokenExecutor, Future, ProcessPoolExecutor
    from multiprocessing import get_context

    # A fork shares all that was loaded. Elsewhere it is unsafe, and each process maps the model's files itself.
    context = get_context("fork") if sys.platform == "linux" else get_context("spawn")
    pool = ProcessPoolExecutor(processes, context, initializer=_start_process, initargs=(converter,))
    in_flight: deque[Future[Converted]] = deque()
    try:
        for batch in batches:
            in_flight.append(pool.submit(_convert_in_process, batch))
            if len(in_flight) >= processes * _BATCHES_IN_FLIGHT_PER_PROCESS:
                yield in_flight.popleft().result()
        while in_flight:
            yield in_flight.popleft().result()
    except BrokenExecutor:
        raise OSError("one of the --workers processes was killed, perhaps for lack of memory") from None
    finally:
        pool.shutdown(cancel_futures=True)


_process_converter: Converter


def _start_process(converter: Converter) -> None:
    from threading import Thread

    global _process_converter  # noqa: PLW0603 - a pool has no other way to hand its processes state once
    _process_converter = converter
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    Thread(target=_exit_with_parent, daemon=True).start()


def _exit_with_parent() -> None:
    """Without this, a pool's processes wait for work forever once their parent is killed."""
    from multiprocessing import parent_process

    if parent := parent_process():
        parent.join()
        os._exit(1)


def _convert_in_process(batch: Batch) -> Converted:
    return _process_converter(batch)
