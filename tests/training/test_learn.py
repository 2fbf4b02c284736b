import random

from durula.normalizer import Normalizer

FRAMES = ["bugün {} yüzünden geç kaldım", "yine {} çıktı karşıma", "bence {} iyi değil", "dün {} konuştuk biraz"]


def test_learn_proposes_a_dictionary_that_fixes_new_slang_and_protects_new_names(durula, tmp_path):
    chance = random.Random(0)
    words = ["Zorbitel", "Zorbitel'den", "bilgisayar", "blgsyaar"] * 60 + ["tlvzyonn"] * 2
    (tmp_path / "posts.txt").write_text("\n".join(chance.choice(FRAMES).format(word) for word in words), "utf-8")

    done = durula("learn", "posts.txt", "-o", "proposed.tsv")

    assert done.returncode == 0, done.stderr
    lines = (tmp_path / "proposed.tsv").read_text("utf-8").splitlines()
    assert lines[1::2] == ["Zorbitel\tZorbitel", "blgsyaar\tbilgisayar"]
    assert lines[0].startswith("# 120, ")
    assert "Zorbitel" in lines[0]
    normalizer = Normalizer.load(dictionary=tmp_path / "proposed.tsv")
    assert [edit.method for edit in normalizer.normalize("Yeni blgsyaar").edits] == ["dictionary"]
    again = durula("learn", "posts.txt", "--dictionary", "proposed.tsv")
    assert again.stdout == ""


def test_learn_says_when_there_is_nothing_to_propose(durula):
    for posts in ("", "her şey yolunda\n"):
        done = durula("learn", "-", stdin=posts)
        assert (done.returncode, done.stdout) == (0, "")
        assert "nothing to propose" in done.stderr
