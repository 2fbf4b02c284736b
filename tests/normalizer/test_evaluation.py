import pytest

from durula.normalizer.evaluation import read_gold, score

GOLD = "slm\tSelam\nbirsey\tbir şey\n@ali\t@ali\nvar\tvar\n\nhiç\tHiçbir\nbir\t\nyer\tyer\ncok\tçok\n"


@pytest.fixture
def posts(tmp_path):
    (tmp_path / "gold.norm").write_text(GOLD, encoding="utf-8")
    return read_gold(tmp_path / "gold.norm")


def test_err_is_fixes_less_damage_over_noisy_words(posts):
    figures = score(posts, ["selam bir şey @veli var", "Hiçbir yar cok"])
    assert figures["caseless"] == {
        "err": 60.0,
        "noisy_fixed": 80.0,
        "accuracy": 71.43,
        "right_damaged": 50.0,
        "words": 7,
        "noisy_words": 5,
    }
    assert figures["cased"]["err"] == 40.0
    assert figures["classes"]["merges"] == {"words": 2, "fixed": 2}
    assert figures["classes"]["diacritics"] == {"words": 1, "fixed": 0}


def test_a_stray_word_costs_a_unit(posts):
    assert score(posts[1:], ["Hiçbir yer de çok"])["caseless"]["accuracy"] == 75.0


def test_a_gold_file_from_windows_reads_the_same(posts, tmp_path):
    (tmp_path / "saved.norm").write_bytes(("\ufeff" + GOLD).replace("\n", "\r\n").encode())
    assert read_gold(tmp_path / "saved.norm") == posts
