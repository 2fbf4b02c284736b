"""Spreads work over all cores."""

import gc
import multiprocessing
import os
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from typing import Any, ClassVar, TypeVar, cast

from .progress import progress

Task = TypeVar("Task")
Outcome = TypeVar("Outcome")


class _Job:
    """Forked workers inherit the function from here, since its models are far too large to send."""

    function: ClassVar[list[Callable[[Any], object]]] = []

    @classmethod
    def run(cls, task: object) -> object:
        return cls.function[0](task)


def in_forks(function: Callable[[Task], Outcome], tasks: Sequence[Task], description: str) -> list[Outcome]:
    _Job.function[:] = [function]
    # Workers make millions of objects and no cycles.
    with ProcessPoolExecutor(os.cpu_count(), multiprocessing.get_context("fork"), gc.disable) as pool:
        futures = [pool.submit(_Job.run, task) for task in tasks]
        return [cast(Outcome, future.result()) for future in progress(futures, description)]
