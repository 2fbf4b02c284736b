"""Stages whose results are kept on disk, so that a stopped run goes on where it was."""

import pickle
from collections.abc import Callable
from functools import cached_property, wraps
from pathlib import Path
from typing import Protocol, TypeVar, cast

from .progress import log


class HasWork(Protocol):
    work: Path


Owner = TypeVar("Owner", bound=HasWork)
Value = TypeVar("Value")


def stage(build: Callable[[Owner], Value]) -> "cached_property[Value]":
    """Checkpoints are pickles, private to the work folder. A bundle holds none."""

    @wraps(build)
    def load_or_build(owner: Owner) -> Value:
        path = owner.work / f"{build.__name__}.pickle"
        if path.exists():
            return cast(Value, pickle.loads(path.read_bytes()))  # noqa: S301 - written by this same function
        value = build(owner)
        unfinished = path.with_suffix(".partial")
        unfinished.write_bytes(pickle.dumps(value))
        unfinished.replace(path)
        log.info("Finished: %s", build.__name__.replace("_", " "))
        return value

    return cached_property(load_or_build)
