"""The stages that learn about words by themselves. Each asks for the ones that it needs, and is built once."""

import random
from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

import lightgbm
import numpy as np

from ..normalizer.bundle.seq2seq import Seq2Seq
from ..normalizer.text import turkish
from ..normalizer.text.orthography import is_turkish_form
from .channel.automata import Automaton, character_model, word_trie
from .channel.channel import Channel, Weights, edit_costs, learn_channel, tune_weights
from .channel.decoder import phrase_table
from .channel.embeddings import Embeddings, similar_canonical_words, train_embeddings
from .channel.mining import accent_index, mine_pairs
from .channel.noise import NoiseSampler
from .checkpoints import stage
from .data import synthetic
from .data.corpus import EDITED, PARLIAMENT, USER_REGISTERS, Corpus, read_corpus
from .data.labelled import (
    LabelledPost,
    Pair,
    read_gold_posts,
    read_model_labelled_posts,
    read_names,
    read_word_labels,
)
from .data.pair_counts import PairCounts
from .data.standard import Words, foreign_odds, study_words
from .data.vocabulary import Vocabulary, count_forms
from .neural.examples import Examples
from .neural.seq2seq import train_seq2seq
from .ranker.features import Describer, Lattice, Lessons
from .ranker.forest import Example, ForestSize, train_forest
from .ranker.memory import LabelMemory
from .ranker.proposals import Proposers
from .ranker.ranking import (
    Entries,
    describe_forms,
    forms_to_rank,
    rank_forms,
    rank_lattices,
    ranker_examples,
    rare_pairs,
    right_forms,
)
from .recipe import Recipe

FOLDS = 4
RANKER = ForestSize(trees=350, leaves=63, rate=0.1)
_HALF_RANKER = ForestSize(trees=180, leaves=47, rate=0.16)
_CANONICAL_WORDS = 40_000
_LABEL_WEIGHT = 3
_SYNTHETIC_WEIGHT = 0.6
# One held-out sentence in this many trains the ranker, and the rest are left for the sentence model.
RANKER_STRIDE = 4
_FIRST_SEQ2SEQ_SHARE = 0.375
# Each round of a training takes the next seed, so the second training starts well past the first.
_STUDENT_SEED = 1_000_000


class WordStages:
    """Whatever describes a labelled post to a model was learned without that post's fold."""

    def __init__(self, recipe: Recipe, work: Path) -> None:
        self.recipe, self.work = recipe, work

    @cached_property
    def model_labelled(self) -> dict[tuple[str, int], LabelledPost]:
        return read_model_labelled_posts(self.recipe.corpus, self.recipe.without)

    @cached_property
    def folds(self) -> list[list[LabelledPost]]:
        posts = [*self.model_labelled.values(), *read_gold_posts(self.recipe.gold)]
        return [posts[fold::FOLDS] for fold in range(FOLDS)]

    def posts_outside(self, *folds: int) -> list[LabelledPost]:
        return [post for fold, posts in enumerate(self.folds) if fold not in folds for post in posts]

    def memory(self, *folds_left_out: int) -> LabelMemory:
        return LabelMemory(self.posts_outside(*folds_left_out), read_word_labels())

    @stage
    def corpus(self) -> Corpus:
        return read_corpus(self.recipe.corpus, self.model_labelled, self.recipe.without, read_names())

    @stage
    def vocabulary(self) -> Vocabulary:
        return count_forms(self.corpus)

    @stage
    def embeddings(self) -> Embeddings:
        user_text = np.concatenate([self.vocabulary.streams[register] for register in USER_REGISTERS])
        return train_embeddings(self.vocabulary.forms, user_text, self.recipe.seed)

    @stage
    def words(self) -> Words:
        return study_words(self.recipe.corpus, self.vocabulary, self.memory(0).misspelt(), read_names())

    @cached_property
    def foreign_odds(self) -> dict[str, float]:
        return foreign_odds(self.vocabulary, self.words)

    @cached_property
    def trie(self) -> Automaton:
        return word_trie(self.words.standard)

    @cached_property
    def letters(self) -> Automaton:
        return character_model(self.words.standard)

    @stage
    def accents(self) -> dict[str, list[str]]:
        return accent_index(self.words.standard)

    @cached_property
    def noisy_forms(self) -> list[str]:
        """Forms of user text that are neither standard nor foreign."""
        typed = np.flatnonzero(self.vocabulary.counts[:, USER_REGISTERS].sum(axis=1))
        forms = [self.vocabulary.forms[index] for index in typed]
        unknown = [form for form in forms if is_turkish_form(form) and form not in self.words.standard]
        return [form for form in unknown if self.foreign_odds.get(form, 0) <= 0]

    @stage
    def neighbours(self) -> dict[str, list[str]]:
        if "embedding" not in self.recipe.extra_methods:
            return {}
        standard = self.words.standard
        canonical = sorted(standard, key=standard.__getitem__, reverse=True)[:_CANONICAL_WORDS]
        return similar_canonical_words(self.embeddings, canonical, self.noisy_forms)

    @stage
    def mined_pairs(self) -> list[Pair]:
        """Mined twice: by the weighted edit distance, then by the channel that the first pairs teach."""
        forms = list(dict.fromkeys(map(turkish.shorten_runs, self.noisy_forms)))
        models = (self.trie, self.letters, self.accents, self.neighbours, self.recipe.seed)
        first = mine_pairs(forms[::6], phrase_table(edit_costs()), *models)
        return mine_pairs(forms, phrase_table(self._channel_of(first).noise_costs()), *models)

    def _channel_of(self, mined: Sequence[Pair]) -> Channel:
        labelled = {(form, right[0]) for form, right in read_word_labels().items()}
        weights = Counter([*mined, *((clean, clean) for _, clean in mined if " " not in clean)])
        for form, right in sorted(labelled):
            weights[turkish.shorten_runs(form), right] += _LABEL_WEIGHT
        return learn_channel(weights)

    @stage
    def channel(self) -> Channel:
        return self._channel_of(self.mined_pairs)

    @stage
    def translation_weights(self) -> Weights:
        rights = right_forms(post for path in self.recipe.dev for post in read_gold_posts(path))
        pairs = [(turkish.shorten_runs(form), seen.most_common(1)[0][0]) for form, seen in rights.items()]
        noisy = [pair for pair in pairs if pair[0] != pair[1]]
        right = [pair for pair in pairs if pair[0] == pair[1]]
        return tune_weights(self.channel, self.letters, noisy + right[: len(noisy) // 2])

    def _examples(self, pairs: Sequence[Pair], seed: int) -> Examples:
        foreign = [word for word, odds in self.foreign_odds.items() if odds > 1 and is_turkish_form(word)]
        return Examples(sorted(pairs), self.words.standard, foreign, NoiseSampler(self.channel, seed))

    def first_examples(self) -> Examples:
        # Words of the model-labelled posts stay out, or the rankers would trust it on words that it had seen.
        gold = [(form, right) for post in read_gold_posts(self.recipe.gold) for _, form, right in post.words()]
        labelled = [(form, right[0]) for form, right in read_word_labels().items()]
        pairs = self.mined_pairs + [pair for pair in {*gold} if pair[0] != pair[1]] + 3 * labelled
        return self._examples(pairs, self.recipe.seed)

    @stage
    def first_seq2seq(self) -> bytes:
        """It proposes candidates for the lexicon."""
        recipe = self.recipe
        examples, count = self.first_examples(), int(recipe.examples * _FIRST_SEQ2SEQ_SHARE)
        return train_seq2seq(examples, recipe.architecture, count, recipe.seed, self.work / "first_seq2seq.pt")

    @stage
    def seq2seq(self) -> bytes:
        """The shipped one: the first, taught further by what all methods together made of rare forms."""
        recipe, seed = self.recipe, self.recipe.seed + _STUDENT_SEED
        examples = self._examples(rare_pairs(self.vocabulary, self.words, self.entries), seed)
        count, checkpoints = int(recipe.examples * (1 - _FIRST_SEQ2SEQ_SHARE)), ("seq2seq.pt", "first_seq2seq.pt")
        return train_seq2seq(examples, recipe.architecture, count, seed, *(self.work / name for name in checkpoints))

    @stage
    def synthetic_posts(self) -> list[LabelledPost]:
        noise = NoiseSampler(self.channel, self.recipe.seed)
        sentences = (self.corpus.held_out[EDITED] + self.corpus.held_out[PARLIAMENT])[::RANKER_STRIDE]
        random.Random(self.recipe.seed).shuffle(sentences)
        posts = [
            synthetic.with_noise(sentence, noise) if index % 2 else LabelledPost(sentence, {})
            for index, sentence in enumerate(sentences)
        ]
        return posts + synthetic.with_foreign_words([LabelledPost("", {})] * len(sentences), noise)

    @stage
    def pair_counts(self) -> list[PairCounts]:
        """In edited text, and in user text."""
        groups = [[self.vocabulary.streams[index] for index in part] for part in ([EDITED, PARLIAMENT], USER_REGISTERS)]
        return [PairCounts(streams, [1.0] * len(streams)) for streams in groups]

    @cached_property
    def proposers(self) -> Proposers:
        return Proposers(self.vocabulary, self.words, self.trie, self.letters, self.accents, self.neighbours)

    @cached_property
    def describer(self) -> Describer:
        seq2seq = Seq2Seq(self.first_seq2seq)
        embeddings = self.embeddings if "embedding" in self.recipe.extra_methods else None
        return Describer(self.proposers, seq2seq, embeddings, self.pair_counts, self.foreign_odds)

    def lessons(self, *folds_left_out: int) -> Lessons:
        translation = self.channel.table(self.translation_weights) if "smt" in self.recipe.extra_methods else None
        return Lessons(self.memory(*folds_left_out), phrase_table(self.channel.noise_costs()), translation)

    @stage
    def fold_lattices(self) -> list[list[Lattice]]:
        return [
            describe_forms(self.describer, list(right_forms(posts)), self.lessons(fold))
            for fold, posts in enumerate(self.folds)
        ]

    @stage
    def synthetic_examples(self) -> list[Example]:
        lattices = describe_forms(self.describer, list(right_forms(self.synthetic_posts)), self.lessons())
        return ranker_examples(lattices, self.synthetic_posts, _SYNTHETIC_WEIGHT)

    def _fold_examples(self, folds: range) -> list[Example]:
        return [example for fold in folds for example in ranker_examples(self.fold_lattices[fold], self.folds[fold])]

    @stage
    def ranker(self) -> lightgbm.Booster:
        return train_forest(self.synthetic_examples + self._fold_examples(range(FOLDS)), RANKER, self.recipe.seed)

    @stage
    def lexicon_forms(self) -> list[str]:
        return list(dict.fromkeys([*forms_to_rank(self.proposers), *read_word_labels()]))

    @stage
    def entries(self) -> Entries:
        return rank_forms(self.describer, self.ranker, self.lessons(), self.lexicon_forms)

    @stage
    def fold_entries(self) -> list[Entries]:
        """The entries of each fold's forms, as they would be had its posts never been labelled."""
        ranked, entries = set(self.lexicon_forms), {}
        for half, other_half in ((0, 1), (1, 0)):
            examples = self.synthetic_examples[half::2] + self._fold_examples(range(other_half, FOLDS, 2))
            ranker = train_forest(examples, _HALF_RANKER, self.recipe.seed)
            for fold in range(half, FOLDS, 2):
                entries[fold] = rank_lattices(
                    [each for each in self.fold_lattices[fold] if each.form in ranked], ranker
                )
        return [entries[fold] for fold in range(FOLDS)]
