"""Scores Durula beside its peers, then each of its methods alone and left out."""

import argparse
from pathlib import Path

from benchmarks import contenders
from benchmarks.report import SHARED, print_markdown
from durula.normalizer import Normalizer
from durula.normalizer.candidate import METHODS
from durula.normalizer.evaluation import evaluate, score
from durula.normalizer.gold import raw_text, read_gold

TEST2019, TWEETS, UNTUNED = "test2019.dev.norm", "turkishtweets.dev.norm", "turkishtweets.test.norm"
MIXED, CLEAN = "trde.dev.norm", "clean.dev.norm"

_HEADLINES = {
    "TurkishTweets test, caseless ERR": (UNTUNED, "caseless", "err"),
    "TurkishTweets test, right words damaged": (UNTUNED, "caseless", "right_damaged"),
    "TurkishTweets dev, caseless ERR": (TWEETS, "caseless", "err"),
    "TurkishTweets dev, right words damaged": (TWEETS, "caseless", "right_damaged"),
    "Test2019 dev, caseless ERR": (TEST2019, "caseless", "err"),
    "Test2019 dev, cased ERR": (TEST2019, "cased", "err"),
    "Test2019 dev, noisy words fixed, caseless": (TEST2019, "caseless", "noisy_fixed"),
    "Test2019 dev, noisy words fixed, cased": (TEST2019, "cased", "noisy_fixed"),
    "Turkish-German dev, right words damaged": (MIXED, "caseless", "right_damaged"),
    "Clean dev, words changed, caseless": (CLEAN, "caseless", "right_damaged"),
    "Clean dev, words changed, cased": (CLEAN, "cased", "right_damaged"),
}
_BINS = (0.4, 0.6, 0.8, 0.9, 0.99)


def score_contenders(golds, zemberek_python):
    """The scores of each contender, by the name of the gold file."""
    sets = {gold.name: read_gold(gold) for gold in golds}
    texts = [raw_text(post) for posts in sets.values() for post in posts]
    runs = {"Durula": contenders.run("durula batch", texts), "akana": contenders.run("akana", texts)}
    if zemberek_python:
        runs["zemberek-python"] = contenders.run("zemberek-python", texts, zemberek_python)
    scores = {}
    for name, run in runs.items():
        outputs = iter(run["outputs"])
        scores[name] = {gold: score(posts, [next(outputs) for _ in posts]) for gold, posts in sets.items()}
    return scores


def print_methods(folder):
    def figures(**options):
        normalizer = Normalizer.load(**options)
        return [evaluate(normalizer, folder / name)["caseless"] for name in (TEST2019, TWEETS)]

    whole, rows = figures(), []
    for method in METHODS:
        alone, without = figures(methods=[method]), figures(methods=set(METHODS) - {method})
        added = [f"{full['err'] - part['err']:+.1f}" for full, part in zip(whole, without, strict=True)]
        rows.append(
            [
                method,
                f"{alone[0]['noisy_fixed']:.1f}",
                " / ".join(f"{each['err']:.1f}" for each in alone),
                " / ".join(added),
            ]
        )
    print_markdown(["Method", "Alone: Test2019 noisy fixed", "Alone: ERR", "Adds to the rest: ERR"], rows)


def print_thresholds(folder):
    rows = []
    for threshold in _BINS:
        normalizer = Normalizer.load(min_confidence=threshold)
        tweets, clean = (evaluate(normalizer, folder / name)["caseless"] for name in (TWEETS, CLEAN))
        rows.append([threshold, tweets["noisy_fixed"], tweets["right_damaged"], clean["right_damaged"]])
    print_markdown(["`min_confidence`", "Noisy fixed", "Right damaged", "Clean words changed"], rows)


def print_calibration(folder):
    """Of the edits in each band of confidence, the share that the gold agrees with. Only Test2019 has cased gold."""
    spelling = _verdicts(
        Normalizer.load(case="keep"), read_gold(folder / TEST2019) + read_gold(folder / TWEETS), "caseless"
    )
    case = _verdicts(Normalizer.load(), read_gold(folder / TEST2019), "cased")
    kinds = [each for each in spelling if each[0].method != "case"], [each for each in case if each[0].method == "case"]
    rows = []
    for low, high in zip(_BINS, (*_BINS[1:], 1.001), strict=True):
        bands = [[right for edit, right in verdicts if low <= edit.confidence < high] for verdicts in kinds]
        cells = [f"{sum(band) / len(band):.0%} of {len(band)}" if band else "-" for band in bands]
        rows.append([f"{low} to {high:.2g}", *cells])
    print_markdown(["Confidence", "Spelling edits right", "Edits of case right"], rows)


def _verdicts(normalizer, posts, scored):
    verdicts = []
    for post in posts:
        edits, start = {(edit.start, edit.end): edit for edit in normalizer.normalize(raw_text(post)).edits}, 0
        for unit in post:
            end = start + len(" ".join(unit.raw))
            if edit := edits.get((start, end)):
                verdicts.append((edit, score([[unit]], [edit.replacement])[scored]["accuracy"] == 100))
            start = end + 1
    return verdicts


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("gold", nargs="?", type=Path, default=SHARED / "gold", help="the folder of gold files")
    parser.add_argument("--zemberek-python", metavar="PYTHON", help="an interpreter that has zemberek-python")
    options = parser.parse_args()
    golds = [options.gold / name for name in (TEST2019, TWEETS, UNTUNED, MIXED, CLEAN)]
    if missing := [gold for gold in golds if not gold.exists()]:
        parser.error(f"{missing[0]} does not exist")

    scores = score_contenders(golds, options.zemberek_python)
    rows = [
        [label, *(f"{figures[gold][case][key]:.2f}" for figures in scores.values())]
        for label, (gold, case, key) in _HEADLINES.items()
    ]
    print_markdown(["%", *scores], rows)
    classes = scores["Durula"][TEST2019]["classes"]
    rows = [[name, counts["words"], f"{counts['fixed'] / counts['words']:.0%}"] for name, counts in classes.items()]
    print_markdown(["Class of noise in Test2019 dev", "Words", "Fixed"], rows)
    print_methods(options.gold)
    print_thresholds(options.gold)
    print_calibration(options.gold)


if __name__ == "__main__":
    main()
