"""Finds the forms that are far commoner in the posts than in the model's corpus."""

import math
import re
from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from ...normalizer.bundle.lexicon import COUNT_FLOOR, COUNT_STEP, Lexicon, Trait, count_steps
from ...normalizer.text import turkish
from ...normalizer.text.capital_i import dotted_form
from ...normalizer.text.orthography import is_turkish_form
from .posts import Posts

MAX_FORMS = 2000
FEWEST_WRITERS = 3
# The share of its uses that must look like a name's, for a form that is also a word.
NAME_SHARE_OF_A_WORD = 0.25

# A form that the model has met this often needs more uses, since some of its million forms are frequent by chance.
_FAMILIAR = 6
_FEWEST_FAMILIAR_USES = 10
# A new form has this many times the uses that the model expects. Posts of any kind favour some well-known words
# that much, so it also has this share of the uses that the model has met, or less if it has become a name.
_TIMES_EXPECTED, _SHARE_OF_MET, _SHARE_OF_MET_FOR_A_NAME = 10, 0.25, 0.05
# In percent.
_SELDOM_CAPITAL = 20
_SHORTEST_FORM, _SHORTEST_STEM, _LONGEST_SUFFIX = 2, 3, 4
# With the last letter of the stem, which decides the buffer letter.
_CASE_SUFFIX = re.compile("[^aeiou](?:[aeiu]|[iu]n|l[ae])|[aeiou](?:y[aeiu]|n[iu]n|yl[ae])|.[dt][ae](?:n|ki)?")


@dataclass(frozen=True)
class NewForm:
    """`count` includes copies of a post, and the other counts do not. All include the form's suffixed uses."""

    text: str
    count: int
    uses: int
    uses_as_name: int
    is_word: bool
    is_familiar: bool
    is_foreign: bool


def new_forms(posts: Posts, lexicon: Lexicon, min_count: int) -> list[NewForm]:
    """Commonest first, and at most `MAX_FORMS`."""
    uses, as_name = posts.original.uses, posts.original.uses_as_name
    steps, forms_at_step = np.unique(lexicon.forms["count"], return_counts=True)
    scale = uses.total() / float(np.exp(COUNT_FLOOR + COUNT_STEP * steps) @ forms_at_step)
    families, found = _suffixed_spellings(posts, lexicon), []
    for word, typed in posts.original.spellings.items():
        family = word, *families.get(word, ())
        count, own = (sum(counts[each] for each in family) for counts in (posts.everywhere.uses, uses))
        if count < min_count or own < min(min_count, FEWEST_WRITERS) or len(word) < _SHORTEST_FORM:
            continue
        # `Iyi` is as likely `iyi` as `ıyi`.
        known = max(lexicon.describe(word), lexicon.describe(dotted_form(typed)), key=lambda each: each.count_steps)
        met = math.exp(COUNT_FLOOR + COUNT_STEP * known.count_steps)
        is_familiar = met >= _FAMILIAR
        if is_familiar and uses[word] < _FEWEST_FAMILIAR_USES:
            continue
        marked = as_name[word] + own - uses[word]
        became_a_name = known.capital < _SELDOM_CAPITAL and marked >= NAME_SHARE_OF_A_WORD * own
        fewest_uses = met * max(_TIMES_EXPECTED * scale, _SHARE_OF_MET_FOR_A_NAME if became_a_name else _SHARE_OF_MET)
        if is_turkish_form(word) and uses[word] >= fewest_uses:
            is_kept = lexicon.best(word).text == word
            is_word = bool(known.traits & Trait.STANDARD or (known.traits & Trait.VALID and is_kept))
            is_foreign = bool(known.traits & (Trait.FOREIGN | Trait.SHARED | Trait.NEIGHBOURING))
            found.append(NewForm(word, count, own, marked, is_word, is_familiar, is_foreign))
    return sorted(found, key=lambda form: (-form.count, form.text))[:MAX_FORMS]


def _suffixed_spellings(posts: Posts, lexicon: Lexicon) -> dict[str, list[str]]:
    """For each stem in the posts, the new forms that add a case suffix to it, as `sendeodan` does to `sendeo`."""
    uses, families = posts.original.uses, defaultdict[str, list[str]](list)
    for word in uses:
        plain = turkish.fold(word)
        cuts = range(max(_SHORTEST_STEM, len(word) - _LONGEST_SUFFIX), len(word))
        stems = [word[:cut] for cut in cuts if word[:cut] in uses and _CASE_SUFFIX.fullmatch(plain, cut - 1)]
        if stems and lexicon.describe(word).count_steps < count_steps(_FAMILIAR):
            for stem in stems:
                # A word's own inflections do not make it a name, and a stem is not far rarer than one of its cases.
                is_inflection = lexicon.is_word(stem) and lexicon.is_word(word)
                if not is_inflection and uses[stem] * FEWEST_WRITERS >= uses[word]:
                    families[stem].append(word)
    return families
