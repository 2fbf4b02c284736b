"""Every form of the training corpus, with the candidates that were ranked for it at training time."""

from collections.abc import Callable
from functools import lru_cache
from zlib import crc32

from .bundle import Bundle
from .candidate import KEEP, Candidate
from .morphology import Morphology

STANDARD, FOREIGN, SHARED, ACRONYM, ABBREVIATION = (1 << bit for bit in range(5))
# What the context model sees for a sentence break, a pause and a number.
MARKERS = ("<s>", "<,>", "<n>")
BREAK_WORD = MARKERS[0]

# Logarithms are stored in a byte, in steps of this many nats.
SCORE_STEP = 1 / 32
_SUREST = -0.001
COUNT_STEP = 1 / 12
COUNT_FLOOR = -3.0
ID_BITS = 21
ID_MASK = (1 << ID_BITS) - 1
# A candidate is packed as its score, its kind and its id. Offsets into them count from the start of a block of forms.
SCORE_SHIFT = ID_BITS + 3
BLOCK_BITS = 4
_ENDINGS_CACHED = 20_000


def stand_ins(word: str) -> tuple[str, str, str]:
    """A rare word is stood in for by its ending, which tells most of its grammar. Longest first."""
    mark = "~'" if "'" in word else "~"
    return mark + word[-3:], mark + word[-2:], mark


def shortened_keys(key: bytes) -> list[bytes]:
    """Two keys that are one edit apart share one of these, or one is among the other's."""
    return [key[:cut] + key[cut + 1 :] for cut in range(len(key))]


# The seed tells a shortened key from a whole one.
key_hash = crc32


class Lexicon:
    """A form's id indexes `traits`, `capital_chances` (in percent), `log_counts` and `groups`."""

    def __init__(self, bundle: Bundle) -> None:
        self._forms = bundle.trie("forms")
        self.find: Callable[[str], int | None] = self._forms.get
        self.spell: Callable[[int], str] = self._forms.restore_key
        # One row a form, so that one read from memory brings all of it.
        columns = bundle.columns("form_rows")
        self.traits, self.capital_chances, self.log_counts, self.groups, self._offsets, self._sizes = columns
        self._block_starts = bundle.array("candidate_blocks")
        self._candidates = bundle.array("candidates")
        self._find_ending = lru_cache(_ENDINGS_CACHED)(self.find)
        self._methods = bundle.array("candidate_methods")
        self._keys = bundle.array("keys")
        self.morphology = Morphology(**bundle.table("morphology"))
        self.odd_spellings: dict[str, str] = bundle.table("odd_spellings")

    def word_id(self, word: str) -> int:
        found = self.find(word)
        return self.stand_in(word) if found is None else found

    def stand_in(self, word: str) -> int:
        for ending in stand_ins(word):
            if (found := self._find_ending(ending)) is not None:
                break
        return found or 0

    def is_standard(self, word: str) -> bool:
        found = self.find(word)
        return found is not None and bool(self.traits[found] & STANDARD)

    def candidate(self, text: str, score: float, kind: int, methods: int) -> Candidate:
        if " " in text:
            first, last = self.word_id(text.partition(" ")[0]), self.word_id(text.rpartition(" ")[2])
        else:
            first = last = self.word_id(text)
        return Candidate(text, score, kind, methods, first, last)

    def candidates(self, form: str, form_id: int) -> list[Candidate]:
        """Best first. Keeping the form is listed unless it has next to no chance."""
        if not (size := self._sizes[form_id]):
            return [Candidate(form, 0.0, KEEP, 0, form_id, form_id)]
        start = self._block_starts[form_id >> BLOCK_BITS] + self._offsets[form_id]
        found = []
        for index in range(start, start + size):
            packed = self._candidates[index]
            target, kind = packed & ID_MASK, packed >> ID_BITS & 7
            score = _SUREST - SCORE_STEP * (packed >> SCORE_SHIFT)
            if not kind:
                found.append(Candidate(form, score, KEEP, 0, target, target))
            elif " " in (text := self.spell(target)):
                found.append(self.candidate(text, score, kind, self._methods[index]))
            else:
                found.append(Candidate(text, score, kind, self._methods[index], target, target))
        return found

    def words_by_key(self, keys: list[bytes], shortened: bool) -> list[int]:
        """The commonest standard word that has each loose key, whole or less one letter."""
        slots, size = self._keys, len(self._keys)
        found = []
        for key in keys:
            code = key_hash(key, shortened)
            packed = slots[code % size]
            if packed and packed >> ID_BITS == code >> ID_BITS:
                found.append(packed & ID_MASK)
        return found
