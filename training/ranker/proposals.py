"""Every method proposes candidates for a form. All of this runs at training time, so it may be slow."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass

from ...normalizer.candidate import Source
from ...normalizer.text import turkish
from ..channel.automata import Automaton, word_cost
from ..channel.decoder import PhraseTable, decode
from ..data.standard import Words
from ..data.vocabulary import Vocabulary

CLITIC = re.compile(
    r"(?P<head>..+?)(?P<clitic>[dt][ae]|k[ıi]|m[ıiuü](?:s[ıiuü]?n(?:[ıiuü]?z)?|y[ıiuü]?[mz]|d[ıiuü]r|yd[ıiuü][mnk]?|ym[ıiuü][sş])?)"
)
_PER_METHOD = 4
# A word with this chance of a capital may be a name that lost its apostrophe.
_NAME_CHANCE = 0.4


def index_words(standard: Mapping[str, float], key: Callable[[str], str]) -> dict[str, list[str]]:
    index = defaultdict(list)
    for word in sorted(standard, key=standard.__getitem__, reverse=True):
        index[key(word)].append(word)
    return dict(index)


def skeleton(word: str) -> str:
    return turkish.consonants(turkish.loose_key(word))


@dataclass
class Proposers:
    vocabulary: Vocabulary
    words: Words
    trie: Automaton
    letters: Automaton
    accents: Mapping[str, list[str]]
    neighbours: Mapping[str, list[str]]

    def __post_init__(self) -> None:
        self.by_key = index_words(self.words.standard, turkish.loose_key)
        self._by_skeleton = index_words(self.words.standard, skeleton)
        self._name_suffixes = index_words(self.words.morphology.name_suffixes, turkish.fold)

    def propose(self, form: str, noise: PhraseTable, translation: PhraseTable | None) -> Iterator[tuple[str, int]]:
        """Candidates, each with its method. Some come more than once."""
        short, key = turkish.shorten_runs(form), turkish.loose_key(form)
        for word in self.by_key.get(key, [])[: _PER_METHOD + 1]:
            if ("'" in word) != ("'" in form):
                yield word, Source.NAMES
            else:
                yield word, Source.DIACRITICS if turkish.fold(word) == turkish.fold(form) else Source.REPLACEMENT
        if form not in self.words.standard:
            yield turkish.unstretch(form), Source.REPLACEMENT
            yield from ((word, Source.VOWELS) for word in self._with_vowels(key))
        yield from ((word, Source.ACCENT) for word in self.accents.get(key, [])[:_PER_METHOD])
        yield from ((word, Source.EMBEDDING) for word in self.neighbours.get(form, []))
        yield from ((name, Source.NAMES) for name in self._names(short))
        yield from ((words, Source.SPACING) for words in self._with_clitic_apart(short, noise))
        yield from ((text, Source.SPELLING) for text, _ in decode(noise, self.trie, short, _PER_METHOD + 2))
        if translation:
            yield from ((text, Source.SMT) for text, _ in decode(translation, self.letters, short, _PER_METHOD - 1))

    def language_cost(self, text: str) -> float:
        """Of the words as standard words or, at a price, as new ones."""
        return sum(min(word_cost(self.trie, word), word_cost(self.letters, word) + 3) for word in text.split(" "))

    def _with_vowels(self, key: str) -> list[str]:
        found = []
        for word in self._by_skeleton.get(turkish.consonants(key), [])[:30]:
            letters = iter(turkish.fold(word))
            if len(word) > len(key) and all(letter in letters for letter in key):
                found.append(word)
        return found[:_PER_METHOD]

    def _names(self, form: str) -> Iterator[str]:
        if "'" in form:
            yield form.replace("'", "")
        plain = form.replace("'", "")
        for cut in range(max(2, len(plain) - 10), len(plain)) if "'" not in form else [form.index("'")]:
            if not (suffixes := self._name_suffixes.get(turkish.fold(plain[cut:]))):
                continue
            for name in {plain[:cut], *self.by_key.get(turkish.loose_key(plain[:cut]), [])[:2]}:
                known = self.vocabulary.ids.get(name)
                if "'" not in name and known is not None and self.words.capital_chances[known] > _NAME_CHANCE:
                    fitted = turkish.harmonize(name, suffixes[0])
                    yield f"{name}'{fitted if fitted in suffixes else plain[cut:]}"

    def _with_clitic_apart(self, form: str, noise: PhraseTable) -> Iterator[str]:
        if match := CLITIC.fullmatch(form) or CLITIC.fullmatch(form[:-1] if form[-1:] == form[-2:-1] else ""):
            head, clitic = (
                match["head"],
                match["clitic"].replace("t", "d").replace("s", "ş" if match["clitic"][-1] == "s" else "s"),
            )
            for word in {head, *(text for text, _ in decode(noise, self.trie, head, 2))}:
                yield f"{word} {'ki' if clitic[0] == 'k' else turkish.harmonize(word, clitic)}"
