"""From a token's text to a `Token`: a word's repairs and its form, and what the model sees of all else."""

import math
import re

from ..bundle.lexicon import LIKELY_NAME, Lexicon, Trait
from ..candidate import Candidate, Source
from ..text import capital_i, numbers, orthography, repair, tokenizer, turkish
from .tokens import Draft, Habit, Signal, Token

_PARTICLE = re.compile("m[ıiuü]|t[ae]")
_PLAIN = re.compile(f"(?![ivx]+$|(?:{_PARTICLE.pattern})$)[{turkish.LETTERS}]{{2,{orthography.MAX_FORM_LENGTH}}}")
_RARE_LETTER = re.compile("[ışğ]")
# Azeri and Kurdish have these. Turkish has `q`, `w` and `x` in slang and names, but seldom beside its own letters.
_NEIGHBOURING_LETTER = re.compile("[əêăţț]")
_NEIGHBOURING = re.compile(f"{_NEIGHBOURING_LETTER.pattern}|^(?=.*[ışğüöç])(?:.*x|q)")
_ROMAN = re.compile("x{0,2}(?:ix|iv|v?i{0,3})")
_DIGITS = re.compile(r"\d+")
# Symbols and emoji come after all punctuation.
_FIRST_PICTURE = "\u2190"
# How often the labelled posts agree with the rules for what follows a number.
_NUMBER_RULE_SCORE = math.log(0.95)
# An accented word is taken for a disguise only from this length on.
_SHORTEST_DISGUISE = 3
# A code is taken for a disguise if it would be a word this long, or one that was met this often.
_LONG_WORD, _COMMON = 7, 10

_WORD, _WORD_HABIT = int(Signal.WORD), int(Habit.WORD)
_LETTER_HABITS = int(Habit.WORD | Habit.TURKISH_LETTERS)
_RARE_LETTER_HABITS = _LETTER_HABITS | int(Habit.RARE_LETTERS)


def _habits(typed: str, form: str) -> int:
    if typed.isascii() or form.isascii():
        return _WORD_HABIT
    return _RARE_LETTER_HABITS if _RARE_LETTER.search(form) else _LETTER_HABITS


def read_word(text: str, mended: str, lexicon: Lexicon) -> Token:
    """`mended` is the text after `repair.mend`."""
    form = turkish.lower(mended)
    if mended == text and "I" not in text and _PLAIN.fullmatch(form):
        return Token(text, text, form, _WORD, _habits(text, form))
    typed = _as_meant(orthography.compose(mended), lexicon)
    form = capital_i.lookup_form(typed, lexicon.standard_count)
    suffix = typed[len(tokenizer.before_apostrophe(typed)) :]
    shown = {
        Signal.HAS_MARKS: orthography.has_marks(typed),
        Signal.DOUBTFUL_I: capital_i.is_in_doubt(typed),
        Signal.ALTERED: typed != text or "I" in typed or suffix != suffix.lower(),
        Signal.PARTICLE: _PARTICLE.fullmatch(form),
        Signal.LONE_LETTER: len(form) == 1,
        Signal.ROMAN_NUMERAL: len(text) > 1 and _ROMAN.fullmatch(text),
    }
    habits = _habits(typed, form)
    if not orthography.is_turkish_form(form) and not orthography.is_latin(typed):
        habits = _WORD_HABIT | Habit.FOREIGN_WORD.value
    habits |= Habit.NEIGHBOURING_WORD.value * (_NEIGHBOURING_LETTER.search(form) is not None)
    return Token(text, typed, form, _WORD + sum([signal.value for signal, holds in shown.items() if holds]), habits)


def is_neighbouring(form: str) -> bool:
    """Whether a form that the lexicon misses has the letters of a language next to Turkish."""
    return _NEIGHBOURING.search(form) is not None


def _as_meant(typed: str, lexicon: Lexicon) -> str:
    """The word in Turkish letters, if it is a Turkish word in others. A foreign word or name keeps its own."""
    form = orthography.to_form(typed)
    if orthography.is_turkish_form(form):
        return typed
    if orthography.is_turkish_form(turkish.shorten_runs(form)):
        return turkish.shorten_runs(typed)
    recoded = repair.in_turkish_code_page(typed)
    if recoded != typed and _is_turkish(orthography.to_form(recoded), lexicon):
        return recoded
    is_foreign = lexicon.describe(form).traits & (Trait.FOREIGN | Trait.SHARED | Trait.NEIGHBOURING)
    if is_foreign or _NEIGHBOURING_LETTER.search(form) or not (unmasked := orthography.unmask(typed)):
        return typed
    plain = orthography.to_form(unmasked)
    if not _is_turkish(plain, lexicon):
        return typed
    about = lexicon.describe(_reading(plain, lexicon))
    is_common_word = about.traits & Trait.VALID and about.capital <= LIKELY_NAME and len(plain) >= _SHORTEST_DISGUISE
    return unmasked if is_common_word or not orthography.is_latin(typed) else typed


def _reading(form: str, lexicon: Lexicon) -> str:
    """A repair may leave some Turkish letters out, as no one would type them, so the form with none is tried too."""
    plain = turkish.fold(form)
    is_missed = lexicon.find(form) is None and lexicon.find(plain) is not None and not lexicon.is_word(form)
    return lexicon.best(plain if is_missed else form).text


def _is_turkish(form: str, lexicon: Lexicon) -> bool:
    if not orthography.is_turkish_form(form) or lexicon.describe(form).traits & Trait.FOREIGN:
        return False
    return lexicon.is_word(_reading(form, lexicon).partition(" ")[0].partition("'")[0])


def disguised_word(code: str, lexicon: Lexicon) -> str | None:
    """The word that a code such as `s4l4k` stands for, if it does."""
    if not (letters := repair.without_digits(code)) or not _is_turkish(form := orthography.to_form(letters), lexicon):
        return None
    word = _reading(form, lexicon)
    is_long_word = len(word) >= _LONG_WORD and lexicon.morphology.stem_length(word) > 0
    is_likely = is_long_word or (
        lexicon.standard_count(word) > _COMMON and lexicon.describe(word).capital < LIKELY_NAME
    )
    return letters if is_likely and turkish.fold(word) == turkish.fold(form) else None


def read_other(kind: str, text: str, lexicon: Lexicon) -> Draft:
    """Any token but a word."""
    first, signals, habits, seen = text[0], Signal.PASSED_OVER, Habit(0), text[0]
    if kind in (tokenizer.NUMBER, tokenizer.SUFFIXED_NUMBER):
        if fixed := numbers.mend(
            text, lexicon.morphology.name_suffixes, lambda form: _word_after_number(form, lexicon)
        ):
            token = Token(text, text, "<0>", int(Signal.NUMBER | Signal.FIXED), method="number")
            return token, [Candidate(fixed, _NUMBER_RULE_SCORE, Source.NAMES)]
        signals, seen = Signal.NUMBER, _DIGITS.sub(lambda digits: "0" * min(len(digits[0]), len("2000")), text)
    elif kind == tokenizer.PAUSE:
        signals, habits = Signal.PAUSE, Habit.PUNCTUATION
    elif kind == tokenizer.STOP and ".." not in text and "…" not in text:
        signals, habits = Signal.ENDS_SENTENCE, Habit.PUNCTUATION
    elif kind == tokenizer.PROTECTED and (first in "#＃$" or (first.isalnum() and "://" not in text)):
        # A tag or a code is a word of its sentence.
        signals, habits, seen = (
            Signal(0),
            Habit(0) if first.isalnum() else Habit.CHATTY,
            "code" if first.isalnum() else first,
        )
    elif kind == tokenizer.PROTECTED or first >= _FIRST_PICTURE:
        habits, seen = Habit.CHATTY, "link" if first.isalnum() else "@" if first in "@＠" else "picture"
    elif first in ".…":
        signals, seen = signals | Signal.ELLIPSIS * (first == "…"), "." * min(len(text.replace("…", "...")), 2) + "?"
    return Token(text, "", f"<{seen.strip()}>", int(signals), int(habits)), []


def _word_after_number(form: str, lexicon: Lexicon) -> str | None:
    if lexicon.find(form) is None or lexicon.describe(form).traits & Trait.FOREIGN:
        return None
    word = lexicon.best(form).text
    return word if turkish.fold(word) == turkish.fold(form) and lexicon.morphology.stem_length(word) else None
