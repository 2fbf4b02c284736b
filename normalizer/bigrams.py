"""The word bigram model."""

from math import exp, log, log1p

from .bundle import Bundle
from .lexicon import COUNT_FLOOR, COUNT_STEP, Lexicon

GROUPS = 256
# A slot of the hash table holds a mark of its pair's left word, then the pair's count in coarser steps than a word's.
PAIR_SPREAD, PAIR_MARK, PAIR_COUNT_BITS, PAIR_COUNT_STRIDE = 1_664_525, 1023, 6, 4
_PAIR_COUNT_MASK = (1 << PAIR_COUNT_BITS) - 1
# A pair seen this often, or expected this often, is as much evidence as none.
_PRIOR_COUNT = 0.6


class Bigrams:
    """Word pairs, backed off to pairs of word groups, which cover rare words through their endings."""

    def __init__(self, bundle: Bundle, lexicon: Lexicon) -> None:
        self._log_counts, self._groups = lexicon.log_counts, lexicon.groups
        self._group_gains = bundle.array("group_gains")
        self._pairs = bundle.array("pairs")
        self._slot_count = len(self._pairs)
        self._expected_offset = 2 * COUNT_FLOOR - bundle.table("bigrams")["log_total"] - log(_PRIOR_COUNT)
        seen = [exp(COUNT_FLOOR + COUNT_STEP * step) * (step > 0) for step in range(0, 256, PAIR_COUNT_STRIDE)]
        self._seen_gains = [log1p(count / _PRIOR_COUNT) for count in seen]

    def gain(self, left: int, right: int, group_weight: float, word_weight: float) -> float:
        """Weighs how much likelier than chance the groups are to meet, and the words likelier than that, in nats."""
        groups, counts = self._groups, self._log_counts
        by_groups: float = self._group_gains[groups[left] * GROUPS + groups[right]]
        by_words = -log1p(exp(COUNT_STEP * (counts[left] + counts[right]) + by_groups + self._expected_offset))
        packed = self._pairs[(left * PAIR_SPREAD + right) % self._slot_count]
        if packed >> PAIR_COUNT_BITS == left & PAIR_MARK:
            by_words += self._seen_gains[packed & _PAIR_COUNT_MASK]
        return group_weight * by_groups + word_weight * by_words
