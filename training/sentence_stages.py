"""The stages that build on the word stages: the lexicon's tables, the fallback's forest and the sentence model."""

import random
from functools import cached_property
from itertools import chain
from pathlib import Path

import torch

from ..normalizer.bundle.lexicon import Lexicon
from ..normalizer.bundle.pieces import Pieces
from ..normalizer.bundle.seq2seq import Seq2Seq
from ..normalizer.steps.fallback import Fallback, Proposer
from .build.fallback import train_fallback
from .build.lexicon import build_lexicon
from .build.stems import Stems, weigh_stems
from .checkpoints import stage
from .forks import in_forks
from .ranker.ranking import Entries
from .sentences.export import export
from .sentences.fitting import Networks, Rates
from .sentences.lessons import Lesson, lessons_of
from .sentences.network import NetworkSize
from .sentences.sources import Sources
from .sentences.writers import CARELESS
from .word_stages import FOLDS, WordStages

NETWORK = NetworkSize()
# First on the counted text. Then the layers alone learn what new text is like, and last everything does, once:
# the tables would know a passage again.
ON_COUNTED = Rates(first=5e-3, last=4e-4, tables=0.08, pairs=0.12)
LAYERS_ALONE = Rates(first=1.5e-3, last=7e-4, tables=0, pairs=0)
ON_NEW = Rates(first=7e-4, last=0, tables=0.04, pairs=0.08)
_TIMES_WRITTEN = 5
_PASSES = 3
_INVENTED_WORDS, _RUN_TOGETHER_STRIDE = 30_000, 8
# The counted text is read in this many parts, side by side.
_PARTS, _FIRST_PART_ROUND = 4, 10


class SentenceStages:
    def __init__(self, words: WordStages, work: Path) -> None:
        self.words, self.work, self.seed = words, work, words.recipe.seed

    @stage
    def stems(self) -> Stems:
        return weigh_stems(self.words.vocabulary, self.words.words)

    @stage
    def lexicon_and_folds(self) -> tuple[Lexicon, list[Entries]]:
        return build_lexicon(self.words, self.stems.morphology)

    @property
    def lexicon(self) -> Lexicon:
        return self.lexicon_and_folds[0]

    @stage
    def pieces(self) -> Pieces:
        return self.stems.index(self.words.words.standard)

    def _sources(self, round_number: int) -> Sources:
        """Each round imagines other writers."""
        return Sources(self.words, self.lexicon, self.seed + round_number)

    @stage
    def fallback_forest(self) -> bytes:
        sources = self._sources(1)
        lines = sources.held_out_lines()
        passages = chain(
            *map(sources.labelled, range(FOLDS)),
            sources.spoiled(lines),
            sources.lone_words(lines[::2], self.stems, _INVENTED_WORDS),
            sources.run_together(lines[::_RUN_TOGETHER_STRIDE]),
        )
        return train_fallback(
            Proposer(self.lexicon, self.pieces, Seq2Seq(self.words.seq2seq)), self.lexicon, passages, self.seed
        )

    @cached_property
    def fallback(self) -> Fallback:
        return Fallback(self.lexicon, self.pieces, self.words.seq2seq, self.fallback_forest)

    @stage
    def counted_lessons(self) -> list[Lesson]:
        sources = self._sources(2)
        lines = sources.counted_lines() + _TIMES_WRITTEN * sources.written_lines()
        random.Random(self.seed).shuffle(lines)
        lexicon, fallback = self.lexicon, self.fallback

        def read_part(part: int) -> list[Lesson]:
            return list(
                lessons_of(
                    self._sources(_FIRST_PART_ROUND + part).spoiled(lines[part::_PARTS], CARELESS), lexicon, fallback
                )
            )

        return list(chain(*in_forks(read_part, range(_PARTS), "Reading spoiled text")))

    @stage
    def labelled_lessons(self) -> list[Lesson]:
        sources, lessons = self._sources(3), list[Lesson]()
        for fold, entries in enumerate(self.lexicon_and_folds[1]):
            passages = sources.labelled(fold)
            random.Random(self.seed).shuffle(passages)
            lessons += lessons_of(passages, self.lexicon.with_entries(entries), self.fallback)
        return lessons

    @stage
    def held_out_lessons(self) -> list[list[Lesson]]:
        """The same lines, spoiled anew for each pass."""
        sources, passes = self._sources(4), []
        lines = sources.held_out_lines()
        for number in range(_PASSES):
            passages = [
                *sources.spoiled(lines + sources.written_lines()),
                *sources.lone_words(lines[1::2][number::_PASSES], self.stems, _INVENTED_WORDS // _PASSES),
                *sources.run_together(lines[1 + number :: _RUN_TOGETHER_STRIDE * _PASSES]),
            ]
            random.Random(self.seed).shuffle(passages)
            passes.append(list(lessons_of(passages, self.lexicon, self.fallback)))
        return passes

    @stage
    def first_networks(self) -> Networks:
        lessons = self.counted_lessons
        torch.manual_seed(self.seed)
        # One thread, so that a seed gives the same weights on any number of cores.
        torch.set_num_threads(1)
        networks = Networks(NETWORK)
        networks.fit(lessons, ON_COUNTED)
        return networks

    @stage
    def sentence_graphs(self) -> tuple[bytes, bytes]:
        networks, chance = self.first_networks, random.Random(self.seed)
        torch.set_num_threads(1)
        passes = [held_out + self.labelled_lessons for held_out in self.held_out_lessons]
        *early, last = (chance.sample(lessons, len(lessons)) for lessons in passes)
        networks.fit(list(chain(*early)), LAYERS_ALONE)
        networks.fit(last, ON_NEW)
        return export(networks, last[0])
