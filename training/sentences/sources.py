"""The passages that the sentence model learns from."""

from collections.abc import Iterable, Iterator

from ...normalizer.bundle.lexicon import Lexicon
from ...normalizer.text import turkish
from ...normalizer.text.orthography import is_turkish_form
from ...normalizer.text.shapes import Shape
from ..build.stems import Stems
from ..channel.noise import NoiseSampler
from ..data.corpus import (
    EDITED,
    FORUM,
    PARLIAMENT,
    TURKISH_KEYS,
    has_turkish_keys,
    is_held_out,
    read_lines,
    register_of,
    source_name,
    text_files,
)
from ..data.labelled import read_table
from ..word_stages import RANKER_STRIDE, WordStages
from .passages import Answer, Passage, labelled_passage, read_capitals
from .spoiling import Spoiler
from .words import Trust, Word, WordReader
from .writers import TYPICAL, Crowd

_TRUST = {EDITED: Trust.CAPITALS, PARLIAMENT: Trust.CAPITALS, FORUM: Trust.SPACING, TURKISH_KEYS: Trust.LETTERS}
# Parliament is half of the corpus and little like a post, so only one line in this many is read.
_PARLIAMENT_STRIDE = 5
_HEADLINE_SHARE, _SHORTEST_HEADLINE = 0.7, 4
_TWO_SENTENCES_SHARE, _SHORT_SENTENCE = 0.2, 12
_RARE_WORD, _SHORTEST_LONE_WORD = 30, 5
_TYPO_SHARE, _ASCII_SHARE, _RUN_LENGTHS = 0.45, 0.15, (2, 3, 3, 4, 4)

Line = tuple[str, Trust]


def _alone(typed: str, right: str) -> Passage:
    return Passage(typed, {0: Answer(len(typed), right, None)})


class Sources:
    def __init__(self, stages: WordStages, lexicon: Lexicon, seed: int) -> None:
        self._stages, self._lexicon = stages, lexicon
        self._noise = NoiseSampler(stages.channel, seed)
        self._chance = self._noise.chance
        self._reader, self._spoiler = WordReader(lexicon, self._chance), Spoiler(lexicon, self._noise)

    def counted_lines(self) -> list[Line]:
        """Their words are in the lexicon's counts, so they teach context but nothing about new words."""
        lines, recipe = [], self._stages.recipe
        for path in text_files(recipe.corpus, recipe.without):
            name, register = source_name(path), register_of(path)
            for number, line in enumerate(read_lines(path), 1):
                is_kept_out = is_held_out(register, number) or (name, number) in self._stages.model_labelled
                is_skipped = register == PARLIAMENT and number % _PARLIAMENT_STRIDE != 1
                if (
                    not is_kept_out
                    and not is_skipped
                    and (_TRUST[register] == Trust.CAPITALS or has_turkish_keys(line))
                ):
                    lines.append((line, _TRUST[register]))
        return lines

    def held_out_lines(self) -> list[Line]:
        """Nothing has been learned from these, so they look as new text will."""
        held_out = self._stages.corpus.held_out
        edited = [line for index, line in enumerate(held_out[EDITED] + held_out[PARLIAMENT]) if index % RANKER_STRIDE]
        return [(line, Trust.CAPITALS) for line in edited] + [(line, Trust.SPACING) for line in held_out[FORUM]]

    @staticmethod
    def written_lines() -> list[Line]:
        """Model-written sentences on what a corpus of news has little of."""
        return [(row["sentence"], Trust.CAPITALS) for row in read_table("sentences.tsv")]

    def spoiled(self, lines: list[Line], crowd: Crowd = TYPICAL) -> Iterator[Passage]:
        """In a random order, each by another writer."""
        waiting: dict[Trust, list[Word]] = {}
        for line, trust in self._chance.sample(lines, len(lines)):
            words = self._reader.read(line, trust)
            shapes = [word.shape for word in words if word.form]
            if len(shapes) >= _SHORTEST_HEADLINE and sum(map(bool, shapes)) > _HEADLINE_SHARE * len(shapes):
                continue
            words = waiting.pop(trust, []) + self._reader.with_new_words(words)
            if len(words) < _SHORT_SENTENCE and line[-1:] in ".?!" and self._chance.random() < _TWO_SENTENCES_SHARE:
                waiting[trust] = words
            else:
                yield self._spoiler.spoil(words, crowd.imagine(self._noise))

    def rare_words(self, lines: Iterable[Line]) -> list[str]:
        words = (word for line, trust in lines for word in self._reader.read(line, trust) if word.shape == Shape.LOWER)
        forms = dict.fromkeys(word.form for word in words if len(word.form) >= _SHORTEST_LONE_WORD)
        return [form for form in forms if self._lexicon.standard_count(form) < _RARE_WORD and is_turkish_form(form)]

    def lone_words(self, lines: Iterable[Line], stems: Stems, invented: int) -> list[Passage]:
        """Rare words by themselves, as in a search: half with a typo, and some with no Turkish letters."""
        passages = []
        for form in self.rare_words(lines) + stems.inflections(invented, self._chance):
            roll = self._chance.random()
            typed = turkish.shorten_runs(self._noise.typo(form)) if roll < _TYPO_SHARE else form
            passages.append(_alone(turkish.fold(typed) if roll > 1 - _ASCII_SHARE else typed, form))
        return passages

    def run_together(self, lines: Iterable[Line]) -> list[Passage]:
        """A few words as one, as a hashtag has them."""
        passages, chance = [], self._chance
        for line, trust in lines:
            forms = [word.form for word in self._reader.read(line, trust) if word.text != "."]
            run = forms[-chance.choice(_RUN_LENGTHS) :]
            if len(run) > 1 and all(map(str.isalpha, run)) and is_turkish_form(typed := "".join(run)):
                passages.append(_alone(chance.choice([typed, turkish.fold(typed)]), " ".join(run)))
        return passages

    def labelled(self, fold: int) -> list[Passage]:
        listed = read_capitals()
        capitals = {id(post): listed.get(key) for key, post in self._stages.model_labelled.items()}
        return [labelled_passage(post, capitals.get(id(post)), self._lexicon) for post in self._stages.folds[fold]]
