"""Proposes dictionary lines from a user's own unlabelled posts, with the methods that mine training's pairs."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from ..normalizer.engine import Normalizer
from ..normalizer.lexicon import COUNT_FLOOR, COUNT_STEP, FOREIGN, SHARED, STANDARD, Lexicon
from ..normalizer.text import turkish
from ..normalizer.text.orthography import dotted_form, is_turkish_form, to_form
from ..normalizer.text.tokenizer import before_apostrophe
from ..normalizer.tokens import LISTED, TITLE, UPPER
from .channel.automata import character_model, word_trie
from .channel.channel import edit_costs
from .channel.decoder import phrase_table
from .channel.embeddings import similar_canonical_words, train_embeddings
from .channel.mining import match_form
from .data.corpus import TURKISH_KEYS, read_posts
from .data.vocabulary import Vocabulary, count_forms

# A form that the bundle has met this often is known to it, whatever it does with it.
_FAMILIAR = 6
_COMMON_WORD = 20
_NAME_SHARE = 0.6
_FEWEST_NAME_USES = 2
# The model's own reading must be this likely to second a match.
_SECONDED = -3.0
_COUNTS = np.exp(COUNT_FLOOR + COUNT_STEP * np.arange(256))


@dataclass(frozen=True)
class Suggestion:
    """A form that is its own replacement is protected."""

    form: str
    replacement: str
    count: int
    example: str


def learn(posts: Iterable[str], normalizer: Normalizer, min_count: int = 5) -> list[Suggestion]:
    """Commonest first. Forms that the normalizer's dictionary covers are left out."""
    corpus, examples = read_posts(posts)
    vocabulary = count_forms(corpus)
    uses: Counter[str] = Counter()
    for form, count in zip(vocabulary.forms, vocabulary.counts.sum(axis=1).tolist(), strict=True):
        uses[form.partition("'")[0]] += count
    frequent = [form for form, count in uses.most_common() if count >= min_count and len(form) > 1]
    readings = _new_forms(frequent, normalizer)
    if not readings:
        return []
    names = _names(readings, vocabulary)
    matches = _matches({form: readings[form] for form in readings if form not in names}, vocabulary, normalizer.lexicon)
    spellings: defaultdict[str, Counter[str]] = defaultdict(Counter)
    first_posts: dict[str, str] = {}
    for surface, count in zip(corpus.surfaces, np.bincount(corpus.streams[TURKISH_KEYS]).tolist(), strict=True):
        stem = before_apostrophe(surface)
        for form in readings.keys() & {to_form(stem), dotted_form(stem)}:
            spellings[form][stem] += count
            first_posts.setdefault(form, examples[surface])
    lines = {form: (form, match) for form, match in matches.items()}
    for form in names:
        spelling = max(spellings[form].items(), key=lambda seen: (not seen[0].islower(), seen[1]))[0]
        lines[form] = (spelling, spelling)
    return [Suggestion(*lines[form], uses[form], first_posts[form]) for form in readings if form in lines]


def _new_forms(forms: list[str], normalizer: Normalizer) -> dict[str, list[str]]:
    """Those that the bundle does not know, each with the other readings that the model thinks possible."""
    lexicon = normalizer.lexicon
    unknown = [form for form in forms if is_turkish_form(form) and not _is_known(form, lexicon)]
    return {
        form: [option.text for option in tokens[0].candidates if option.kind and option.score > _SECONDED]
        for form, tokens in zip(unknown, normalizer.reader.read(unknown), strict=True)
        if len(tokens) == 1 and tokens[0].form and not tokens[0].signals & LISTED
    }


def _is_known(form: str, lexicon: Lexicon) -> bool:
    known = lexicon.find(form)
    if known is None:
        return lexicon.morphology.stem_length(form) > 0
    is_fixed = lexicon.candidates(form, known)[0].kind
    return bool(
        is_fixed
        or lexicon.traits[known] & (STANDARD | FOREIGN | SHARED)
        or _COUNTS[lexicon.log_counts[known]] >= _FAMILIAR
    )


def _names(forms: Iterable[str], vocabulary: Vocabulary) -> set[str]:
    """Forms that mostly have a capital inside a sentence, or an apostrophe before their suffix."""
    named: Counter[str] = Counter()
    plain: Counter[str] = Counter()
    for form, counts, shapes in zip(
        vocabulary.forms, vocabulary.counts.tolist(), vocabulary.case_counts[:, TURKISH_KEYS].tolist(), strict=True
    ):
        stem, apostrophe, _ = form.partition("'")
        capitals = shapes[TITLE] + shapes[UPPER]
        named[stem] += sum(counts) if apostrophe else capitals
        plain[stem] += 0 if apostrophe else sum(shapes) - capitals
    return {form for form in forms if named[form] >= max(_FEWEST_NAME_USES, _NAME_SHARE * (named[form] + plain[form]))}


def _matches(readings: dict[str, list[str]], vocabulary: Vocabulary, lexicon: Lexicon) -> dict[str, str]:
    """The weighted edit distance must find a clear match, and the embeddings or the model must second it."""
    counts = _COUNTS[np.asarray(lexicon.log_counts)]
    is_common = (np.asarray(lexicon.traits) & STANDARD > 0) & (counts >= _COMMON_WORD)
    standard = {lexicon.spell(word): float(counts[word]) for word in np.flatnonzero(is_common).tolist()}
    for form, count in zip(vocabulary.forms, vocabulary.counts.sum(axis=1).tolist(), strict=True):
        if lexicon.is_standard(form):
            standard[form] = standard.get(form, 0.0) + count
    embeddings = train_embeddings(vocabulary.forms, vocabulary.streams[TURKISH_KEYS], seed=0)
    neighbours = similar_canonical_words(embeddings, list(standard), list(readings))
    models = phrase_table(edit_costs()), word_trie(standard), character_model(standard)
    matches = {}
    for form, own in readings.items():
        near = neighbours.get(form, [])
        match = match_form(turkish.shorten_runs(form), *models, [], [*near, *own])
        # New brands are often two words run together, so no split is proposed.
        if match and match[0] in (*near, *own) and " " not in match[0]:
            matches[form] = match[0]
    return matches
