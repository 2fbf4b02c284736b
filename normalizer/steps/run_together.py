"""Parts words that were typed with no space between them."""

import math

from ..bundle.lexicon import COUNT_FLOOR, COUNT_STEP, Lexicon

# In nats: the cost of a word that was met once. Commoner words cost less.
_WORD_COST = 18.5
# Short words turn up by chance inside anything, so they must be among the commonest: counts by length.
_LEAST_COUNTS = {1: math.inf, 2: 4000, 3: 200, 4: 10}
_LEAST_STEPS = {length: (math.log(count) - COUNT_FLOOR) / COUNT_STEP for length, count in _LEAST_COUNTS.items()}


def part(form: str, lexicon: Lexicon) -> tuple[str, float] | None:
    """The likeliest standard words that spell `form` but for Turkish letters, and their cost in nats."""
    counts = lexicon.forms["reading_count"]
    best: dict[int, tuple[float, list[str]]] = {0: (0.0, [])}
    for start in range(len(form)):
        if start in best:
            before, words = best[start]
            for word, known in lexicon.trie.iter_prefixes_with_ids(form[start:]):
                if (count := counts.item(known)) > _LEAST_STEPS.get(len(word), 0):
                    cost, end = before + _WORD_COST - COUNT_FLOOR - COUNT_STEP * count, start + len(word)
                    if end not in best or cost < best[end][0]:
                        best[end] = cost, [*words, word]
    if len(form) not in best:
        return None
    cost, words = best[len(form)]
    return " ".join([lexicon.best(word).text for word in words]), cost
