import pytest

from durula.normalizer import DictionaryError

LINES = "trendyol\tTrendyol\ncok\tcok\nılık\tsıcak\nist hvl\tİstanbul Havalimanı\nayfon\tiPhone\nak\tAK\nb2b\tB2B\n"
LINES += 'abd\tABD\namerika\tABD\nZorbitel\tZorbitel\ndr.\tdoktor\nali\tAli\nhg\t"hoş geldin, dostum"\n'
LINES += "turkcell\tTurkcell\nc++\tC++\nsok market\tŞok Market\n"


@pytest.fixture
def load(normalizer, tmp_path):
    def with_lines(content):
        path = tmp_path / "words.tsv"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return normalizer.with_dictionary(path)

    return with_lines


@pytest.mark.parametrize(
    ("text", "written"),
    [
        ("Bu cok guzel", "Bu cok güzel"),
        ("Hava ILIK bugun", "Hava sıcak bugün"),
        ("ılık bir gün", "Sıcak bir gün"),
        ("Yarin ist hvl kapali", "Yarın İstanbul Havalimanı kapalı"),
        ("ayfon aldim", "iPhone aldım"),
        ("Bunu trendyoldan aldim", "Bunu Trendyol'dan aldım"),
        ("Bunu TRENDYOL'DAN aldim", "Bunu Trendyol'dan aldım"),
        ("Bu ABD'nin, o amerikanin", "Bu ABD'nin, o ABD'nin"),
        ("Bu Zorbitel, o zorbitelden", "Bu Zorbitel, o Zorbitel'den"),
        ("Bugun dr. geldi, Dr.x gelmedi", "Bugün doktor geldi, Dr.x gelmedi"),
        ("Sunu alin, hg", "Şunu alın, hoş geldin, dostum"),
        ("Millet akın etti", "Millet akın etti"),
        ("Hattı turkcell den aldim", "Hattı Turkcell'den aldım"),
        ("Bunu sok markette gordum", "Bunu Şok Market'te gördüm"),
        ("En iyisi c++! (bence c++)", "En iyisi C++! (bence C++)"),
        ("Yeni b2b sitesi", "Yeni B2B sitesi"),
        ("Bak @trendyol #trendyol trendyol.com", "Bak @trendyol #trendyol trendyol.com"),
    ],
)
def test_the_dictionary_wins_over_the_model(load, text, written):
    assert load(LINES).normalize(text).text == written


def test_a_file_as_a_spreadsheet_saves_it_reads_the_same(load):
    saved = "\ufeffForm\tReplacement\r\n\t\r\n" + LINES.replace("\n", " \t\r\n\r\n")
    text = "ist hvl cok ILIK, trendyoldan ayfon al"
    assert load(saved).normalize(text) == load(LINES).normalize(text)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("a\tb\nslm selam\n", "line 2: expected a form, one tab"),
        ("a\tb\tc\n", "line 1: expected a form, one tab"),
        ("slm\tselam\n\nSLM\tmerhaba\n", "line 3: line 1 gives this form another"),
        ("a\tb\nsey\tşey\n".encode("cp1254"), "line 2: not UTF-8"),
    ],
)
def test_a_mistake_names_its_line(load, content, message):
    with pytest.raises(DictionaryError, match=message):
        load(content)


def test_the_id_follows_the_content(load, normalizer):
    assert normalizer.dictionary_id is None
    assert load(LINES).dictionary_id == load(LINES).dictionary_id != load("a\tb\n").dictionary_id
