"""Letter case: names, acronyms, shouting and sentence starts, from how often each word takes a capital."""

from normalizer import turkish
from normalizer.candidate import Candidate
from normalizer.context import Bigrams
from normalizer.lexicon import ACRONYM, FOREIGN, SHARED, STANDARD, Lexicon
from normalizer.orthography import restore_marks
from normalizer.result import Case
from normalizer.tokens import INSIDE, LOWER, MIXED, START, TITLE, UPPER, Token

# In percent, the chance of a capital that it takes to...
_ADD_CAPITAL = 80
_ADD_CAPITAL_BESIDE_NAME = 30
_KEEP_CAPITAL = 5
_KEEP_CAPITAL_WHEN_SHOUTED = 50
_NAME_PAIR_GAIN = 1.5
_LONGEST_UNKNOWN_ACRONYM = 5


class Recaser:
    def __init__(self, lexicon: Lexicon, bigrams: Bigrams, case: Case) -> None:
        self._lexicon, self._bigrams, self._case = lexicon, bigrams, case
        self._chances, self._traits = lexicon.capital_chances, lexicon.traits

    def leaves_alone(self, token: Token, kept: Candidate) -> bool:
        """Whether a word that is spelled right needs nothing, short of starting a sentence."""
        return (
            token.shape == LOWER and token.typed == token.text and self._chances[kept.first] < _ADD_CAPITAL_BESIDE_NAME
        )

    def write(self, tokens: list[Token], index: int, choice: Candidate, place: int, shouting: bool) -> str:
        token = tokens[index]
        typed, shape = token.typed, token.shape
        text = choice.text if typed == token.form else restore_marks(typed, choice.text)
        if self._case == "lower":
            return text
        if self._case == "keep":
            if not choice.kind:
                return typed
            return turkish.upper(text) if shape == UPPER else turkish.capitalize(text) if typed[0].isupper() else text
        traits = self._traits[choice.first]
        if not choice.kind and not self._is_ours(token, traits, shouting):
            if place != START or shape != LOWER:
                return typed
            return typed[0].upper() + typed[1:] if traits & FOREIGN else turkish.capitalize(typed)
        chance = self._chances[choice.first]
        if shape == LOWER:
            if chance >= _ADD_CAPITAL or (
                chance >= _ADD_CAPITAL_BESIDE_NAME and self._ends_name(tokens, index, choice)
            ):
                return self._as_name(text, choice.text)
        elif shape == TITLE:
            if chance >= _ADD_CAPITAL and (choice.kind or self._is_spelled_otherwise(typed, choice.text)):
                return self._as_name(text, choice.text)
            if place < INSIDE or chance >= _KEEP_CAPITAL or self._in_title(tokens, index):
                return turkish.capitalize(text)
        elif not choice.kind and (traits & ACRONYM or not shouting) and self._may_be_acronym(token, chance):
            return typed
        elif chance >= _KEEP_CAPITAL_WHEN_SHOUTED:
            return self._as_name(text, choice.text)
        return turkish.capitalize(text) if place == START else text

    def _is_ours(self, token: Token, traits: int, shouting: bool) -> bool:
        """The case of a foreign or an unknown word is the writer's, unless it is plainly shouted."""
        if traits & FOREIGN:
            return False
        if traits & STANDARD:
            return True
        if token.shape == UPPER and shouting and not traits & (ACRONYM | SHARED):
            return (
                len(token.form) > _LONGEST_UNKNOWN_ACRONYM
                and token.form.isalpha()
                and bool(set(token.form) & set(turkish.VOWELS))
            )
        return token.shape != LOWER and token.shape != TITLE and self._lexicon.morphology.stem_length(token.form) > 3

    def _may_be_acronym(self, token: Token, chance: int) -> bool:
        if token.shape == MIXED:
            return (
                chance >= _KEEP_CAPITAL_WHEN_SHOUTED and token.form.partition("'")[0] not in self._lexicon.odd_spellings
            )
        stem = token.form.partition("'")[0]
        is_acronym = self._traits[self._lexicon.word_id(stem)] & ACRONYM
        return chance >= 2 * _KEEP_CAPITAL and bool(is_acronym or len(stem) <= _LONGEST_UNKNOWN_ACRONYM - 1)

    def _is_spelled_otherwise(self, typed: str, form: str) -> bool:
        """A name typed with one capital is right, unless its usual spelling is well known and differs."""
        stem = form.partition("'")[0]
        word = self._lexicon.word_id(stem)
        return self._lexicon.log_counts[word] > 70 and (
            typed[0] == "I" or stem in self._lexicon.odd_spellings or bool(self._traits[word] & ACRONYM)
        )

    def _as_name(self, text: str, form: str) -> str:
        stem = form.partition(" ")[0].partition("'")[0]
        if (odd := self._lexicon.odd_spellings.get(stem)) is not None:
            return odd + text[len(stem) :]
        if self._traits[self._lexicon.word_id(stem)] & ACRONYM:
            return turkish.upper(text[: len(stem)]) + text[len(stem) :]
        return turkish.capitalize(text)

    def _ends_name(self, tokens: list[Token], index: int, choice: Candidate) -> bool:
        """Whether the word and a neighbour are often names, and often met together."""
        pairs = [(token.candidates[0].last, choice.first) for token in tokens[max(index - 1, 0) : index]]
        pairs += [(choice.last, token.candidates[0].first) for token in tokens[index + 1 : index + 2]]
        return any(
            min(self._chances[left], self._chances[right]) >= _ADD_CAPITAL_BESIDE_NAME
            and self._bigrams.gains(left, right)[1] > _NAME_PAIR_GAIN
            for left, right in pairs
        )

    def _in_title(self, tokens: list[Token], index: int) -> bool:
        """A common word keeps its capital beside a capitalized word that often has one: `Yeni Genel Katalog`."""
        neighbours = tokens[max(index - 1, 0) : index] + tokens[index + 1 : index + 2]
        return any(
            token.form and token.shape != LOWER and self._chances[token.candidates[0].first] >= 3 * _KEEP_CAPITAL
            for token in neighbours
        )
