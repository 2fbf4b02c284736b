"""`durula report`."""

import json

import pytest

from durula.cli.report import changes, words
from durula.cli.report.changes import Changes
from durula.cli.report.survey import compare, survey
from durula.normalizer import Edit, Normalizer, Result
from durula.schemas import Post

FOREIGN = "this is the best thing that i have seen all week"


@pytest.fixture(scope="module")
def normalizer():
    return Normalizer.load()


def chunks(*texts):
    return [[Post(None, text) for text in texts]]


def listing(normalizer, tmp_path, lines):
    (tmp_path / "words.tsv").write_text(lines, encoding="utf-8")
    return normalizer.with_dictionary(tmp_path / "words.tsv")


def test_shares_and_the_commonest_edits_in_any_capitals(normalizer):
    posts = chunks("cok guzel", "Bu cok iyi", "Bu cok iyi", "Çok güzel", FOREIGN)
    posts.append([Post("9", "", status="deleted")])
    found = survey(posts, normalizer, top=20)
    assert (found["posts"], found["foreign_posts"], found["changed_posts"], found["changed_words"]) == (5, 1, 3, 4)
    assert (found["changed_post_share"], found["changed_word_share"]) == (0.6, round(4 / found["words"], 4))
    edits = [(edit["original"], edit["replacement"], edit["count"], edit["example"]) for edit in found["edits"]]
    assert edits == [("cok", "çok", 3, "Bu cok iyi"), ("guzel", "güzel", 1, "cok guzel")]
    assert all(0.5 < edit["confidence"] <= 1 for edit in found["edits"])


def test_an_edit_of_a_word_that_is_often_a_name_is_worth_a_look(normalizer):
    posts = ["Bu cok guzel"] * 4 + ["Dün kargom Guzel'den geldi"] * 3
    looks = survey(chunks(*posts), normalizer, top=20)["worth_a_look"]
    assert ("guzel", "güzel", "name") in [(look["original"], look["replacement"], look["why"]) for look in looks]
    assert "cok" not in [look["original"] for look in looks]


def test_frequent_unsure_edits_are_worth_a_look_by_their_likely_harm(normalizer, monkeypatch):
    confidences = {"sure": 0.99, "rare": 0.4, "doubtful": 0.7, "worse": 0.5}

    def edited(texts, _protected=None):
        return [Result("x", [Edit(0, len(t), t, "x", "lexicon", confidences[t])], False, 1, 0) for t in texts]

    monkeypatch.setattr(normalizer, "normalize_batch", edited)
    posts = ["sure"] * 9 + ["rare"] * 2 + ["doubtful"] * 4 + ["worse"] * 3
    looks = survey(chunks(*posts), normalizer, top=20)["worth_a_look"]
    assert [(look["original"], look["why"]) for look in looks] == [("worse", "unsure"), ("doubtful", "unsure")]


def test_unknown_words_leave_out_addresses_and_listed_words(normalizer, tmp_path):
    posts = chunks("Bugün Zorqelia'dan geldi, çok iyi zorqelia!", "Bugün çok iyi @vruxtan #vruxtan vruxtan.com/qwuxi")
    unknown = survey(posts, normalizer, top=20)["unknown_words"]
    assert [(word["word"].lower(), word["count"]) for word in unknown] == [("zorqelia", 2)]
    assert survey(posts, listing(normalizer, tmp_path, "zorqelia\tZorqelia\n"), top=20)["unknown_words"] == []


def test_against_shows_only_what_the_other_dictionary_changes(normalizer, tmp_path):
    other = listing(normalizer, tmp_path, "cok guzel\tharika\nnasi\tnasi\ngidiyo\tgidiyor\n")
    posts = chunks("Bu cok guzel", "Bu cok guzel", "slm nasi gidiyo", "Bu cok iyi")
    posts[0].insert(1, Post("9", "", status="deleted"))
    found = compare(posts, normalizer, other, top=20)
    assert (found["posts"], found["changed_posts"], found["changed_words"]) == (4, 3, 5)
    assert [(row["original"], row["before"], row["after"], row["count"]) for row in found["differences"]] == [
        ("cok guzel", "çok güzel", "harika", 2),
        ("nasi", "nasıl", "nasi", 1),
    ]


def test_rare_forms_are_forgotten_and_frequent_ones_keep_their_counts(monkeypatch):
    monkeypatch.setattr(changes, "MAX_DISTINCT", 10)
    monkeypatch.setattr(words, "MAX_DISTINCT", 10)
    edits, counted = Changes(), words.Words()
    for length in range(3, 50):
        for text in ("ab", "c" * length):
            edits.add_edits(text, [Edit(0, len(text), text, "x", "lexicon", 1.0)])
            counted.add([text])
    commonest, uses = edits.commonest(), counted.summary().uses
    assert (commonest[0][1].count, uses["ab"]) == (47, 47)
    assert max(len(commonest), len(uses)) <= 10
    assert min(edits.undercount, counted.undercount) > 0


def test_the_command_reads_what_normalize_reads_and_prints_posts_safely(durula, tmp_path):
    (tmp_path / "posts.csv").write_text("title;body\ncok guzel \x9b2;slm nasi gidiyo\n1;2;3\n", encoding="utf-8")
    command = ["report", "posts.csv", "--text-field", "title", "--text-field", "body"]
    tables, as_json = durula(*command), durula(*command, "--json", "--top", 2)
    assert (tables.returncode, "line 3" in tables.stderr) == (1, True)
    assert "Posts changed: 1 (100.0%)" in tables.stdout
    assert "\x9b" not in tables.stdout + as_json.stdout
    assert [edit["example"] for edit in json.loads(as_json.stdout)["edits"]] == ["cok guzel \x9b2"] * 2


def test_no_posts_give_an_empty_report(durula):
    found = json.loads(durula("report", "-", "--json").stdout)
    assert (found["posts"], found["changed_post_share"], found["edits"]) == (0, 0, [])
