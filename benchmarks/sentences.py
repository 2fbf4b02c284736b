"""The measures that need a whole sentence, and those of harm. Needs the folder that has gold/, tools/ and cases.tsv."""

import argparse
import csv
import random
import re
import runpy
from pathlib import Path

from benchmarks.report import SHARED, print_markdown, read_posts
from durula.normalizer import Normalizer
from durula.normalizer.evaluation import evaluate
from durula.normalizer.gold import raw_text, read_gold
from durula.normalizer.text import turkish

DATA = Path(__file__).parent / "data"
# The first rows of cases.tsv are those that release 0.1.1 was built to pass.
_RELEASED_CASES = 30
_ASCII = str.maketrans("çğıöşü", "cgiosu")
_TENSE = "(?:[ae]d[ıi]|[ıiuü]yor|[ae]y[ae]c|[ae]z|[ae]m[ıi]ş)"
_NEGATIVE_VERB = re.compile(rf"(?<![\w'’])[a-zçğıöşü]{{2,}}m{_TENSE}[a-zçğıöşü]*(?![\w'’])")
_POSITIVE_VERB = re.compile(r"(?<![\w'’])[a-zçğıöşü]{2,}(?:[dt][ıiuü]|[ıiuü]yor|[ae]c[ae][kğ])[a-zçğıöşü]{0,3}(?=\W*$)")
_LOOSE = re.compile(r"(?<=[^\W\d_]{2}) (d[ae])(?![\w'’-])")
_LOCATIVE = re.compile(r"(?<=[^\W\d_]{3})([dt][ae])(?![\w'’-])")


def texts(normalizer, posts):
    return [result.text for result in normalizer.normalize_batch(posts)]


def restored(normalizer, shared, lines, report=lambda _: None):
    """The reference tool's three tests, in this process."""
    tests = runpy.run_path(shared / "tools/restore.py")["TESTS"]
    return {
        name: measure(list(zip(lines, texts(normalizer, list(map(spoil, lines))), strict=True)), report)
        for name, (spoil, measure) in tests.items()
    }


def hard_clitics(normalizer):
    """Each sentence has one `de` or `da` written the wrong way. It counts if the whole sentence comes back."""
    chance, pairs = random.Random(0), []
    for line in read_posts(DATA / "clitics.txt"):
        faults = [line[: each.start()] + each[1] + line[each.end() :] for each in _LOOSE.finditer(line)]
        faults += [f"{line[: each.start()]} {line[each.start() :]}" for each in _LOCATIVE.finditer(line)]
        pairs += [(chance.choice(faults), line)] if faults else []
    return _mended(normalizer, pairs)


def _mended(normalizer, pairs):
    outputs = texts(normalizer, [typed for typed, _ in pairs])
    return [(typed, output, right) for (typed, right), output in zip(pairs, outputs, strict=True)]


def share_right(outcomes):
    return 100 * sum(output == right for _, output, right in outcomes) / len(outcomes)


def read_cases(shared):
    with (shared / "cases.tsv").open(encoding="utf-8", newline="") as file:
        _, *cases = csv.reader(file, delimiter="\t", quoting=csv.QUOTE_NONE)
    return [(typed, right) for _, typed, right in cases]


def cases(normalizer, shared):
    """The released cases, the newer ones, and the newer ones' right forms."""
    pairs = read_cases(shared)
    newer = pairs[_RELEASED_CASES:]
    parts = pairs[:_RELEASED_CASES], newer, [(right, right) for _, right in newer]
    return [_mended(normalizer, part) for part in parts]


def negation_flips(normalizer, lines, pattern):
    """A verb loses its Turkish letters and some vowels. Gives each outcome, and whether it was turned around."""
    chance, outcomes = random.Random(0), []
    for line in lines:
        if verb := pattern.search(line):
            head, tail = verb[0][:2], verb[0][2:-1]
            clipped = head + "".join(each for each in tail if each not in turkish.VOWELS or chance.random() < 0.5)
            typed = (clipped + verb[0][-1]).translate(_ASCII)
            edits = normalizer.normalize(line[: verb.start()] + typed + line[verb.end() :]).edits
            written = next((edit.replacement for edit in edits if edit.start == verb.start()), typed).lower()
            was, now = (bool(_NEGATIVE_VERB.search(word)) for word in (verb[0], written))
            is_flipped = was != now and (written.count("m") < verb[0].count("m") if was else True)
            if len(typed) < len(verb[0]):
                outcomes.append((typed, written, verb[0], is_flipped))
    return outcomes


def share_flipped(outcomes):
    return 100 * sum(is_flipped for *_, is_flipped in outcomes) / len(outcomes)


def changed_again(normalizer, posts):
    once = texts(normalizer, posts)
    return [(first, second) for first, second in zip(once, texts(normalizer, once), strict=True) if first != second]


def figures(normalizer, shared):
    gold = shared / "gold"
    edited = read_posts(gold / "edited.dev.txt")
    restore, typos = restored(normalizer, shared, edited), evaluate(normalizer, gold / "typos.dev.norm")["caseless"]
    _, newer, right_forms = cases(normalizer, shared)
    correct = edited + [raw_text(post) for post in read_gold(gold / "clean.dev.norm")]
    negative, positive = (negation_flips(normalizer, correct, verbs) for verbs in (_NEGATIVE_VERB, _POSITIVE_VERB))
    posts, foreign = read_posts(shared / "corpus/bench/posts.txt.xz"), read_posts(DATA / "other_languages.txt")
    return {
        "Wrong Turkish letters per 1,000 words": restore["letters"]["wrong_per_1000"],
        "`de`, `da` and `ki` set apart, F1": restore["clitics"]["f1"],
        "Capitals, F1": restore["capitals"]["f1"],
        "Capitals, precision": restore["capitals"]["precision"],
        "Typos in lone words fixed, %": typos["noisy_fixed"],
        "Right lone words damaged, %": typos["right_damaged"],
        "Hard `de` and `da` sentences mended, %": share_right(hard_clitics(normalizer)),
        "Hard cases mended, %": share_right(newer),
        "Their right forms left alone, %": share_right(right_forms),
        f"Of {len(negative)} clipped negative verbs, % turned around": share_flipped(negative),
        f"Of {len(positive)} clipped positive verbs, % turned around": share_flipped(positive),
        "Posts in other languages left alone, %": share_right(_mended(normalizer, [(post, post) for post in foreign])),
        "Tweets that a second pass changes, %": 100 * len(changed_again(normalizer, posts)) / len(posts),
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", nargs="?", type=Path, default=SHARED)
    parser.add_argument("--model", type=Path, help="a bundle other than the shipped one")
    options = parser.parse_args()
    measured = figures(Normalizer.load(options.model), options.data)
    print_markdown(["", "Durula"], [[name, f"{value:.2f}"] for name, value in measured.items()])


if __name__ == "__main__":
    main()
