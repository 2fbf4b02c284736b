"""What holds for any input."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from durula.normalizer import Normalizer, engine
from durula.normalizer.text.tokenizer import tokenize

PROTECTED = [
    "https://ornek.com/cok-guzel?sey=1",
    "www.ornek.com.tr/sarki",
    "cicek.bocek@example.org",
    "@cok_guzel",
    "#nasilsin",
    "$ASELS",
    "3,5",
    "12:45",
    "1.250.000",
    "👩🏽‍🚀",
    ":D",
    ":P",
    "<3",
    "xD",
]
WORDS = "slm nasi gidiyo cok GUZEL Iyi İSTANBULDA hiç bir de mi s e l a m ankara ya 4lere gelemiycekmisim $ey hâlâ the"
WORDS += " Ã§ok s&uuml;t c0k 3'de Ýzmir gir\u200bdi ornek.de xiv. altın da ki bende … Bursa'Ya"
PIECES = [*WORDS.split(), *PROTECTED, *" \t\n\r\u00a0\u2028.,!?'’-(\"", "...", "\ud83d", "\u0307", "\x00"]
posts = st.text() | st.lists(st.sampled_from(PIECES) | st.just(" ") | st.text(max_size=3), max_size=25).map("".join)
spaces = st.text(" \t\n\r\u00a0\u2003", min_size=1, max_size=3)


@given(posts)
def test_only_white_space_lies_between_tokens(text):
    end = 0
    for _, token, start in tokenize(text):
        assert start >= end
        assert not text[end:start].strip()
        assert text[start : (end := start + len(token))] == token
    assert not text[end:].strip()


@pytest.mark.parametrize("case", ["restore", "keep", "lower"])
def test_the_edits_rebuild_the_output(case):
    normalizer = Normalizer.load(case=case)

    @given(posts)
    def check(text):
        result, rebuilt, end = normalizer.normalize(text), "", 0
        for edit in result.edits:
            assert end <= edit.start < edit.end
            assert text[edit.start : edit.end] == edit.original != edit.replacement
            assert 0 < edit.confidence <= 1
            rebuilt += text[end : edit.start] + edit.replacement
            end = edit.end
        assert rebuilt + text[end:] == result.text

    check()


@given(st.lists(st.tuples(st.sampled_from([*PROTECTED, "cok", "guzel", "nasi", "BUGUN"]), spaces), max_size=12))
def test_protected_spans_and_white_space_survive(normalizer, pieces):
    output = normalizer.normalize("".join(word + space for word, space in pieces)).text
    assert re.findall(r"\s+", output) == [space for _, space in pieces]
    for (word, _), written in zip(pieces, output.split(), strict=True):
        assert written == word or word not in PROTECTED


@given(st.lists(posts, max_size=6))
def test_a_result_depends_on_neither_its_batch_nor_the_cache(normalizer, texts):
    warm = normalizer.normalize_batch(texts)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(engine, "CACHE_SIZE", -1)
        assert [normalizer.normalize(text) for text in texts] == warm


@given(posts, st.lists(st.tuples(st.integers(0, 60), st.integers(1, 9)), max_size=3))
def test_no_edit_touches_a_span_that_the_caller_protects(normalizer, text, places):
    spans = [(start, start + length) for start, length in places]
    clear = [
        edit
        for edit in normalizer.normalize(text).edits
        if all(edit.end <= start or end <= edit.start for start, end in spans)
    ]
    assert normalizer.normalize_batch([text], [spans])[0].edits == clear
