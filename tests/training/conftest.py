"""A tiny corpus, made of sentences put together from a few words."""

import random

import pytest

from durula.normalizer.text import turkish

WHO = ["Ayşe", "Çağrı", "öğretmen", "küçük çocuk", "komşumuz", "yaşlı şoför", "arkadaşım", "müdür"]
WHEN = ["bugün", "şimdi", "öğleden sonra", "her gün", "akşam", "sık sık"]
WHERE = ["çarşıya", "köprüye", "İzmir'e", "Ankara'ya", "bahçeye", "kütüphaneye", "köye", "düğüne", "mutfağa"]
HOW = ["çok hızlı", "yalnız", "güzel güzel", "koşarak", "üzgün", "sessizce"]
DOES = ["gidiyor", "dönüyor", "yürüyor", "taşınıyor", "uğruyor", "gidecek", "dönmüş", "koşuyor"]
ONLY_IN_GOLD = ["çiçekçiye", "gözlükçüye", "ışıklara", "üçüncüye", "şölene", "çöplüğe", "göçmenlere", "söğütlüğe"]
ASCII = str.maketrans("çğıöşüÇİ", "cgiosuCI", "'")


def sentence(chance, places=WHERE):
    return turkish.capitalize(" ".join(map(chance.choice, (WHO, WHEN, places, HOW, DOES))))


def typed(chance, word):
    if word.endswith("yor") and chance.random() < 0.4:
        word = word[:-1]
    return word.translate(ASCII) if chance.random() < 0.5 else word


def gold_text(chance, count, places):
    posts = [sentence(chance, places).split() for _ in range(count)]
    return "\n".join("".join(f"{typed(chance, word)}\t{word}\n" for word in post) for post in posts)


@pytest.fixture(scope="session")
def tiny_data(tmp_path_factory):
    folder, chance = tmp_path_factory.mktemp("data"), random.Random(0)
    noisy = [" ".join(typed(chance, word) for word in sentence(chance).split()) for _ in range(1500)]
    files = {
        "corpus/clean/stories.txt": "".join(f"{sentence(chance)}.\n" for _ in range(3000)),
        "corpus/noisy/posts.txt": "\n".join(noisy),
        "corpus/noisy/left_out.txt": "zırtapoz geldi\n" * 50,
        "corpus/lists/dictionary.txt": "gitmek [A:Voicing]\ndönmek\nyürümek\nkoşmak\nköy\nköprü\nbahçe\nçarşı\n",
        "train.norm": gold_text(chance, 400, WHERE + ONLY_IN_GOLD),
        "dev.norm": gold_text(chance, 40, WHERE),
        "test.norm": gold_text(chance, 60, WHERE),
    }
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")
    return folder
