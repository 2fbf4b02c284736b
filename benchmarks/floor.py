"""Fails if the shipped model scores under its floor, or if its scorer and the reference scorer disagree.

python -m benchmarks.floor FOLDER    the folder that has gold/, cases.tsv and tools/score.py
"""

import json
import shlex
import subprocess
import sys
from pathlib import Path

from benchmarks import sentences
from benchmarks.accuracy import CLEAN, MIXED, TEST2019, TWEETS
from benchmarks.report import read_posts
from durula.normalizer import Normalizer
from durula.normalizer.evaluation import evaluate

TYPOS = "typos.dev.norm"

# A little worse than what the shipped bundle scores: a guard against falling back.
LEAST_ERR = {(TEST2019, "caseless"): 82.5, (TEST2019, "cased"): 78, (TWEETS, "caseless"): 86.5, (TYPOS, "caseless"): 72}
MOST_DAMAGE = {(TWEETS, "caseless"): 0.8, (MIXED, "caseless"): 1.2, (CLEAN, "caseless"): 0.2, (CLEAN, "cased"): 0.25}
LEAST_CASES = {"released cases": 95, "newer cases": 75, "right forms of the newer cases": 97}
MOST_WRONG_LETTERS, LEAST_F1 = 9, {"clitics": 90, "capitals": 86}


def checks(shared):
    normalizer = Normalizer.load()
    scores = {name: evaluate(normalizer, shared / "gold" / name) for name in (TEST2019, TWEETS, MIXED, CLEAN, TYPOS)}
    for (name, case), least in LEAST_ERR.items():
        yield (err := scores[name][case]["err"]) >= least, f"{name}, {case}: ERR {err}, at least {least}"
    for (name, case), most in MOST_DAMAGE.items():
        yield (
            (damage := scores[name][case]["right_damaged"]) <= most,
            f"{name}, {case}: {damage}% damaged, at most {most}",
        )
    for (name, least), outcomes in zip(LEAST_CASES.items(), sentences.cases(normalizer, shared), strict=True):
        yield (share := sentences.share_right(outcomes)) >= least, f"{name}: {share:.1f}% right, at least {least}"
    restored = sentences.restored(normalizer, shared, read_posts(shared / "gold/edited.dev.txt"))
    wrong = restored["letters"]["wrong_per_1000"]
    yield wrong <= MOST_WRONG_LETTERS, f"{wrong} wrong letters per 1,000 words, at most {MOST_WRONG_LETTERS}"
    for name, least in LEAST_F1.items():
        yield (f1 := restored[name]["f1"]) >= least, f"{name}: F1 {f1}, at least {least}"
    command = shlex.join([sys.executable, "-m", "durula.cli", "normalize"])
    scorer = [sys.executable, shared / "tools/score.py", shared / "gold" / TEST2019, "--run", command]
    reference = json.loads(subprocess.run(scorer, stdout=subprocess.PIPE, check=True).stdout)
    yield all(scores[TEST2019][case] == figures for case, figures in reference.items()), "the reference scorer agrees"


def main():
    results = list(checks(Path(sys.argv[1])))
    for passed, line in results:
        print("ok    " if passed else "FAILED", line)
    sys.exit(not all(passed for passed, _ in results))


if __name__ == "__main__":
    main()
