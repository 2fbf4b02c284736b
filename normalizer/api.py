"""The `Normalizer`."""

import threading
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, get_args

from .bundle.manifest import SHIPPED
from .candidate import METHODS, sources_named
from .dictionary_file import read_dictionary
from .engine import Engine, Options, Outcome
from .errors import DurulaError
from .model_parts import ModelParts
from .result import DEFAULT_MIN_CONFIDENCE, Case, Edit, Explanation, Result, Span, Usage, apply_edits
from .steps.explain import explanations
from .text.queries import without_syntax

# Posts are worked through about this many characters at a time, so a batch of any size takes the same memory.
_CHARACTERS_AT_ONCE = 100_000


class Normalizer:
    """Safe to share between threads, and to send to another process."""

    def __init__(self, options: Options, parts: ModelParts | None = None, usage: Usage | None = None) -> None:
        self._options = options
        self._parts = parts = parts or ModelParts(options.model or SHIPPED)
        self.model_id, self.dictionary_id = parts.id, options.dictionary_id
        self.lexicon = parts.lexicon
        self.usage = usage or Usage()
        self._engine, self._lock = Engine(parts, options, self.usage), threading.Lock()

    @classmethod
    def load(
        cls,
        model: Path | str | None = None,
        dictionary: Path | str | None = None,
        case: Case = "restore",
        min_confidence: float = DEFAULT_MIN_CONFIDENCE,
        methods: Iterable[str] = METHODS,
    ) -> "Normalizer":
        """Open the shipped bundle, or the one in `model`. `methods` limits whose candidates can be chosen."""
        _check(case, min_confidence)
        folder = None if model is None else Path(model).resolve()
        listed = () if dictionary is None else read_dictionary(Path(dictionary))
        return cls(Options(folder, case, min_confidence, sources_named(methods), *listed))

    def with_dictionary(self, path: Path | str) -> "Normalizer":
        """A normalizer that shares this one's model, options and usage totals."""
        entries, dictionary_id = read_dictionary(Path(path))
        return Normalizer(replace(self._options, entries=entries, dictionary_id=dictionary_id), self._parts, self.usage)

    def with_options(self, case: Case, min_confidence: float) -> "Normalizer":
        """A normalizer that shares this one's model, dictionary and usage totals."""
        _check(case, min_confidence)
        return Normalizer(replace(self._options, case=case, min_confidence=min_confidence), self._parts, self.usage)

    def __reduce__(self) -> tuple[Any, ...]:
        return _reopen, (self._options,)

    def normalize(self, text: str) -> Result:
        return self.normalize_batch([text])[0]

    def normalize_batch(self, texts: Iterable[str], protected: Sequence[Sequence[Span]] | None = None) -> list[Result]:
        """`protected` gives, for each text, spans that no edit may touch."""
        if isinstance(texts, str):
            raise TypeError("normalize_batch takes a list of posts; call normalize for one")
        texts = list(texts)
        results = [result for part in _parts_of(texts) for result in self._run(part).results]
        for text, result, spans in zip(texts, results, protected, strict=True) if protected else ():
            if spans:
                result.edits = _outside(result.edits, spans)
                result.text = apply_edits(text, result.edits)
        return results

    def normalize_queries(self, queries: Iterable[str]) -> list[Result]:
        """For searches of normalized posts. Words get the forms that they have inside a post, and syntax is kept."""
        if isinstance(queries, str):
            raise TypeError("normalize_queries takes a list of queries")
        queries = list(queries)
        parts = _parts_of(list(map(without_syntax, queries)))
        results = [result for part in parts for result in self._run(part, are_fragments=True).results]
        for query, result in zip(queries, results, strict=True):
            result.text = apply_edits(query, result.edits)
        return results

    def explain(self, text: str) -> list[Explanation]:
        """Each word's candidates, and what was written for it."""
        (result,), reading, decided = self._run(*_parts_of([text]))
        return list(explanations(reading, decided, result.edits))

    def _run(self, texts: list[str], *, are_fragments: bool = False) -> Outcome:
        with self._lock:
            return self._engine.run(texts, are_fragments=are_fragments)


def _check(case: Case, min_confidence: float) -> None:
    if case not in get_args(Case):
        raise DurulaError(f"case must be one of {', '.join(get_args(Case))}")
    if not 0 <= min_confidence <= 1:
        raise DurulaError("min_confidence must be from 0 to 1")


def _parts_of(texts: list[str]) -> Iterator[list[str]]:
    start = size = 0
    for end, text in enumerate(texts, 1):
        if not isinstance(text, str):
            raise TypeError(f"a post must be a str, not {type(text).__name__}")
        size += len(text) + 1
        if size >= _CHARACTERS_AT_ONCE or end == len(texts):
            yield texts[start:end]
            start, size = end, 0


def _outside(edits: list[Edit], spans: Sequence[Span]) -> list[Edit]:
    waiting = sorted(spans, reverse=True)
    kept, covered = [], 0
    for edit in edits:
        while waiting and waiting[-1][0] < edit.end:
            covered = max(covered, waiting.pop()[1])
        if covered <= edit.start:
            kept.append(edit)
    return kept


_reopened: list[tuple[Options, Normalizer]] = []


def _reopen(options: Options) -> Normalizer:
    """A pool unpickles its function for every task, so a process keeps the last normalizer that it opened."""
    if not _reopened or _reopened[0][0] != options:
        _reopened[:] = [(options, Normalizer(options))]
    return _reopened[0][1]
