"""Spoils correct text as an imagined writer would have typed it."""

import re
from collections.abc import Sequence

from ...normalizer.bundle.lexicon import Lexicon, Trait
from ...normalizer.steps.alternatives import NAME_CHANCE
from ...normalizer.text import turkish
from ...normalizer.text.shapes import Shape
from ..channel.accent import clipped_negatives
from ..channel.noise import NoiseSampler
from .passages import Answer, Passage
from .words import CLITICS, Word
from .writers import Capitals, Writer

_LOOSE_ENDING = re.compile("(?<=..)(?:[dt][ae]|(?<=[dt][ae])ki|(?<=[ıiuü][nm])ki)$")
_NEEDLESS_APOSTROPHE = re.compile("(?<=...)(?:l[ıiuü]|l[ae]r)(?:[dn][ıiuüae]n?|[ıiae]n?)?$")
_CHATTER_BEFORE, _CHATTER_AFTER = (
    ("@a", "@a @b", "😊", '"'),
    ("😂", "❤️", ":)", ":D", "#a", "https://a.co/b", "...", "..", "!!"),
)
# Of a writer's slips.
_TYPO_SHARE, _STRETCH_SHARE, _CLIPPED_NEGATIVE_SHARE, _RUN_TOGETHER_SHARE = 0.22, 0.1, 0.4, 0.05
_HARDENED_SHARE, _RUN_ON_SHARE = 0.4, 0.4
_STRAY_SHARE, _SHOUTED_SHARE, _NAME_SHARE = 0.3, 0.25, 0.55
_FRONTED_QUESTION_SHARE, _UNSOFTENED_SHARE, _PARTED_COMPOUND_SHARE, _LOOSE_NAME_SUFFIX_SHARE = 0.12, 0.08, 0.25, 0.15
_HARD = {"ğ": "k", "b": "p", "c": "ç"}


class Spoiler:
    def __init__(self, lexicon: Lexicon, noise: NoiseSampler) -> None:
        self._lexicon, self._noise, self._roll = lexicon, noise, noise.chance.random
        self._parts_of = {whole: pair for pair, (whole, _) in lexicon.spellings.compounds.items()}

    def spoil(self, words: Sequence[Word], writer: Writer) -> Passage:
        chance, roll = self._noise.chance, self._roll
        text, answers, index = "", dict[int, Answer](), 0
        if writer.is_chatty and chance.choice([True, False]):
            text = chance.choice(_CHATTER_BEFORE)
        while index < len(words):
            word, is_first = words[index], not answers
            index += 1
            text += " " * (word.after_space and bool(text))
            if not word.form:
                is_stray_mark = word.text == "," or (word.text == "." and index == len(words))
                text += "" if is_stray_mark and roll() < writer.lost_comma_rate else word.text
                continue
            right = word.form
            if not word.is_foreign:
                while index < len(words) and self._runs_into(words[index], " " in right, writer):
                    right += " " + words[index].form
                    index += 1
            typed = self._cased(
                right if word.is_foreign else self._typed(right, word, text, writer), word, writer, is_first
            )
            head, _, tail = typed.rpartition(" ")
            answers[len(text) + len(typed) - len(tail)] = Answer(len(text) + len(typed), right, word.shape, bool(head))
            text += typed
        if writer.is_chatty:
            text += " " + chance.choice(_CHATTER_AFTER)
        return Passage(text, answers, has_sentence_capitals=any(word.shape is not None for word in words))

    def _runs_into(self, following: Word, is_running: bool, writer: Writer) -> bool:
        form = following.form
        if not form or not following.after_space or following.is_foreign:
            return False
        if is_running:
            return writer.slip_rate > 0 and self._roll() < _RUN_ON_SHARE * writer.slip_rate
        if form in CLITICS:
            return self._roll() < writer.joined_clitic_rate
        if form in turkish.QUESTIONS:
            return self._roll() < writer.joined_question_rate
        if form.startswith("şey"):
            return self._roll() < writer.joined_question_rate / 3
        return self._roll() < _RUN_TOGETHER_SHARE * writer.slip_rate

    def _typed(self, right: str, word: Word, before: str, writer: Writer) -> str:
        """In lower case. It has a space if a suffix or a part of the word was written apart."""
        roll, typed = self._roll, self._spaced(right, word, writer)
        is_unsure = writer.joined_clitic_rate or writer.loose_suffix_rate or writer.slip_rate
        if right in ("de", "da") and before[-2:-1] in turkish.VOICELESS:
            typed = "t" + right[1] if is_unsure and roll() < _HARDENED_SHARE else typed
        elif right in turkish.QUESTIONS and is_unsure and roll() < _FRONTED_QUESTION_SHARE:
            typed = turkish.harmonize("i", right)
        elif writer.slip_rate and roll() < _UNSOFTENED_SHARE and (hard := self._unsoftened(typed)):
            typed = hard
        elif " " not in typed and roll() < writer.slip_rate:
            typed = self._slipped(typed)
        if writer.keyboard and roll() < writer.keyboard_rate:
            typed = typed.translate(writer.keyboard)
        return typed

    def _spaced(self, right: str, word: Word, writer: Writer) -> str:
        roll = self._roll
        if " " in right:
            head, _, last = right.rpartition(" ")
            if last in ("de", "da") and head[-1] in turkish.VOICELESS and roll() < _HARDENED_SHARE:
                last = "t" + last[1]
            is_name = word.shape and last in ("de", "da", "te", "ta") and "'" not in head
            joint = "'" if is_name and roll() > writer.lost_apostrophe_rate else ""
            right = head.replace(" ", "") + joint + last
            return right.replace("'", "") if roll() < writer.lost_apostrophe_rate else right
        if "'" in right:
            if roll() < writer.lost_apostrophe_rate:
                is_loose = right.count("'") == 1 and self._is_loose(right.partition("'")[2])
                return right.replace(
                    "'", " " if is_loose and roll() < max(writer.loose_suffix_rate, _LOOSE_NAME_SUFFIX_SHARE) else ""
                )
            return right
        if (
            word.shape
            and roll() < writer.loose_suffix_rate + writer.slip_rate
            and (ending := _NEEDLESS_APOSTROPHE.search(right))
        ):
            is_name = self._lexicon.describe(right[: ending.start()]).capital > NAME_CHANCE
            return f"{right[: ending.start()]}'{ending[0]}" if is_name else right
        if writer.loose_suffix_rate and roll() < writer.loose_suffix_rate:
            if (ending := _LOOSE_ENDING.search(right)) and self._lexicon.standard_count(right[: ending.start()]):
                return f"{right[: ending.start()]} {ending[0]}"
            if right in self._parts_of and roll() < _PARTED_COMPOUND_SHARE:
                return self._parts_of[right]
        return right

    def _unsoftened(self, word: str) -> str | None:
        """`kitabı` as `kitapı`."""
        morphology = self._lexicon.morphology
        if _HARD.keys().isdisjoint(word) or not 0 < (cut := morphology.stem_length(word)) < len(word):
            return None
        stem = word[: cut - 1] + _HARD.get(word[cut - 1], "")
        return (
            stem + word[cut:] if len(stem) == cut and stem in morphology.stems and word[cut] in turkish.VOWELS else None
        )

    def _is_loose(self, suffix: str) -> bool:
        return bool(self._lexicon.describe(suffix).traits & Trait.LOOSE_SUFFIX.value)

    def _slipped(self, word: str) -> str:
        noise, roll = self._noise, self._roll
        if "m" in word and roll() < _CLIPPED_NEGATIVE_SHARE and (clipped := clipped_negatives(word)):
            return noise.chance.choice(clipped)
        if roll() < _STRETCH_SHARE:
            place = noise.chance.choice([len(word) - 1, noise.chance.randrange(len(word))])
            return word[:place] + word[place] * noise.chance.randint(1, 4) * (word[place] != "'") + word[place:]
        if len(word) <= 2:
            return word
        return noise.typo(word) if roll() < _TYPO_SHARE else noise.corrupt(word)

    def _shape(self, word: Word, writer: Writer, is_first: bool) -> Shape:
        shape, roll = word.shape or Shape.LOWER, self._roll
        match writer.capitals:
            case Capitals.NONE:
                shape = Shape.LOWER
            case Capitals.FIRST_WORD:
                shape = Shape.TITLE if is_first else Shape.LOWER
            case Capitals.SOME_NAMES if shape:
                shape = Shape.LOWER if roll() > _NAME_SHARE else shape if roll() < _NAME_SHARE else Shape.TITLE
            case Capitals.STRAY if roll() < _STRAY_SHARE:
                shape = shape or Shape.TITLE
            case Capitals.EVERY_WORD:
                shape = Shape.TITLE
            case Capitals.SOME_SHOUTED if roll() < _SHOUTED_SHARE:
                shape = Shape.UPPER
            case Capitals.ALL_SHOUTED:
                shape = Shape.UPPER
        return shape

    def _cased(self, typed: str, word: Word, writer: Writer, is_first: bool) -> str:
        if (shape := self._shape(word, writer, is_first)) == Shape.LOWER:
            return typed
        if shape == word.shape and typed == word.form and not writer.keyboard_rate:
            return word.text
        stem = typed if writer.capitals == Capitals.ALL_SHOUTED else re.split("[' ]", typed)[0]
        if shape == Shape.MIXED:
            cased = [letter.upper() if own.isupper() else letter for letter, own in zip(stem, word.text, strict=False)]
            return "".join(cased) + typed[len(cased) :]
        count = len(stem) if shape == Shape.UPPER else 1
        lacks_dot = (writer.keyboard_rate == 1 and typed.isascii()) or word.is_foreign or "I" in word.text[:count]
        return (typed[:count].upper() if lacks_dot else turkish.upper(typed[:count])) + typed[count:]
