"""Trains both character models alike, and compares them alone on the dev words. Needs the train extra."""

import argparse
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.accuracy import CLEAN, MIXED, TEST2019, TWEETS
from benchmarks.report import SHARED, print_markdown
from durula.normalizer.bundle.seq2seq import Seq2Seq
from durula.normalizer.text import turkish
from durula.training.data.labelled import read_gold_posts
from durula.training.inputs import open_word_stages
from durula.training.neural.seq2seq import ARCHITECTURES, train_seq2seq
from durula.training.recipe import Recipe


def measure(architecture, examples, count, pairs):
    started = time.process_time()
    with TemporaryDirectory() as folder:
        model = Seq2Seq(train_seq2seq(examples, architecture, count, 0, Path(folder, "state")))
    trained = time.process_time()
    readings = model.read([noisy for noisy, _ in pairs])
    batched = time.process_time()
    for noisy in readings:
        model.read([noisy])
    seconds = batched - trained, time.process_time() - batched

    def share_right(noisy_ones):
        some = [pair for pair in pairs if (pair[0] != pair[1]) == noisy_ones]
        return f"{sum(list(readings[noisy].scores)[:1] == [right] for noisy, right in some) / len(some):.1%}"

    costs = [f"{spent / len(readings) * 1e6:.0f}" for spent in seconds]
    return [architecture, share_right(True), share_right(False), *costs, f"{(trained - started) / 60:.1f}"]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path, help="the checkpoints of `durula train`, which are built if missing")
    parser.add_argument("--data", type=Path, default=SHARED, help="the folder that has corpus/ and gold/")
    parser.add_argument("--examples", type=int, default=1_000_000)
    options = parser.parse_args()
    gold = options.data / "gold"
    dev = tuple(gold / name for name in (TEST2019, TWEETS, MIXED, CLEAN))
    recipe = Recipe(options.data / "corpus", gold / "turkishtweets.train.norm", dev)
    examples = open_word_stages(recipe, options.work).first_examples()
    words = [word for path in dev[:2] for post in read_gold_posts(path) for word in post.words()]
    pairs = sorted({(turkish.shorten_runs(form), right) for _, form, right in words})
    header = ["", "Noisy forms fixed", "Right forms kept", "µs a word, batched", "µs, alone", "CPU minutes to train"]
    print_markdown(header, [measure(name, examples, options.examples, pairs) for name in ARCHITECTURES])


if __name__ == "__main__":
    main()
