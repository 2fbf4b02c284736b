"""The functions of strings alone."""

from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from durula.normalizer.text import capital_i, repair, turkish
from durula.normalizer.text.hashing import WHOLE, Hasher, Part
from durula.normalizer.text.negation import flips_negation

words = st.text(turkish.LETTERS, min_size=1, max_size=14)


@given(st.text("açğıöşüÇĞİÖŞÜ ,", min_size=1), st.sampled_from(["latin-1", "cp1252"]))
def test_mojibake_is_undone_with_the_place_of_each_letter(text, code_page):
    letters = [letter.encode().decode(code_page) for letter in text]
    mended, places = repair.mend(damaged := "".join(letters))
    assert mended == text
    assert [damaged[start:end] for start, end in pairwise(places)] == letters


@pytest.mark.parametrize("text", ["a&amp;b", "&notlar", "Ångström", "Ärger", "👩\u200d🚀", "می\u200cروم", "SÃO"])
def test_what_only_looks_damaged_is_left(text):
    assert repair.mend(text)[0] == text


@pytest.mark.parametrize(
    ("typed", "word", "looked_up"),
    [("Irak", "ırak", "irak"), ("Intel", "intel", "intel"), ("IŞIK", "ışık", "ışık"), ("IÇIN", "için", "için")],
)
def test_a_capital_i_is_read_by_the_commoner_word(typed, word, looked_up):
    counts = {"ırak": 50, "intel": 5, "ışık": 90, "için": 900}
    count_of = lambda form: counts.get(form, 0)  # noqa: E731
    assert (capital_i.likelier_form(typed, count_of), capital_i.lookup_form(typed, count_of)) == (word, looked_up)


@pytest.mark.parametrize(
    ("form", "text", "flips"),
    [
        ("gormdum", "gördüm", True),
        ("gormdum", "görmedim", False),
        ("gelmcem", "geleceğim", True),
        ("geldim", "gelmedim", True),
        ("geldimm", "geldim", False),
        ("gelmiyo", "gelmiyor", False),
    ],
)
def test_a_change_that_turns_a_verb_around_is_known(form, text, flips):
    assert flips_negation(form, text) is flips


@given(st.lists(words, min_size=1, max_size=5), words)
def test_a_hash_depends_on_its_part_of_its_word_alone(batch, stem):
    hasher = Hasher([WHOLE, Part(first=3), Part(last=2)], folded=True)
    assert hasher(batch).tolist() == [hasher([turkish.fold(word)])[0].tolist() for word in batch]
    one, other = hasher([f"abc{stem}de", f"abc{stem}xyde"])
    assert (one == other).tolist() == [False, True, True]
