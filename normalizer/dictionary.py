"""A user's own replacements and protected words, which win over the model."""

from collections.abc import Iterable

from . import tokenizer, turkish
from .candidate import KEEP, RESPELL
from .dictionary_file import Entries
from .lexicon import STANDARD, Lexicon
from .orthography import dotted_form, to_form
from .tokens import AFTER_A_WORD, ANYWHERE, LISTED, TURKISH_WORD, Token, starts_of


class Dictionary:
    def __init__(self, entries: Entries, lexicon: Lexicon) -> None:
        self._entries, self._lexicon = entries, lexicon
        self._longest: dict[str, int] = {}
        for key in entries:
            self._longest[key[0]] = max(len(key), self._longest.get(key[0], 0))
        self._suffixes = set(map(turkish.fold, lexicon.morphology.name_suffixes))

    def mark(self, tokens: Iterable[Token]) -> None:
        """Flags the tokens that an entry can start with."""
        for token in tokens:
            if any(form in self._longest for form, _ in self._readings(token)):
                token.signals |= LISTED

    def apply(self, text: str, tokens: list[Token]) -> list[Token]:
        """The longest entry that starts at each flagged token becomes one token."""
        starts = starts_of(text, tokens)
        replaced, index = [], 0
        while index < len(tokens):
            found = self._match(tokens, index) if tokens[index].signals & LISTED else None
            if found is None or _runs_on(tokens, starts, found[0]):
                replaced.append(tokens[index])
                index += 1
                continue
            last, replacement = found
            span = text[starts[index] : starts[last] + len(tokens[last].text)]
            written = span if replacement is None else replacement
            context = self._lexicon.candidate(to_form(written), 0.0, KEEP if replacement is None else RESPELL, 0)
            context.text = written
            replaced.append(
                Token(span, [context], AFTER_A_WORD, method="dictionary", signals=TURKISH_WORD, may_change=ANYWHERE)
            )
            index = last + 1
        return replaced

    def _readings(self, token: Token) -> list[tuple[str, str]]:
        """The token as a whole form, then as each form plus a suffix, longest first."""
        typed = token.typed or token.text
        forms = list(dict.fromkeys([to_form(typed), dotted_form(typed)]))
        readings = [(form, "") for form in forms]
        for form in forms:
            if "'" in form:
                stem, _, suffix = form.rpartition("'")
                readings.append((stem, suffix))
            elif not self._is_common_word(form):
                cuts = range(len(form) - 1, max(1, len(form) - 12), -1)
                readings += [(form[:cut], form[cut:]) for cut in cuts if turkish.fold(form[cut:]) in self._suffixes]
        return readings

    def _is_common_word(self, form: str) -> bool:
        """Listing `ak` must not cut `akın` in two."""
        lexicon = self._lexicon
        if (known := lexicon.find(form)) is None:
            return False
        meant = lexicon.candidates(form, known)[0]
        return bool(lexicon.traits[meant.first] & STANDARD) and lexicon.morphology.stem_length(meant.text) > 0

    def _match(self, tokens: list[Token], first: int) -> tuple[int, str | None] | None:
        longest = max(self._longest.get(form, 0) for form, _ in self._readings(tokens[first]))
        for last in reversed(range(first, min(first + longest, len(tokens)))):
            texts = [token.typed or token.text for token in tokens[first:last]]
            for head in dict.fromkeys([tuple(map(to_form, texts)), tuple(map(dotted_form, texts))]):
                for form, suffix in self._readings(tokens[last]):
                    if (key := (*head, form)) in self._entries:
                        replacement = self._entries[key]
                        if not suffix or replacement is None:
                            return last, replacement
                        if replacement != turkish.lower(replacement):
                            return last, f"{replacement}'{_refit(suffix, form, replacement, tokens[last].text)}"
        return None


def _runs_on(tokens: list[Token], starts: list[int], last: int) -> bool:
    """Whether a word follows with no space, as in `dr.ali`, so that a replacement would fuse with it."""
    end = starts[last] + len(tokens[last].text)
    return last + 1 < len(tokens) and starts[last + 1] == end and bool(tokens[last + 1].form)


def _refit(suffix: str, old_stem: str, name: str, typed: str) -> str:
    """The writer knows how a name is read out, so its suffix is reshaped only for a different name."""
    stem = to_form(name)
    # An acronym is read letter by letter, and a consonant's name ends in `e`.
    fitted = turkish.attach(stem + "e" if name.isupper() and stem[-1] not in turkish.VOWELS else stem, suffix)
    if turkish.fold(old_stem) != turkish.fold(stem):
        return fitted
    lost_letters = turkish.fold(fitted) == turkish.fold(suffix) and tokenizer.before_apostrophe(typed) == typed
    return fitted if lost_letters else suffix
