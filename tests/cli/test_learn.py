"""`durula learn`, on small made-up corpora."""

import random
import subprocess
import sys
from itertools import product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from durula.cli.learn.proposals import learn
from durula.cli.learn.resemblance import distance
from durula.normalizer import Normalizer

OPENINGS = ["bugün", "yine", "bence", "dün", "galiba", "neyse"]
MACHINE = ["yeni {} aldım", "eski {} bozuldu", "masadaki {} açılmıyor", "dizüstü {} lazım"]
COURIER = ["kargom {} yüzünden gecikti", "paketi {} getirdi", "sipariş {} ile geldi", "şu {} rezalet"]
WEATHER = ["hava {} oldu", "sabah {} vardı", "dışarıda {} başladı", "akşama {} bekleniyor"]


def posts_with(frames, *spellings):
    chance = random.Random(0)
    return [f"{start} {frame.format(chance.choice(spellings))}" for start, frame in product(OPENINGS, frames)]


BACKGROUND = posts_with(MACHINE, "bilgisayar") + [
    post for word in ("yağmur", "kar", "rüzgar", "sis") for post in posts_with(WEATHER, word)
]
BRAND = posts_with(COURIER, "zorbitel", "zorbitel", "zorbitelden", "Zorbitel", "Zorbitel'den")
SLANG = posts_with(MACHINE, "blgsyaar")


@pytest.fixture(scope="module")
def normalizer():
    return Normalizer.load()


@pytest.fixture
def lines(normalizer):
    return lambda posts, min_count=5: {
        each.form: each.replacement for each in learn([BACKGROUND, posts], normalizer, min_count)
    }


def test_the_output_is_a_dictionary_that_fixes_slang_and_protects_names(durula, normalizer, tmp_path):
    (tmp_path / "posts.txt").write_text("\n".join(BACKGROUND + BRAND + SLANG + SLANG[:3]), "utf-8")

    done = durula("learn", "posts.txt", "-o", "proposed.tsv")

    assert done.returncode == 0, done.stderr
    written = (tmp_path / "proposed.tsv").read_text("utf-8").splitlines()
    assert written[:2] == [f"# 27, {SLANG[0]}", "blgsyaar\tbilgisayar"]
    assert written[2].startswith("# 24, ")
    assert written[3:] == ["Zorbitel\tZorbitel"]
    taught = normalizer.with_dictionary(tmp_path / "proposed.tsv")
    assert taught.normalize("Yeni blgsyaar zorbitelden geldi").text == "Yeni bilgisayar Zorbitel'den geldi"
    assert learn([BACKGROUND + BRAND + SLANG], taught, 5) == []


def test_a_name_that_resembles_a_word_is_protected_even_in_that_words_place(lines):
    assert lines(posts_with(MACHINE, "bilgisayr", "bilgisayr", "Bilgisayr")) == {"Bilgisayr": "Bilgisayr"}


def test_the_places_of_an_unmarked_form_decide_whether_it_is_the_word_that_it_resembles(lines):
    assert lines(posts_with(MACHINE, "bilgisayr")) == {"bilgisayr": "bilgisayar"}
    assert lines(posts_with(COURIER, "bilgisayr")) == {"bilgisayr": "bilgisayr"}


def test_suffixes_alone_show_a_name_and_get_no_lines_of_their_own(lines):
    assert lines(posts_with(MACHINE, "bilgisayr", "bilgisayrdan")) == {"bilgisayr": "bilgisayr"}


def test_copies_of_one_post_prove_nothing(lines):
    assert lines([f"RT @user{number} yeni Zorbitel aldım https://example.com/{number}" for number in range(50)]) == {}


def test_min_count(lines):
    assert lines(SLANG, min_count=len(SLANG) + 1) == {}
    assert lines(SLANG, min_count=len(SLANG)) == {"blgsyaar": "bilgisayar"}


def test_the_habits_of_slang_are_nearer_than_other_changes():
    assert distance("qanqaaa", "kanka") == 0
    assert distance("gzl", "güzel") < distance("gümel", "güzel")
    assert distance("gzüel", "güzel") < distance("müzel", "güzel")


@settings(max_examples=8)
@given(st.text("aıIİş'’ \t\n#\"\x1b\ud800\u2028", max_size=12))
def test_any_text_around_a_name_leaves_its_line_as_it_was(normalizer, noise):
    found = learn([[f"{noise} {post} {noise}" for post in BRAND]], normalizer, 5)
    (name,) = [each for each in found if each.form == each.replacement == "Zorbitel"]
    assert len(name.example.splitlines()) == 1


def test_it_needs_no_extra_and_says_when_there_is_nothing_to_propose():
    extra = ["akana", "gensim", "lightgbm", "numba", "onnx", "scipy", "torch", "wordfreq"]
    program = f"import sys; sys.modules.update(dict.fromkeys({extra})); from durula.cli.main import main; main()"
    done = subprocess.run([sys.executable, "-c", program, "learn", "-"], input=b"", capture_output=True, check=False)
    assert (done.returncode, done.stdout) == (0, b"")
    assert b"nothing to propose" in done.stderr
