"""What only the sentence can decide, and what must never be done to it, on the shipped model."""

import csv
from pathlib import Path

import pytest


def read_rows(name):
    with Path(__file__).with_name(name).open(encoding="utf-8", newline="") as file:
        _, *rows = csv.reader(file, delimiter="\t", quoting=csv.QUOTE_NONE)
    return [pytest.param(typed, right, id=f"{kind}: {number}") for number, (kind, typed, right) in enumerate(rows, 2)]


@pytest.mark.parametrize(("typed", "right"), read_rows("sentences.tsv"))
def test_a_sentence_is_mended_and_then_left_alone(normalizer, typed, right):
    assert normalizer.normalize(typed).text == right
    assert normalizer.normalize(right).edits == []


@pytest.mark.xfail(strict=True, reason="a known failure; move it to sentences.tsv once it passes")
@pytest.mark.parametrize(("typed", "right"), read_rows("known_failures.tsv"))
def test_a_known_failure(normalizer, typed, right):
    test_a_sentence_is_mended_and_then_left_alone(normalizer, typed, right)
