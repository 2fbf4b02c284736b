"""The steps of a batch, in order. The worker, the command line and `explain` all come through here."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from time import perf_counter
from typing import NamedTuple

from .candidate import Source
from .dictionary_file import Entries
from .model_parts import ModelParts
from .result import Case, Result, Usage
from .steps.batch import Reading
from .steps.choice import Choices, Chooser
from .steps.dictionary import Dictionary
from .steps.edits import Editor, chosen_changes, fixed_changes
from .steps.joins import find_joins
from .steps.phrases import Phrases
from .steps.questions import Questions, ask, undecided
from .steps.reader import Reader
from .steps.table import Table
from .steps.writing import Writer

# In characters of distinct chunks.
CACHE_SIZE = 1_000_000


@dataclass(frozen=True)
class Options:
    # None is the shipped bundle, wherever the package is installed.
    model: Path | None
    case: Case
    min_confidence: float
    sources: Source
    entries: Entries | None = None
    dictionary_id: str | None = None


class Outcome(NamedTuple):
    results: list[Result]
    reading: Reading
    decided: tuple[Questions, Choices] | None


class Engine:
    """For one thread at a time."""

    def __init__(self, parts: ModelParts, options: Options, usage: Usage) -> None:
        self._parts, self._options, self._usage = parts, options, usage
        self._dictionary = Dictionary(options.entries, parts.lexicon) if options.entries else None
        self._phrases = Phrases(parts.lexicon, self._dictionary, options.case, options.sources)
        self._chooser = Chooser(options.case, options.min_confidence, options.sources)
        self._empty_cache()

    def run(self, texts: Sequence[str], *, are_fragments: bool = False) -> Outcome:
        if self._reader.size > CACHE_SIZE:
            self._empty_cache()
        usage = self._usage
        started = perf_counter() - usage.seq2seq_seconds
        # 1. Repair, tokenize, and give each new word its candidates.
        reading = self._reader.read(texts)
        reading.are_fragments = are_fragments
        # 2. The dictionary and the rules take what is theirs.
        reading = self._phrases.fuse(reading, self._reader)
        # 3. Neighbours that could be one word get that candidate too.
        joins = find_joins(reading, self._reader, self._parts.lexicon)
        read = perf_counter()
        # 4. The sentence model chooses spelling, spacing and capitals wherever there is a choice.
        changes, decided = [fixed_changes(reading)], None
        if len(asked := undecided(reading, joins, self._options.case)):
            questions = ask(reading, joins, asked)
            scores = self._parts.sentences.score(reading, questions.inputs)
            decided = questions, self._chooser.choose(reading, questions, scores)
            changes.append(chosen_changes(reading, joins, *decided))
        # 5. Write the edits.
        results = self._editor.results(texts, reading, changes)
        usage.lookup_seconds += max(0.0, read - usage.seq2seq_seconds - started)
        usage.choose_seconds += perf_counter() - read
        return Outcome(results, reading, decided)

    def _empty_cache(self) -> None:
        parts, options = self._parts, self._options
        table = Table(parts.lexicon, parts.sentences.encode, parts.sentences.vector)
        self._reader = Reader(table, parts.lexicon, parts.fallback, self._dictionary, self._usage)
        self._editor = Editor(Writer(parts.lexicon, options.case), options.min_confidence)
