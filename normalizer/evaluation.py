"""Scores a normalizer against a gold file by MultiLexNorm's error reduction rate (ERR)."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from .gold import Unit, raw_text, read_gold
from .text import turkish

if TYPE_CHECKING:
    from .api import Normalizer

# The gold sets disagree on circumflexes and on the shape of an apostrophe.
_IGNORED_MARKS = str.maketrans("âîûÂÎÛ’‘", "aiuAİU''")
_UNSCORED = re.compile(r"[@#:;=]|https?:|www\.|[\W\d_]+$")
_SPOKEN_ENDING = re.compile(r"yor|[ae]c[ae][kğ]|y[ae]y[ıi]m$")


def evaluate(normalizer: "Normalizer", gold: Path) -> dict[str, Any]:
    posts = read_gold(gold)
    return score(posts, [result.text for result in normalizer.normalize_batch([raw_text(post) for post in posts])])


def score(posts: Sequence[list[Unit]], outputs: Sequence[str]) -> dict[str, Any]:
    """Caseless and cased figures, and how many words of each class of noise were fixed."""
    caseless, cased = judge(posts, outputs, _caseless), judge(posts, outputs, _cased)
    classes: dict[str, Counter[str]] = {}
    for (unit, noisy, right), (_, noisy_cased, right_cased) in zip(caseless, cased, strict=True):
        if noisy_cased:
            counts = classes.setdefault(error_class(unit) if noisy else "case", Counter())
            counts.update(words=len(unit.raw), fixed=len(unit.raw) * (right if noisy else right_cased))
    return {
        "caseless": _figures(caseless),
        "cased": _figures(cased),
        "classes": {name: dict(counts) for name, counts in sorted(classes.items(), key=lambda row: -row[1]["words"])},
    }


def judge(
    posts: Sequence[list[Unit]], outputs: Sequence[str], compare_as: Callable[[str], str]
) -> list[tuple[Unit, bool, bool]]:
    """Each scored unit, whether it needed a change, and whether the output has it right."""
    verdicts = []
    for post, output in zip(posts, outputs, strict=True):
        wanted = [[compare_as(word) for word in unit.gold] for unit in post]
        right = _found_units(wanted, [compare_as(word) for word in output.split()])
        verdicts += [
            (unit, [compare_as(token) for token in unit.raw] != wanted[index], index in right)
            for index, unit in enumerate(post)
            if not all(_UNSCORED.match(token) for token in unit.raw)
        ]
    return verdicts


def error_class(unit: Unit) -> str:
    """The classes of Eryiğit and Torunoğlu-Selamet's cascade, with splits and merges beside them."""
    raw, gold = _caseless(" ".join(unit.raw)), _caseless(" ".join(unit.gold))
    raw_key, gold_key = turkish.loose_key(raw), turkish.loose_key(gold)
    tests = {
        "proper nouns": raw.count("'") != gold.count("'"),
        "merges": len(unit.raw) > 1,
        "splits": len(unit.gold) > 1 and raw_key == gold_key,
        "diacritics": turkish.fold(raw) == turkish.fold(gold),
        "replacement rules": raw_key == gold_key or len(raw) * 2 <= len(gold) or not raw_key.isascii(),
        "vowels": len(raw) < len(gold) and turkish.consonants(raw_key) == turkish.consonants(gold_key),
        "accent": len(raw_key) < len(gold_key) and (len(unit.gold) > 1 or bool(_SPOKEN_ENDING.search(gold))),
    }
    return next((name for name, holds in tests.items() if holds), "spelling")


def _cased(word: str) -> str:
    return unicodedata.normalize("NFC", word).translate(_IGNORED_MARKS)


def _caseless(word: str) -> str:
    return turkish.lower(_cased(word)).replace("i\u0307", "i")


def _found_units(wanted: list[list[str]], words: list[str]) -> set[int]:
    """Every word belongs to one unit, so a stray word costs its unit. On a tie, the earlier unit is the one found."""
    # For each count of words used up, the units found on the best way there.
    ways: dict[int, tuple[int, ...]] = {0: ()}
    for index, gold in enumerate(wanted):
        before, ways = ways, {}
        best_so_far: tuple[int, ...] = ()
        for end in range(len(words) + 1):
            ways[end] = best_so_far = max(best_so_far, before.get(end, ()), key=len)
            start = end - len(gold)
            if start in before and words[start:end] == gold:
                ways[end] = max(best_so_far, (*before[start], index), key=len)
    return set(ways[len(words)])


def _figures(verdicts: list[tuple[Unit, bool, bool]]) -> dict[str, float]:
    words: Counter[tuple[bool, bool]] = Counter()
    for unit, noisy, right in verdicts:
        words[noisy, right] += len(unit.raw)
    fixed, damaged = words[True, True], words[False, False]
    total, noisy_words = words.total(), fixed + words[True, False]
    figures = {"err": (fixed - damaged) / noisy_words, "noisy_fixed": fixed / noisy_words} if noisy_words else {}
    figures["accuracy"] = (fixed + words[False, True]) / max(total, 1)
    figures["right_damaged"] = damaged / max(total - noisy_words, 1)
    percentages = {name: round(100 * share, 2) for name, share in figures.items()}
    return percentages | {"words": total, "noisy_words": noisy_words}
