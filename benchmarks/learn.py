"""Plants invented brands and slang in real posts, and scores what `durula learn` proposes for them.

python -m benchmarks.learn POSTS --plants tuning
"""

import argparse
import random
import re
import resource
import subprocess
import sys
from typing import NamedTuple

from benchmarks.report import print_markdown, read_posts
from durula.normalizer.text import turkish


class Plants(NamedTuple):
    seed: int
    brands: str
    slang: dict[str, str]


# Thresholds were set on `tuning` alone. Five brands are a letter from a word, and three end in de or da.
PLANTS = {
    "tuning": Plants(
        1,
        "zamanu güzelo haberx çocuq akşamo paketde bulutda gelde zorvia tıkkargo",
        {
            "gğzeel": "güzel",
            "zmaan": "zaman",
            "şimdık": "şimdi",
            "tşekürlr": "teşekkürler",
            "bugünk": "bugün",
            "gerçkn": "gerçekten",
            "sadeje": "sadece",
            "günaydoş": "günaydın",
            "lütfn": "lütfen",
            "çünküs": "çünkü",
        },
    ),
    "held-out": Plants(
        2,
        "hayatu sabaho yemex dünyo mutlo sepetde cepimda kolayde vendura hopmarket",
        {
            "arkdaj": "arkadaş",
            "bnece": "bence",
            "hayrlu": "hayırlı",
            "istiyrm": "istiyorum",
            "bazn": "bazen",
            "kardşim": "kardeşim",
            "inşlah": "inşallah",
            "böylö": "böyle",
            "sonrq": "sonra",
            "herkeş": "herkes",
        },
    ),
}
FEWEST_USES, MOST_USES = 24, 48
# Each brand draws its own habits from these ranges, so some have hardly any mark of a name.
CAPITAL_SHARE, SUFFIX_SHARE, APOSTROPHE_SHARE = (0.05, 0.4), (0.1, 0.5), (0.1, 0.5)
SHOUTED_SHARE, APART_SHARE = 0.03, 0.15
SUFFIXES = ["dan", "da", "a", "ın", "ı", "yla"]


def plant(posts, plants, unmarked):
    """Slang takes its word's place, in at most half of that word's posts. A brand goes between any two words."""
    chance, posts = random.Random(plants.seed), list(posts)
    for slang, word in plants.slang.items():
        pattern = re.compile(rf"(?<![\w#@])(?:{word}|({turkish.capitalize(word)}))(?![\w'’])")
        having = [index for index, post in enumerate(posts) if pattern.search(post)]
        for index in chance.sample(having, min(chance.randint(FEWEST_USES, MOST_USES), len(having) // 2)):
            match = pattern.search(post := posts[index])
            posts[index] = (
                post[: match.start()] + (turkish.capitalize(slang) if match[1] else slang) + post[match.end() :]
            )
    for brand in plants.brands.split():
        habits = [chance.uniform(*shares) for shares in (CAPITAL_SHARE, SUFFIX_SHARE, APOSTROPHE_SHARE)]
        for index in chance.sample(range(len(posts)), chance.randint(FEWEST_USES, MOST_USES)):
            words = posts[index].split()
            words.insert(chance.randint(0, len(words)), brand if unmarked else written(brand, chance, *habits))
            posts[index] = " ".join(words)
    return posts


def written(brand, chance, capital_share, suffix_share, apostrophe_share):
    text = turkish.capitalize(brand) if chance.random() < capital_share else brand
    if chance.random() < suffix_share:
        joints = {"'": apostrophe_share, " ": APART_SHARE, "": 1 - apostrophe_share - APART_SHARE}
        text += chance.choices(list(joints), list(joints.values()))[0] + turkish.attach(brand, chance.choice(SUFFIXES))
    return turkish.upper(text) if chance.random() < SHOUTED_SHARE else text


def proposed_for(posts):
    command = [sys.executable, "-m", "durula.cli", "learn", "-"]
    done = subprocess.run(command, input="\n".join(posts), stdout=subprocess.PIPE, encoding="utf-8", check=True)
    return dict(turkish.lower(line).split("\t") for line in done.stdout.splitlines()[1::2])


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("posts", help="real posts, one a line")
    parser.add_argument("--plants", choices=PLANTS, default="held-out")
    parser.add_argument("--skip", type=int, default=0, help="posts to skip")
    parser.add_argument("--count", type=int, default=15_000, help="posts to use")
    parser.add_argument("--unmarked", action="store_true", help="give brands no capital and no suffix at all")
    options = parser.parse_args()
    plants = PLANTS[options.plants]
    lines = proposed_for(plant(read_posts(options.posts)[options.skip :][: options.count], plants, options.unmarked))
    brands = plants.brands.split()
    right = {brand: brand for brand in brands} | plants.slang
    print_markdown(["Plant", "Right", "Proposed"], [[form, right[form], lines.get(form, "-")] for form in right])
    replaced = [form for form, line in lines.items() if line != form]
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    figures = {
        "Brands protected": sum(lines.get(brand) == brand for brand in brands),
        "Brands replaced, with or without a suffix": sum(
            any(form.startswith(brand) for form in replaced) for brand in brands
        ),
        "Slang given the right word": sum(lines.get(form) == word for form, word in plants.slang.items()),
        "Slang given a wrong word, or protected": sum(
            lines.get(form, word) != word for form, word in plants.slang.items()
        ),
        "Other proposals": len(lines.keys() - right.keys()),
        "CPU seconds": f"{used.ru_utime + used.ru_stime:.1f}",
        "Peak memory, MB": used.ru_maxrss // 1024,
    }
    print_markdown(["Figure", "Value"], figures.items())


if __name__ == "__main__":
    main()
