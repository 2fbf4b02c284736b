"""Spreads work on many forms over all cores."""

import multiprocessing
import os
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from typing import ClassVar, TypeVar, cast

from .progress import progress

Shard = TypeVar("Shard")

_SHARD = 2000


class _Job:
    """Forked workers inherit the function from here, since its models are far too large to send."""

    function: ClassVar[list[Callable[[Sequence[str]], object]]] = []

    @classmethod
    def run(cls, forms: Sequence[str]) -> object:
        return cls.function[0](forms)


def in_parallel(function: Callable[[Sequence[str]], Shard], forms: Sequence[str], description: str) -> list[Shard]:
    shards = [forms[start : start + _SHARD] for start in range(0, len(forms), _SHARD)]
    if len(shards) < 2:
        return [function(shard) for shard in shards]
    _Job.function[:] = [function]
    with ProcessPoolExecutor(os.cpu_count(), multiprocessing.get_context("fork")) as pool:
        futures = [pool.submit(_Job.run, shard) for shard in shards]
        return [cast(Shard, future.result()) for future in progress(futures, description)]
