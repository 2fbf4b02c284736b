"""Readings that a word cannot rule out by itself, however unlikely they are. Only its sentence can."""

import math
import re
from collections.abc import Iterator

from ..bundle.lexicon import Lexicon, Trait
from ..candidate import Candidate, Source
from ..text import turkish

_CLITIC = re.compile("(?P<head>..+?)'?(?P<clitic>[dt][ae]|k[iı])")
# A word with this chance of a capital, in percent, may be a name that lost its apostrophe.
NAME_CHANCE = 40
UNLIKELY = math.log(0.01)
_LISTED_NAME, _SPACING = int(Trait.LISTED_NAME), int(Source.SPACING)


def is_name(word: str, lexicon: Lexicon) -> bool:
    if lexicon.find(word) is None:
        return False
    about = lexicon.describe(word)
    return about.capital >= NAME_CHANCE or bool(about.traits & _LISTED_NAME)


def with_name_suffix(name: str, suffix: str, lexicon: Lexicon) -> str | None:
    """The name, an apostrophe and the suffix, which gets the Turkish letters that the name's sound asks for."""
    spoken = lexicon.spellings.spoken.get(name, name)
    fitted = turkish.attach(spoken, suffix)
    if turkish.fold(fitted) == turkish.fold(suffix) or lexicon.standard_count(f"{name}'{fitted}"):
        suffix = fitted
    return f"{name}'{suffix}" if suffix in lexicon.morphology.name_suffixes else None


def suffixed_names(form: str, lexicon: Lexicon) -> Iterator[str]:
    for stem, suffix in () if "'" in form else lexicon.morphology.name_splits(form):
        if lexicon.find(stem) is not None:
            reading = lexicon.best(stem).text
            for name in dict.fromkeys([stem, reading] if turkish.fold(reading) == turkish.fold(stem) else [stem]):
                if is_name(name, lexicon) and (text := with_name_suffix(name, suffix, lexicon)):
                    yield text


def with_clitic_both_ways(candidates: list[Candidate], lexicon: Lexicon) -> list[Candidate]:
    """The candidates, and after them the likeliest one with its `de` or `ki` apart, or with it joined."""
    best = candidates[0].text
    joined = best.replace(" ", "")
    added = []
    if (match := _CLITIC.fullmatch(joined)) and best.count(" ") <= 1:
        head = match["head"]
        if " " in best:
            if best.startswith(head) and lexicon.is_word(joined):
                added.append(Candidate(joined, UNLIKELY, candidates[0].sources))
        elif lexicon.is_word(head):
            clitic = "ki" if match["clitic"][0] == "k" else "d" + match["clitic"][1]
            added.append(Candidate(f"{head} {clitic}", UNLIKELY, _SPACING))
    if not added:
        return candidates
    texts = {candidate.text for candidate in candidates}
    return candidates + [candidate for candidate in added if candidate.text not in texts]
