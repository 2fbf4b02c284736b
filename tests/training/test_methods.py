from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from durula.normalizer.bundle.seq2seq import Seq2Seq
from durula.normalizer.text import turkish
from durula.training.channel.accent import spoken_spellings
from durula.training.channel.alignment import align
from durula.training.channel.automata import character_model, word_trie
from durula.training.channel.channel import Weights, edit_costs, learn_channel
from durula.training.channel.decoder import channel_cost, decode, phrase_table
from durula.training.channel.embeddings import sim_costs, skeletons
from durula.training.channel.noise import NoiseSampler
from durula.training.neural.examples import Examples
from durula.training.neural.seq2seq import ARCHITECTURES, train_seq2seq

WORDS = dict.fromkeys(["geliyor", "gidiyor", "bakıyor", "biliyor", "selam", "çiçek", "kalem"], 10.0)
PAIRS = [("geliyo", "geliyor"), ("gidiyo", "gidiyor"), ("bakıyo", "bakıyor"), ("slm", "selam"), ("cicek", "çiçek")]
CHANNEL = learn_channel(Counter(5 * PAIRS + [(word, word) for word in WORDS]))
words = st.text(turkish.LETTERS, min_size=1, max_size=12)


@given(words, words)
def test_an_alignment_spells_the_clean_word_with_a_piece_for_each_letter(noisy, clean):
    pieces = align(noisy, clean)
    assert "".join(pieces) == clean
    assert len(pieces) == len(noisy) + 1


def test_a_doubled_letter_or_a_neighbouring_key_costs_less_than_a_far_one():
    edits = phrase_table(edit_costs())
    doubled, neighbour, far = (channel_cost(edits, typed, "kalem") for typed in ("kaalem", "kaslem", "kablem"))
    assert doubled < neighbour < far


def test_the_edit_distance_finds_the_nearest_listed_word():
    assert decode(phrase_table(edit_costs()), word_trie(WORDS), "ciicek", 1)[0][0] == "çiçek"


def test_character_translation_carries_a_learned_phrase_to_a_new_word():
    assert decode(CHANNEL.table(Weights()), character_model(WORDS), "biliyo", 1)[0][0] == "biliyor"


def test_sim_cost_favours_the_same_consonants():
    assert skeletons("teşekkürler") == ("tskkrlr", "tsk", "tsk")
    assert min(sim_costs("slm", "selam")) > max(sim_costs("slm", "kalem"))


@pytest.mark.parametrize(
    ("word", "spoken"), [("gidiyorum", "gidiyom"), ("okuyacağım", "okucam"), ("yapacak", "yapıcak")]
)
def test_spoken_spellings_follow_vowel_harmony(word, spoken):
    assert spoken in spoken_spellings(word)


@pytest.mark.parametrize("architecture", ARCHITECTURES)
def test_each_network_learns_and_runs_from_its_export(architecture, tmp_path):
    examples = Examples(PAIRS, WORDS, [], NoiseSampler(CHANNEL, 0))
    readings = Seq2Seq(train_seq2seq(examples, architecture, 14_000, 0, tmp_path / "state")).read(["geliyo", "kalem"])
    assert [next(iter(readings[word].scores)) for word in ("geliyo", "kalem")] == ["geliyor", "kalem"]
