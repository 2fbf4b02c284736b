"""The normalizer: read, choose in context, recase."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from time import perf_counter
from typing import Any, get_args

from . import methods as method_names
from .bundle import SHIPPED, Bundle, read_manifest
from .candidate import KEEP
from .context import Choice, Context
from .dictionary import Dictionary
from .dictionary_file import Entries, read_dictionary
from .errors import DurulaError
from .explain import explanations
from .fallback import Fallback
from .lexicon import Lexicon
from .merges import Merges
from .reader import Reader
from .recaser import CAREFUL, Recaser, manner_of
from .result import (
    DEFAULT_MIN_CONFIDENCE,
    Case,
    Edit,
    Explanation,
    Method,
    Result,
    Span,
    Usage,
    apply_edits,
)
from .tokens import (
    FOREIGN_WORD,
    HAS_CHOICE,
    LISTED,
    MAY_JOIN,
    ONE_UNKNOWN,
    START,
    TURKISH_WORD,
    Token,
    gather_signals,
)

# Posts are worked through this many at a time, so a batch of any size takes the same working memory.
_POSTS_AT_ONCE = 1000
_FOREIGN_WORDS_PER_TURKISH = 5
_NO_CHOICES: dict[int, Choice] = {}


@dataclass(frozen=True)
class Options:
    # None is the shipped bundle, wherever the package is installed.
    model: Path | None
    case: Case
    min_confidence: float
    methods: int
    entries: Entries | None = None
    dictionary_id: str | None = None


class Model:
    """The parts of a bundle that no option changes."""

    def __init__(self, folder: Path) -> None:
        self.id: str = read_manifest(folder)["model_id"]
        self.bundle = Bundle(folder)
        self.lexicon = Lexicon(self.bundle)
        self.context = Context(self.bundle, self.lexicon)
        self.fallback = Fallback(self.lexicon, self.bundle.graph("seq2seq"), self.bundle.graph("fallback"))


class Normalizer:
    """Safe to share between threads, and to send to another process."""

    def __init__(self, options: Options, model: Model | None = None, usage: Usage | None = None) -> None:
        self._options = options
        self._model = model = model or Model(options.model or SHIPPED)
        self.model_id, self.dictionary_id = model.id, options.dictionary_id
        self.lexicon = lexicon = model.lexicon
        self.usage = usage or Usage()
        self._dictionary = Dictionary(options.entries, lexicon) if options.entries else None
        self._merges = Merges(model.bundle, lexicon, options.min_confidence)
        self._recaser = Recaser(lexicon, model.context.bigrams, options.case)
        self.reader = Reader(
            lexicon, model.fallback, self._merges, self._recaser, self._dictionary, options.methods, self.usage
        )

    @classmethod
    def load(
        cls,
        model: Path | str | None = None,
        dictionary: Path | str | None = None,
        case: Case = "restore",
        min_confidence: float = DEFAULT_MIN_CONFIDENCE,
        methods: Iterable[str] = method_names.METHODS,
    ) -> "Normalizer":
        """Open the shipped bundle, or the one in `model`. `methods` limits whose candidates can be chosen."""
        if case not in get_args(Case):
            raise DurulaError(f"case must be one of {', '.join(get_args(Case))}")
        if not 0 <= min_confidence <= 1:
            raise DurulaError("min_confidence must be from 0 to 1")
        folder = None if model is None else Path(model).resolve()
        listed = () if dictionary is None else read_dictionary(Path(dictionary))
        return cls(Options(folder, case, min_confidence, method_names.mask_of(methods), *listed))

    def with_dictionary(self, path: Path | str) -> "Normalizer":
        """A normalizer that shares this one's model, options and usage totals."""
        entries, dictionary_id = read_dictionary(Path(path))
        return Normalizer(replace(self._options, entries=entries, dictionary_id=dictionary_id), self._model, self.usage)

    def __reduce__(self) -> tuple[Any, ...]:
        return _reopen, (self._options,)

    def normalize(self, text: str) -> Result:
        return self._normalize_all([text])[0]

    def normalize_batch(self, texts: Iterable[str], protected: Sequence[Sequence[Span]] | None = None) -> list[Result]:
        """`protected` gives, for each text, spans that no edit may touch."""
        if isinstance(texts, str):
            raise TypeError("normalize_batch takes a list of posts; call normalize for one")
        texts = list(texts)
        results = []
        for start in range(0, len(texts), _POSTS_AT_ONCE):
            results += self._normalize_all(texts[start : start + _POSTS_AT_ONCE])
        for text, result, spans in zip(texts, results, protected, strict=True) if protected else ():
            if spans:
                result.edits = _outside(result.edits, spans)
                result.text = apply_edits(text, result.edits)
        return results

    def explain(self, text: str) -> list[Explanation]:
        """Each word's candidates, and what was written for it."""
        tokens = self.reader.read([text])[0]
        edits = self._normalize(text, tokens).edits
        once, twice, _ = gather_signals(tokens)
        return list(explanations(text, *self._choose(text, tokens, once, twice, manner_of(tokens, once, twice)), edits))

    def _normalize_all(self, texts: list[str]) -> list[Result]:
        for text in texts:
            if not isinstance(text, str):
                raise TypeError(f"a post must be a str, not {type(text).__name__}")
        usage = self.usage
        started = perf_counter() - usage.seq2seq_seconds
        posts = self.reader.read(texts)
        read = perf_counter()
        results = list(map(self._normalize, texts, posts))
        usage.lookup_seconds += max(0.0, read - usage.seq2seq_seconds - started)
        usage.choose_seconds += perf_counter() - read
        return results

    def _choose(
        self, text: str, tokens: list[Token], once: int, twice: int, manner: int
    ) -> tuple[list[Token], dict[int, Choice]]:
        if once & LISTED and self._dictionary:
            tokens = self._dictionary.apply(text, tokens)
        if once & MAY_JOIN:
            tokens = self._merges.apply(text, tokens, manner == CAREFUL)
        return tokens, self._model.context.choose(tokens, once, twice) if once & HAS_CHOICE else _NO_CHOICES

    def _normalize(self, text: str, tokens: list[Token]) -> Result:
        once, twice, tally = gather_signals(tokens)
        unknown_words, words = divmod(tally, ONE_UNKNOWN)
        if once & FOREIGN_WORD and _is_foreign(tokens, words):
            return Result(text, [], True, words, unknown_words)
        manner = manner_of(tokens, once, twice)
        tokens, choices = self._choose(text, tokens, once, twice, manner)
        write, min_confidence = self._recaser.write, self._options.min_confidence
        edits = []
        place, end = START, 0
        for index, token in enumerate(tokens):
            original = token.text
            end = text.find(original, end) + len(original)
            if token.may_change[place]:
                if index in choices:
                    choice, confidence, _ = choices[index]
                else:
                    choice = token.candidates[0]
                    confidence = math.exp(choice.score)
                if choice.kind and confidence < min_confidence:
                    choice = self.lexicon.candidate(token.form or original, 0.0, KEEP, 0)
                written = write(tokens, index, choice, place, manner)
                if written != original:
                    method: Method = (
                        token.method if choice.kind else "case" if token.typed == original else "orthography"
                    )
                    confidence = int(confidence * 1000 + 0.5) / 1000 if choice.kind else 1.0
                    edits.append(Edit(end - len(original), end, original, written, method, confidence))
            place = token.next_place[place]
        return Result(apply_edits(text, edits) if edits else text, edits, False, words, unknown_words)


def _is_foreign(tokens: list[Token], words: int) -> bool:
    foreign = sum([token.signals & FOREIGN_WORD > 0 for token in tokens])
    turkish_words = sum([token.signals & (TURKISH_WORD | LISTED) > 0 for token in tokens])
    return foreign > _FOREIGN_WORDS_PER_TURKISH * turkish_words and foreign >= min(words, 2)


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
