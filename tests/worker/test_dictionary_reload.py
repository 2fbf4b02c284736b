"""The dictionary that a running worker follows."""

import os

import pytest

from durula.worker.dictionary_reload import STILL_SECONDS, DictionaryFile


@pytest.fixture
def path(tmp_path):
    (tmp_path / "dictionary.tsv").write_text("krg\tkargo\n")
    return tmp_path / "dictionary.tsv"


def replace(path, text):
    path.with_suffix(".new").write_text(text, encoding="utf-8")
    path.with_suffix(".new").replace(path)


def seconds_until_due(file, start=0):
    return next((second for second in range(start, start + 30) if file.is_due(second)), None)


def test_file_written_in_place_waits_until_it_is_still(path):
    file = DictionaryFile(path)
    assert seconds_until_due(file) is None
    path.write_text("trendyol\tTren")
    assert not any(file.is_due(second) for second in range(STILL_SECONDS))
    path.write_text("trendyol\tTrendyol\n")
    assert seconds_until_due(file, STILL_SECONDS) == 2 * STILL_SECONDS
    assert seconds_until_due(file, 100) is None


def test_file_that_is_made_anew_and_then_written_waits_too(path):
    file = DictionaryFile(path)
    path.rename(path.with_suffix(".old"))
    path.write_text("trendyol\tTren")
    os.utime(path.parent, (0, path.stat().st_mtime - 0.1))
    assert seconds_until_due(file) == STILL_SECONDS


def test_renamed_file_and_moved_link_are_due_at_the_next_look(path, tmp_path):
    link = tmp_path / "link.tsv"
    link.symlink_to(path)
    file = DictionaryFile(link)
    replace(path, "krg\tkurye\n")
    assert seconds_until_due(file) == 1

    (tmp_path / "other.tsv").write_text("krg\tkargo\n")
    link.unlink()
    link.symlink_to(tmp_path / "other.tsv")
    assert seconds_until_due(file) == 1


@pytest.mark.parametrize("text", ["", "\ufeff\r\n", "# our\twords\n", "Form\tReplacement\r\n\t\r\n"])
def test_file_without_entries_is_known(path, text):
    replace(path, text)
    assert not DictionaryFile(path).has_entries()
    replace(path, f"{text}#krg\t#kargo")
    assert DictionaryFile(path).has_entries()


def test_worker_takes_a_good_dictionary_and_neither_a_broken_nor_an_empty_one(faulty, path):
    worker = faulty.create_topics(1).start(dictionary=path)

    def last_word_and_dictionary():
        faulty.send({"text": "nerede bu krg"})
        faulty.sent += 1
        result = faulty.results(faulty.sent)[-1]
        assert worker.metric("durula_model_info", dictionary=result["dictionary"]) == 1
        return result["normalized"].split()[-1], result["dictionary"]

    first = last_word_and_dictionary()
    assert first[0] == "kargo"

    replace(path, "krg\tkurye\n")
    worker.wait_for_metric("durula_dictionary_reloads_total", 1, outcome="loaded")
    second = last_word_and_dictionary()
    assert second[0] == "kurye"
    assert second[1] != first[1]

    for count, (text, cause) in enumerate([("krg\tkargo\nno tab here\n", "line 2"), ("", "no entries")], 1):
        replace(path, text)
        worker.wait_for_metric("durula_dictionary_reloads_total", count, outcome="rejected")
        assert cause in worker.log
    assert last_word_and_dictionary() == second
