"""Every form of the training corpus, with the candidates that were ranked for it at training time."""

from collections.abc import Callable
from zlib import crc32

from normalizer.bundle import Bundle
from normalizer.candidate import KEEP, Candidate
from normalizer.morphology import Morphology

STANDARD, FOREIGN, SHARED, ACRONYM, ABBREVIATION = (1 << bit for bit in range(5))
BREAK_WORD, PAUSE_WORD, NUMBER_WORD = MARKERS = ("<s>", "<,>", "<n>")

# Logarithms are stored in a byte, in steps of this many nats.
SCORE_STEP = 1 / 32
COUNT_STEP = 1 / 12
COUNT_FLOOR = -3.0
ID_BITS = 21
ID_MASK = (1 << ID_BITS) - 1


def stand_ins(word: str) -> tuple[str, str, str]:
    """A rare word is stood in for by its ending, which tells most of its grammar. Longest first."""
    mark = "~'" if "'" in word else "~"
    return mark + word[-3:], mark + word[-2:], mark


def shortened_keys(key: bytes) -> list[bytes]:
    """Two keys that are one edit apart share one of these, or one is among the other's."""
    return [key[:cut] + key[cut + 1 :] for cut in range(len(key))]


def key_hash(key: bytes, shortened: bool) -> int:
    return crc32(key, shortened)


class Lexicon:
    """A form's id indexes `traits`, `capital_chances` (in percent), `log_counts` and the context model's arrays."""

    def __init__(self, bundle: Bundle) -> None:
        self._forms = bundle.trie("forms")
        self.find: Callable[[str], int | None] = self._forms.get
        self.spell: Callable[[int], str] = self._forms.restore_key
        self.traits = bundle.array("traits")
        self.capital_chances = bundle.array("capital_chances")
        self.log_counts = bundle.array("log_counts")
        self._first_candidate = bundle.array("first_candidate")
        self._targets = bundle.array("candidate_targets")
        self._scores = bundle.array("candidate_scores")
        self._methods = bundle.array("candidate_methods")
        self._keys = bundle.array("keys")
        self.morphology = Morphology(**bundle.table("morphology"))
        self.odd_spellings: dict[str, str] = bundle.table("odd_spellings")

    def word_id(self, word: str) -> int:
        found = self.find(word)
        if found is not None:
            return found
        return next(found for ending in stand_ins(word) if (found := self.find(ending)) is not None)

    def is_standard(self, word: str) -> bool:
        found = self.find(word)
        return found is not None and bool(self.traits[found] & STANDARD)

    def candidate(self, text: str, score: float, kind: int, methods: int) -> Candidate:
        first = self.word_id(text.partition(" ")[0])
        last = self.word_id(text.rpartition(" ")[2]) if " " in text else first
        return Candidate(text, score, kind, methods, first, last)

    def candidates(self, form: str, form_id: int) -> list[Candidate]:
        """Best first. Keeping the form is listed unless it has next to no chance."""
        start, end = self._first_candidate[form_id], self._first_candidate[form_id + 1]
        if start == end:
            return [Candidate(form, 0.0, KEEP, 0, form_id, form_id)]
        found = []
        for index in range(start, end):
            packed = self._targets[index]
            target, kind, score = packed & ID_MASK, packed >> ID_BITS, -SCORE_STEP * self._scores[index]
            text = self.spell(target) if kind else form
            if " " in text:
                found.append(self.candidate(text, score, kind, self._methods[index]))
            else:
                found.append(Candidate(text, score, kind, self._methods[index], target, target))
        return found

    def words_by_key(self, keys: list[bytes], shortened: bool) -> list[int]:
        """The commonest standard word that has each loose key, whole or less one letter."""
        slots, last_slot = self._keys, len(self._keys) - 1
        found = []
        for key in keys:
            code = key_hash(key, shortened)
            packed = slots[code & last_slot]
            if packed and packed >> ID_BITS == code >> ID_BITS:
                found.append(packed & ID_MASK)
        return found
