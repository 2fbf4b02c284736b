"""Spreads work on many forms over all cores."""

from collections.abc import Callable, Sequence

from .forks import Outcome, in_forks

_SHARD = 2000


def in_parallel(function: Callable[[Sequence[str]], Outcome], forms: Sequence[str], description: str) -> list[Outcome]:
    shards = [forms[start : start + _SHARD] for start in range(0, len(forms), _SHARD)]
    return in_forks(function, shards, description) if len(shards) > 1 else list(map(function, shards))
