"""Each kind of noise, and each kind of text that only looks like noise, on the shipped model."""

import unicodedata

import pytest

FIXES = {
    "the headline": ("slm nasi gidiyo", "Selam nasıl gidiyor"),
    "diacritics": ("Ogretmenimiz cicekleri cok begendi", "Öğretmenimiz çiçekleri çok beğendi"),
    "dotless typing": ("Benım ıcın onemlı degıl", "Benim için önemli değil"),
    "context, one way": ("Bir bardak su ver", "Bir bardak su ver"),
    "context, the other": ("Su an cok mesgulum", "Şu an çok meşgulüm"),
    "dropped vowels": ("Tmm cnm, gorusuruz", "Tamam canım, görüşürüz"),
    "accent": ("Seni bekliyom, birazdan gelicem", "Seni bekliyorum, birazdan geleceğim"),
    "stretching": ("Harikaaaa bir günnn", "Harika bir gün"),
    "stretching past any word's length": ("Ç" + "o" * 60 + "k iyi", "Çok iyi"),
    "spelling": ("Herkez yanlız kaldı", "Herkes yalnız kaldı"),
    "a phrase": ("Gorusuruz kib :)", "Görüşürüz kendine iyi bak :)"),
    "clitics": ("Yarın gelecekmisin, banada söyle", "Yarın gelecek misin, bana da söyle"),
    "a question's vowel": ("Bu saksı mi, yoksa tabure mi", "Bu saksı mı, yoksa tabure mi"),
    "a capital without its dot": ("Insanlar Izmir'de", "İnsanlar İzmir'de"),
    "a split": ("Hicbirsey bilmiyorum", "Hiçbir şey bilmiyorum"),
    "a merge": ("Bir kaç gün sonra", "Birkaç gün sonra"),
    "a name and its loose suffix": ("Dun Konya ya gittik", "Dün Konya'ya gittik"),
    "spaced letters": ("Bu c o k g u z e l olmuş", "Bu çok güzel olmuş"),
    "names": ("Annem izmirde, babam trabzonda", "Annem İzmir'de, babam Trabzon'da"),
    "an acronym's suffix": ("Bu oyuncu gsye gelir", "Bu oyuncu GS'ye gelir"),
    "a number's suffix": ("Saat 5te gel", "Saat 5'te gel"),
    "shouting": ("YARIN ISTANBULA GIDIYORUZ", "Yarın İstanbul'a gidiyoruz"),
    "sentence starts": ("geldim. sen neredesin? bekliyorum", "Geldim. Sen neredesin? Bekliyorum"),
    "look-alikes": ("Bu çοk güzеl bir ßebek", "Bu çok güzel bir bebek"),  # noqa: RUF001 - Greek and Cyrillic on purpose
    "decomposed letters": (unicodedata.normalize("NFD", "Güneş doğdu"), "Güneş doğdu"),
}
RIGHT = {
    "true doubles": "Elli bakkal teşekkür etti",
    "a name before `ya da`": "Bence Konya ya da Bursa olsun :)",
    "words that could be one": "İki ülke de tek bir şart koydu",
    "an English `I`": "Dün what I want dedi",
    "currencies": "Fiyatı US$ 10 oldu",
    "links, paths and code": "Bak ornek.de/cok C:\\Users\\gul /home/gul/sey {{sifre}} `sey` <br/> u/kullanici",
    "link vowels": "Kur'an-ı Kerim ve Divan-ı Hümayun",
    "ordinals and list markers": "Bu XIX. yüzyılda, II. bölümde, a) ve ii) maddelerinde geçer",
    "a quoted cry": "Ne güzel! dedi.",
    "a careful writer's capitals": "Dün İYİ Parti, COVID-19 için Müşteri Hizmetleri'ni aradı.",
    "a locative": "Anahtar bende, çanta evde",
    "an unseen inflection": "Gözlemleyemeyeceklerimizdenmiş",
    "acronyms and brands": "TRT ile YouTube anlaştı, Instagram çöktü",
    "circumflexes": "Kâğıt hâlâ dükkânda",
    "English words": "Bu hafta deadline var, please acele et",
    "German words": "Yarın gelirim aber ich habe keine Zeit",
    "other scripts": "Bize привет ve καλημέρα ve مرحبا dedi",
    "accented names": "Dün José ile Beyoncé geldi",
    "key-mashing": "Çok iyi sjsjsjsj ahahahah",
    "abbreviated swearing": "Yine kaçtı amk",
    "an abbreviation's full stop": "Elma, armut vb. meyveler aldık",
}


@pytest.mark.parametrize(("noisy", "standard"), FIXES.values(), ids=FIXES)
def test_noise_is_fixed(normalizer, noisy, standard):
    assert normalizer.normalize(noisy).text == standard


@pytest.mark.parametrize("text", RIGHT.values(), ids=RIGHT)
def test_right_text_is_left_alone(normalizer, text):
    assert normalizer.normalize(text).edits == []


@pytest.mark.parametrize(
    "text", ["i am not sure about this one", "das ist wirklich eine gute idee", "как дела сегодня"]
)
def test_a_post_in_another_language_passes_untouched(normalizer, text):
    result = normalizer.normalize(text)
    assert (result.foreign, result.text) == (True, text)


def test_the_seq2seq_fixes_a_word_that_no_table_holds(normalizer):
    noisy, standard = "fotograflayamiyoruz", "fotoğraflayamıyoruz"
    assert normalizer.lexicon.find(noisy) is normalizer.lexicon.find(standard) is None
    (edit,) = normalizer.normalize(f"Kuşları {noisy}").edits
    assert (edit.replacement, edit.method) == (standard, "seq2seq")
