"""A user's own replacements and protected words, which win over the model."""

from collections.abc import Sequence
from typing import NamedTuple

from ..bundle.lexicon import Lexicon, Trait
from ..dictionary_file import Entries
from ..text import tokenizer, turkish
from ..text.capital_i import dotted_form
from ..text.orthography import to_form
from .tokens import Signal, Token

_LONGEST_SUFFIX = 11
_COMMON_WORD = Trait.STANDARD | Trait.VALID


class Match(NamedTuple):
    tokens: int
    # Marks run together, so an entry such as `c++` can end inside the last token of `c++!`.
    left_over: int
    # None for a form that is protected.
    replacement: str | None


class Dictionary:
    def __init__(self, entries: Entries, lexicon: Lexicon) -> None:
        self._entries, self._lexicon = entries, lexicon
        self._longest: dict[str, int] = {}
        for key in entries:
            self._longest[key[0]] = max(len(key), self._longest.get(key[0], 0))
        self.longest_entry = max(self._longest.values())
        self._suffixes = set(map(turkish.fold, lexicon.morphology.name_suffixes))

    def marked(self, token: Token) -> Token:
        """The token, flagged if an entry can start with it."""
        if any(form in self._longest for form, _ in self._readings(token, alone=True)):
            return token._replace(signals=token.signals | Signal.LISTED.value)
        return token

    def match(self, tokens: Sequence[Token]) -> Match | None:
        """The longest entry that these tokens start with."""
        longest = max(self._longest.get(form, 0) for form, _ in self._readings(tokens[0], alone=True))
        for last in reversed(range(min(longest, len(tokens)))):
            texts, final = [token.typed or token.text for token in tokens[:last]], tokens[last]
            for head in dict.fromkeys([tuple(map(to_form, texts)), tuple(map(dotted_form, texts))]):
                for form, suffix in self._readings(final, alone=not head):
                    if (key := (*head, form)) in self._entries:
                        replacement = self._entries[key]
                        if not suffix or replacement is None:
                            return Match(last + 1, 0, replacement)
                        if replacement != turkish.lower(replacement):
                            return Match(last + 1, 0, f"{replacement}'{self._refit(suffix, form, replacement, final)}")
                for cut in (
                    range(1, min(len(final.text), _LONGEST_SUFFIX)) if head and not final.text[0].isalnum() else ()
                ):
                    if (key := (*head, final.text[:cut])) in self._entries and not final.text[cut].isalnum():
                        return Match(last + 1, len(final.text) - cut, self._entries[key])
        return None

    def _readings(self, token: Token, *, alone: bool) -> list[tuple[str, str]]:
        """The token as a whole form, then as each form plus a suffix, longest first."""
        typed = token.typed or token.text
        forms = list(dict.fromkeys([to_form(typed), dotted_form(typed)]))
        readings = [(form, "") for form in forms]
        for form in forms:
            if "'" in form:
                stem, _, suffix = form.rpartition("'")
                readings.append((stem, suffix))
                continue
            cuts = range(len(form) - 1, max(1, len(form) - _LONGEST_SUFFIX - 1), -1)
            splits = [(form[:cut], form[cut:]) for cut in cuts if not alone or form[:cut] in self._longest]
            # Listing `ak` must not cut `akın` in two. After the first words of a phrase, there is no such doubt.
            if splits and not (alone and self._is_common_word(form)):
                readings += [(stem, suffix) for stem, suffix in splits if turkish.fold(suffix) in self._suffixes]
        return readings

    def _is_common_word(self, form: str) -> bool:
        lexicon = self._lexicon
        return form.isalpha() and lexicon.describe(lexicon.best(form).text).traits & _COMMON_WORD == _COMMON_WORD

    def _refit(self, suffix: str, old_stem: str, name: str, token: Token) -> str:
        """The writer knows how a name is read out, so its suffix is reshaped only for a different name."""
        stem = to_form(name).rpartition(" ")[2]
        # An acronym is read letter by letter, and a consonant's name ends in `e`.
        spoken = stem + "e" if name.isupper() and stem[-1] not in turkish.VOWELS else stem
        fitted = turkish.attach(self._lexicon.spellings.spoken.get(stem, spoken), suffix)
        if turkish.fold(old_stem) != turkish.fold(stem):
            return fitted
        lost_letters = turkish.fold(fitted) == turkish.fold(suffix)
        return fitted if lost_letters and tokenizer.before_apostrophe(token.text) == token.text else suffix
