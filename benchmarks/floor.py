"""Fails if the shipped model scores under its floor, or if its scorer and the reference scorer disagree.

python -m benchmarks.floor FOLDER    the folder that has gold/, cases.tsv and tools/score.py
"""

import csv
import json
import shlex
import subprocess
import sys
from pathlib import Path

from benchmarks.accuracy import CLEAN, MIXED, TEST2019, TWEETS
from durula.normalizer import Normalizer
from durula.normalizer.evaluation import evaluate

# About a point under what the shipped bundle scores: a guard against falling back.
LEAST_ERR = {(TEST2019, "caseless"): 82.5, (TEST2019, "cased"): 78, (TWEETS, "caseless"): 86}
MOST_DAMAGE = {(TWEETS, "caseless"): 1.0, (MIXED, "caseless"): 3.0, (CLEAN, "caseless"): 0.25, (CLEAN, "cased"): 0.5}
LEAST_CASES = 28


def checks(shared):
    normalizer = Normalizer.load()
    scores = {name: evaluate(normalizer, shared / "gold" / name) for name in (TEST2019, TWEETS, MIXED, CLEAN)}
    for (name, case), least in LEAST_ERR.items():
        yield (err := scores[name][case]["err"]) >= least, f"{name}, {case}: ERR {err}, at least {least}"
    for (name, case), most in MOST_DAMAGE.items():
        yield (
            (damage := scores[name][case]["right_damaged"]) <= most,
            f"{name}, {case}: {damage}% damaged, at most {most}",
        )
    with (shared / "cases.tsv").open(encoding="utf-8", newline="") as file:
        _, *cases = csv.reader(file, delimiter="\t", quoting=csv.QUOTE_NONE)
    right = sum(normalizer.normalize(text).text == wanted for _, text, wanted in cases)
    yield right >= LEAST_CASES, f"{right} of {len(cases)} cases are right, at least {LEAST_CASES}"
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
