"""Letter case: names, acronyms, shouting and sentence starts, from how often each word takes a capital."""

from rapidfuzz.distance import Levenshtein

from . import turkish
from .bigrams import Bigrams
from .candidate import Candidate
from .lexicon import ACRONYM, FOREIGN, SHARED, STANDARD, Lexicon
from .orthography import dotted_form, restore_marks
from .result import Case
from .tokenizer import before_apostrophe
from .tokens import (
    ANY_NOISE,
    ANYWHERE,
    AT_START,
    CHATTY,
    HAS_MARKS,
    INSIDE,
    LOWER,
    MIXED,
    NOWHERE,
    SHOUTED,
    START,
    TITLE,
    UPPER,
    WHEN_INSIDE,
    Places,
    Token,
    shape_of,
)

# In percent, the chance of a capital that it takes to...
_ADD_CAPITAL = 75
_ADD_CAPITAL_TO_COMMON_WORD = 85
_ADD_CAPITAL_TO_FOREIGN_WORD = 90
_ADD_CAPITAL_BESIDE_NAME = 30
_KEEP_CAPITAL = 5
_KEEP_CAPITAL_WHEN_SHOUTED = 50
_NAME_PAIR_GAIN = 1.5
_LONGEST_UNKNOWN_ACRONYM = 5
_WELL_KNOWN = 70
# A sentence goes on past a quoted question or cry: `Ne güzel! dedi`.
_QUOTING = ("dedi", "diye", "diyor", "demiş")

# How a post's writer uses capitals.
CARELESS, CAREFUL, SHOUTING = range(3)


def manner_of(tokens: list[Token], once: int, twice: int) -> int:
    is_careful = not once & (ANY_NOISE | CHATTY) and tokens and not tokens[0].text.islower()
    # Among many words of a careful writer, two in capitals are acronyms.
    if twice & SHOUTED and (not is_careful or 3 * sum([token.shape == UPPER for token in tokens]) > len(tokens)):
        return SHOUTING
    return CAREFUL if is_careful else CARELESS


def _cased_like(typed: str, text: str) -> str:
    if (shape := shape_of(typed)) != MIXED:
        return turkish.upper(text) if shape == UPPER else turkish.capitalize(text) if typed[0].isupper() else text
    letters = list(text)
    for block in Levenshtein.opcodes(turkish.lower(typed), text):
        for source, target in zip(
            range(block.src_start, block.src_end), range(block.dest_start, block.dest_end), strict=False
        ):
            if typed[source : source + 1].isupper():
                letters[target] = turkish.upper(text[target])
    return "".join(letters)


class Recaser:
    def __init__(self, lexicon: Lexicon, bigrams: Bigrams, case: Case) -> None:
        self._lexicon, self._bigrams, self._case = lexicon, bigrams, case
        self._chances, self._traits = lexicon.capital_chances, lexicon.traits
        self._stem_length = lexicon.morphology.stem_length

    def may_change(self, token: Token, kept: Candidate) -> Places:
        """Where a word that is spelled right could need other capitals. Elsewhere `write` need not be asked."""
        chance = self._chances[kept.first]
        if token.shape == LOWER:
            return AT_START if chance < _ADD_CAPITAL_BESIDE_NAME else ANYWHERE
        if token.shape != TITLE or self._case == "lower" or token.typed[0] == "I":
            return ANYWHERE
        if chance < _KEEP_CAPITAL:
            return WHEN_INSIDE
        return ANYWHERE if chance >= _ADD_CAPITAL and self._is_spelled_otherwise(token.typed, kept.text) else NOWHERE

    def write(self, tokens: list[Token], index: int, choice: Candidate, place: int, manner: int) -> str:
        token = tokens[index]
        if not token.form:
            return self._verbatim(token, choice, place)
        text = restore_marks(token.typed, choice.text) if token.signals & HAS_MARKS else choice.text
        if self._case == "lower":
            return self._dotted_if_foreign(token.typed, text) if "I" in token.typed and not choice.kind else text
        if self._case == "keep":
            return _cased_like(token.typed, text) if choice.kind else token.typed
        if token.shape == LOWER:
            if self._chances[choice.first] >= _ADD_CAPITAL_BESIDE_NAME and self._is_name(tokens, index, choice, manner):
                return self._as_name(text, choice.text)
            if place == START and not choice.kind and self._traits[choice.first] & FOREIGN:
                return text[0].upper() + text[1:]
            if index and text.startswith(_QUOTING) and tokens[index - 1].text in ("!", "?"):
                return text
        elif written := self._with_capitals(tokens, index, choice, text, place, manner):
            return written
        return turkish.capitalize(text) if place == START else text

    def _dotted_if_foreign(self, typed: str, text: str) -> str:
        """The `I` of `Intel` or `IBM` is the capital of `i`, where that of `Irak` or `ISI` is not."""
        stem = before_apostrophe(typed)
        if not stem.isascii() or self._stem_length(form := turkish.lower(stem)) or form in turkish.QUESTIONS:
            return text
        dotted = dotted_form(stem)
        return dotted + text[len(stem) :] if self._traits[self._lexicon.word_id(dotted)] & (FOREIGN | SHARED) else text

    def _verbatim(self, token: Token, choice: Candidate, place: int) -> str:
        """A dictionary's replacement, or a number with its suffix, keeps any capitals of its own."""
        if not choice.kind or not choice.text.islower() or self._case == "lower":
            return choice.text
        if self._case == "keep":
            return _cased_like(token.text, choice.text)
        return turkish.capitalize(choice.text) if place == START else choice.text

    def _is_name(self, tokens: list[Token], index: int, choice: Candidate, manner: int) -> bool:
        """Whether a word typed in lower case needs a capital. A careful writer is believed about common words."""
        chance, traits = self._chances[choice.first], self._traits[choice.first]
        if not choice.kind and traits & FOREIGN:
            return chance >= _ADD_CAPITAL_TO_FOREIGN_WORD and bool(traits & STANDARD) and manner != CAREFUL
        if not choice.kind and not traits & STANDARD:
            return False
        is_common = self._stem_length(choice.text) > 0
        if is_common and manner == CAREFUL:
            return False
        least = _ADD_CAPITAL_TO_COMMON_WORD if is_common else _ADD_CAPITAL
        return chance >= least or self._ends_name(tokens, index, choice)

    def _with_capitals(
        self, tokens: list[Token], index: int, choice: Candidate, text: str, place: int, manner: int
    ) -> str | None:
        """A word that was typed with capitals, unless it should lose them."""
        token, chance, traits = tokens[index], self._chances[choice.first], self._traits[choice.first]
        if not choice.kind and not self._is_ours(token, traits, manner == SHOUTING):
            return token.typed
        if token.shape == TITLE:
            if chance >= _ADD_CAPITAL and (choice.kind or self._is_spelled_otherwise(token.typed, choice.text)):
                return self._as_name(text, choice.text)
            if place < INSIDE or chance >= _KEEP_CAPITAL or self._in_title(tokens, index, manner):
                # An `I` before a Turkish stem may have lost its dot, where `Intel` never had one.
                return turkish.capitalize(text) if choice.kind or self._stem_length(choice.text) else token.typed
        elif not choice.kind and self._are_meant(tokens, index, choice, manner):
            return token.typed
        elif chance >= _KEEP_CAPITAL_WHEN_SHOUTED:
            return self._as_name(text, choice.text)
        return None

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
        return token.shape != LOWER and token.shape != TITLE and self._stem_length(token.form) > 3

    def _are_meant(self, tokens: list[Token], index: int, kept: Candidate, manner: int) -> bool:
        """Whether a word's several capitals are its spelling, and not shouting or a slip."""
        token = tokens[index]
        if manner == CAREFUL and (token.shape == MIXED or self._in_title(tokens, index, manner)):
            return True
        may_be = self._traits[kept.first] & ACRONYM or manner != SHOUTING
        return bool(may_be) and self._may_be_acronym(token, self._chances[kept.first])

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
        return self._lexicon.log_counts[word] > _WELL_KNOWN and (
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
            and self._bigrams.gain(left, right, 0, 1) > _NAME_PAIR_GAIN
            for left, right in pairs
        )

    def _in_title(self, tokens: list[Token], index: int, manner: int) -> bool:
        """A common word keeps its capital beside a capitalized word that often has one: `Yeni Genel Katalog`."""
        for place in (index - 1, index + 1):
            if 0 <= place < len(tokens) and tokens[place].form and tokens[place].shape != LOWER:
                is_chosen = manner == CAREFUL and place > 0 and tokens[place].shape == TITLE
                if is_chosen or self._chances[tokens[place].candidates[0].first] >= 3 * _KEEP_CAPITAL:
                    return True
        return False
