import multiprocessing
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

import pytest

from durula.normalizer import Normalizer, engine

POST = "COK guzel, yarin ankaraya Gidiyom @Ali"
POSTS = [f"{word} bugun gelemiycekmis{'s' * number}" for number in range(40) for word in ("slm", "Ayse", "su")]


@pytest.mark.parametrize(
    ("case", "written"),
    [
        ("restore", "Çok güzel, yarın Ankara'ya gidiyorum @Ali"),
        ("keep", "ÇOK güzel, yarın ankara'ya Gidiyorum @Ali"),
        ("lower", "çok güzel, yarın ankara'ya gidiyorum @Ali"),
    ],
)
def test_case(case, written):
    assert Normalizer.load(case=case).normalize(POST).text == written


def test_lower_dots_the_i_of_foreign_words_alone():
    post = "Intel ve IBM, Irak ile Isparta için IMF'ye ISI verisi aldı MI"
    lowered = "intel ve ibm, ırak ile ısparta için imf'ye ısı verisi aldı mı"
    assert Normalizer.load(case="lower").normalize(post).text == lowered


def test_keep_copies_mixed_capitals():
    assert Normalizer.load(case="keep").normalize("TBMMye gittim").text == "TBMM'ye gittim"


def test_no_correction_is_certain():
    assert Normalizer.load(min_confidence=1).normalize("Bugun cok iyi").edits == []


@pytest.mark.parametrize("piece", ["a", "\u0301\u0316", "a ", "a.", "a'", "@", "`a", "cok-", "$", "xqz "])
def test_a_post_at_the_length_limit_is_accepted_whatever_it_repeats(normalizer, piece):
    assert normalizer.normalize(f"Bugun a{piece * (100_000 // len(piece))} cok").text.startswith("Bugün ")


def test_min_confidence_drops_exactly_the_edits_below_it(normalizer):
    text = "Bence su kiz nasi olsa aksam doner, asik oldu"
    edits = normalizer.normalize(text).edits
    confidences = sorted({edit.confidence for edit in edits})
    threshold = (confidences[0] + confidences[-1]) / 2
    sure = Normalizer.load(min_confidence=threshold).normalize(text).edits
    assert sure == [edit for edit in edits if edit.confidence >= threshold] != edits


def test_methods_can_be_masked():
    assert Normalizer.load(methods=["diacritics"]).normalize("Bugun gelicem").text == "Bugün gelicem"


@pytest.mark.parametrize("options", [{"case": "upper"}, {"min_confidence": 1.5}, {"methods": ["magic"]}])
def test_a_wrong_option_is_named(options):
    with pytest.raises(ValueError, match=next(iter(options))):
        Normalizer.load(**options)


def test_a_string_is_not_taken_for_a_batch_of_letters(normalizer):
    with pytest.raises(TypeError, match="list of posts"):
        normalizer.normalize_batch("slm")


def test_what_is_not_text_is_refused_by_name(normalizer):
    with pytest.raises(TypeError, match="not float"):
        normalizer.normalize_batch(["slm", float("nan")])


def test_threads_share_one_normalizer_while_its_cache_turns_over(normalizer, monkeypatch):
    wanted = normalizer.normalize_batch(POSTS)
    monkeypatch.setattr(engine, "CACHE_SIZE", 50)
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(normalizer.normalize, POSTS * 3)) == wanted * 3


def test_another_process_gets_the_options_and_the_dictionary(tmp_path):
    (tmp_path / "words.tsv").write_text("slm\tselamlar\n", encoding="utf-8")
    normalizer = Normalizer.load(case="lower", dictionary=tmp_path / "words.tsv")
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        assert list(pool.map(normalizer.normalize, POSTS)) == normalizer.normalize_batch(POSTS)


def test_explain_shows_the_candidates_and_the_choice(normalizer):
    explained = {each.original: each for each in normalizer.explain("su an cok iyi")}
    assert explained["su"].choice == "Şu"
    assert [proposal.text for proposal in explained["su"].proposals][:2] == ["şu", "su"]
    assert "diacritics" in explained["cok"].proposals[0].methods


def test_explain_names_a_method_as_the_edit_does(normalizer):
    text = "Bir kaç kusu fotograflayamiyoruz, saat 5te gel"
    explained = {each.original: each for each in normalizer.explain(text)}
    edits = normalizer.normalize(text).edits
    assert {edit.method for edit in edits} == {"merge", "lexicon", "seq2seq", "number"}
    assert [explained[edit.original].proposals[0].methods[0] for edit in edits] == [edit.method for edit in edits]


def test_an_edit_of_case_has_a_confidence_of_its_own(normalizer):
    sure, unsure = (
        next(edit for edit in normalizer.normalize(text).edits if edit.original in ("ahmet", "deniz"))
        for text in ("Yarın oraya ahmet gelecek", "dun aksam deniz hanim aradi")
    )
    assert (sure.method, unsure.method) == ("case", "case")
    assert 0.4 < unsure.confidence != sure.confidence < 1


@pytest.mark.parametrize(
    ("query", "written"),
    [
        ("IKEA", "ikea"),
        ("cok guzel AND NOT (kotu OR Ankaraya)", "çok güzel AND NOT (kötü OR ankara'ya)"),
        ('baslik:"guzel cicek" turkc* cic?k', 'baslik:"güzel çiçek" turkc* cic?k'),
        ("fiyat:[dusuk TO yuksek] gozluk~2 -kotu", "fiyat:[dusuk TO yuksek] gozluk~2 -kötü"),
    ],
)
def test_a_query_keeps_its_syntax_and_gets_the_forms_that_posts_get(normalizer, query, written):
    assert normalizer.with_options("lower", 0.4).normalize_queries([query])[0].text == written


def test_a_query_starts_no_sentence(normalizer):
    assert normalizer.normalize_queries(["guzel cicek"])[0].text == "güzel çiçek"
