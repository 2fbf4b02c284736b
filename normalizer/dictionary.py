"""A user's own replacements and protected words, which win over the model."""

import hashlib
from collections.abc import Iterable
from pathlib import Path

from normalizer import tokenizer, turkish
from normalizer.candidate import KEEP, RESPELL
from normalizer.lexicon import STANDARD, Lexicon
from normalizer.orthography import compose, dotted_form, to_form
from normalizer.tokens import AFTER_A_WORD, ANYWHERE, LISTED, TURKISH_WORD, Token, starts_of

MAX_BYTES = 50_000_000
MAX_PHRASE_TOKENS = 12
_HEADER = ["form", "replacement"]

Key = tuple[str, ...]
# A replacement, or None for a form that is protected.
Entries = dict[Key, str | None]


class DictionaryError(ValueError):
    """The dictionary file cannot be used. The message names the line."""


def read_dictionary(path: Path) -> tuple[Entries, str]:
    """The file's entries and a short id of its content."""
    try:
        if path.stat().st_size > MAX_BYTES:
            raise DictionaryError(f"{path} is larger than the limit of {MAX_BYTES:,} bytes")
        content = path.read_bytes()
        lines = content.decode("utf-8-sig").splitlines()
    except OSError as error:
        raise DictionaryError(f"{path} cannot be read: {error.strerror}") from error
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise DictionaryError(f"{path}, line {line}: not UTF-8; save the file as UTF-8") from error
    entries: Entries = {}
    first_seen: dict[Key, int] = {}
    for number, text in enumerate(lines, 1):
        cells = [compose(cell.strip()) for cell in text.strip().split("\t")]
        if not cells[0] or cells[0] == "#" or cells[0].startswith("# "):
            continue
        if len(cells) != len(_HEADER) or not all(cell.isprintable() for cell in cells):
            raise DictionaryError(f"{path}, line {number}: expected a form, one tab and a replacement")
        if not entries and [cell.lower() for cell in cells] == _HEADER:
            continue
        form, replacement = cells
        pieces = [token for _, token, _ in tokenizer.tokenize(form)]
        if len(pieces) > MAX_PHRASE_TOKENS:
            raise DictionaryError(f"{path}, line {number}: a form can have at most {MAX_PHRASE_TOKENS} words")
        key, value = tuple(map(to_form, pieces)), None if replacement == form else replacement
        if key in first_seen and entries[key] != value:
            raise DictionaryError(f"{path}, line {number}: line {first_seen[key]} gives this form another replacement")
        first_seen.setdefault(key, number)
        entries[key] = value
        entries.setdefault(tuple(dotted_form(piece) for piece in pieces), value)
    return entries, hashlib.sha256(content).hexdigest()[:12]


class Dictionary:
    def __init__(self, entries: Entries, lexicon: Lexicon) -> None:
        self._entries, self._lexicon = entries, lexicon
        self._longest: dict[str, int] = {}
        for key in entries:
            self._longest[key[0]] = max(len(key), self._longest.get(key[0], 0))
        self._suffixes = {turkish.fold(suffix): suffix for suffix in lexicon.morphology.name_suffixes}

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
            if found is None:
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
        known = lexicon.find(form)
        is_standard = known is not None and lexicon.traits[known] & STANDARD
        return bool(is_standard) and lexicon.morphology.stem_length(form) > 0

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
                            return last, f"{replacement}'{self._refit(suffix, form, to_form(replacement))}"
        return None

    def _refit(self, suffix: str, old_stem: str, new_stem: str) -> str:
        """The writer knows how a name is read out, so its suffix is reshaped only for a different name."""
        suffix = suffix if not suffix.isascii() else self._suffixes.get(suffix, suffix)
        fitted = turkish.attach(new_stem, suffix)
        same_name = turkish.fold(old_stem) == turkish.fold(new_stem)
        return suffix if same_name and turkish.fold(fitted) != turkish.fold(suffix) else fitted
