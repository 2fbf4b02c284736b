"""Times Durula's interfaces and its peers side by side, each post once, from a cold cache."""

import argparse
import os
import platform
import random
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path

from benchmarks import accuracy, contenders, worker
from benchmarks.report import SHARED, print_markdown, read_posts
from durula.normalizer import Normalizer
from durula.normalizer.text import turkish

# It takes a minute for these.
_ZEMBEREK_POSTS = 1000
_BATCH, _COMMAND, _WORKER, _SINGLE = "`normalize_batch`", "`durula normalize`", "`durula worker`", "`normalize`"


def run_command(posts, *options):
    """CPU seconds and wall seconds of a whole `durula normalize` process, with its children."""
    with tempfile.NamedTemporaryFile("w", encoding="utf-8", suffix=".txt") as file:
        file.writelines(f"{post}\n" for post in posts)
        file.flush()
        before, started = _children_cpu_seconds(), time.perf_counter()
        command = [sys.executable, "-m", "durula.cli", "normalize", file.name, *options]
        subprocess.run(command, stdout=subprocess.DEVNULL, check=True)
        return _children_cpu_seconds() - before, time.perf_counter() - started


def _children_cpu_seconds():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def compare(posts, rounds, zemberek_python):
    """Posts per CPU-second by contender. Rounds take turns, so that a busy spell slows all alike."""
    figures = defaultdict(list)
    for _ in range(rounds):
        akana, single = contenders.run("akana", posts), contenders.run("durula", posts)
        start_up, one_word = run_command(["slm"])
        whole = run_command(posts)[0]
        seconds = {
            _BATCH: contenders.run("durula batch", posts)["cpu_seconds"],
            _COMMAND: whole - start_up,
            f"{_COMMAND}, with its start-up": whole,
            f"{_COMMAND} `--workers 2`": run_command(posts, "--workers", "2")[0] - start_up,
            _WORKER: len(posts) / worker.posts_per_cpu_second(posts),
            _SINGLE: single["cpu_seconds"],
            f"akana {akana['version']}": akana["cpu_seconds"],
        }
        for name, spent in seconds.items():
            figures[name].append(len(posts) / spent)
        figures["p99"].append(single["p99_ms"])
        figures["one word"].append(one_word)
    speeds = {name: statistics.median(values) for name, values in figures.items()}
    p99, one_word, akana_speed = speeds.pop("p99"), speeds.pop("one word"), speeds[f"akana {akana['version']}"]
    if zemberek_python:
        zemberek = contenders.run("zemberek-python", some := posts[:_ZEMBEREK_POSTS], zemberek_python)
        speeds[f"zemberek-python {zemberek['version']}"] = len(some) / zemberek["cpu_seconds"]
    rows = [[name, f"{speed:,.0f}", f"{speed / akana_speed:.2f}"] for name, speed in speeds.items()]
    print_markdown(["", "Posts per CPU-second", "Times akana"], rows)
    print(f"`normalize` p99: {p99:.2f} ms. `durula normalize` on one word, whole process: {one_word:.2f} s.\n")
    return speeds


def unlike_inputs(posts, shared):
    chance = random.Random(0)
    words = [word for post in posts for word in post.split()]
    without_turkish_letters = str.maketrans("çğıöşüÇĞİÖŞÜ", "cgiosuCGIOSU")
    inputs = {
        "The posts, in ASCII": [post.translate(without_turkish_letters) for post in posts],
        "The posts, shouted": [turkish.upper(post) for post in posts],
        "The posts, joined by tens": [" ".join(posts[start : start + 10]) for start in range(0, len(posts), 10)],
        "One-word posts": chance.sample(words, len(posts)),
        "English (Python's manual)": _english(),
    }
    for name, source in (("News", "clean/news_fakereal"), ("Forum entries", "noisy/eksi_debe")):
        if (path := shared / f"corpus/{source}.txt.xz").exists():
            inputs[f"{name} (seen in training)"] = read_posts(path)[: len(posts) // 3]
    rows = []
    for name, texts in {"The posts": posts, **inputs}.items():
        count = sum(len(text.split()) for text in texts)
        ours, theirs = (count / contenders.run(each, texts)["cpu_seconds"] for each in ("durula batch", "akana"))
        rows.append([name, f"{count / len(texts):.0f}", f"{ours:,.0f}", f"{ours / theirs:.2f}"])
    print_markdown(["Input", "Words a post", "Words per CPU-second", "Times akana"], rows)


def _english():
    from pydoc_data.topics import topics

    return [" ".join(part.split()) for topic in topics.values() for part in topic.split("\n\n") if len(part) > 60]


def scaling(posts):
    def seconds(texts):
        return contenders.run("durula batch", texts)["cpu_seconds"]

    tenth = len(posts) // 10
    start_up = run_command(["slm"])[0]
    file_ratio = (run_command(posts)[0] - start_up) / (run_command(posts[:tenth])[0] - start_up)
    length_ratio = seconds([" ".join(posts[start::tenth]) for start in range(tenth)]) / seconds(posts[:tenth])
    print(f"10 times the file: {file_ratio:.1f} times the time. 10 times the post length: {length_ratio:.1f} times.\n")


def stages(posts):
    normalizer = Normalizer.load()
    words = sum(result.words for result in normalizer.normalize_batch(posts))
    usage = normalizer.usage
    spent = {"lookup": usage.lookup_seconds, "seq2seq": usage.seq2seq_seconds, "choose": usage.choose_seconds}
    print_markdown(["Stage", "Share"], [[name, f"{part / sum(spent.values()):.0%}"] for name, part in spent.items()])
    print(
        f"The cache missed {usage.cache_misses / usage.cache_lookups:.0%} of chunks, "
        f"and the seq2seq read {usage.seq2seq_words / words:.1%} of words.\n"
    )


def plot(speeds, gold, zemberek_python, path):
    import matplotlib.pyplot as plt

    plt.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "durula"})
    figure, axes = plt.subplots(figsize=(6, 3.4), layout="constrained")
    for name, scores in accuracy.score_contenders([gold], zemberek_python).items():
        speed = next(speed for label, speed in speeds.items() if label.startswith(_BATCH if name == "Durula" else name))
        point = speed, scores[gold.name]["caseless"]["err"]
        axes.plot(*point, "o", markersize=9)
        axes.annotate(name, point, (0, 9), textcoords="offset points", ha="center")
    axes.set(xscale="log", xlim=(3, 1e5), ylim=(0, 100), xlabel="Posts per CPU-second", ylabel="Caseless ERR, %")
    axes.set_title(f"Accuracy on {gold.stem} against speed")
    axes.grid(alpha=0.3)
    figure.savefig(path, metadata={"Date": None, "Creator": None})


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("posts", nargs="?", default=SHARED / "corpus/bench/posts.txt.xz", help="one a line, or .xz")
    parser.add_argument("--zemberek-python", metavar="PYTHON", help="an interpreter that has zemberek-python")
    parser.add_argument("--rounds", type=int, default=3, help="the median of these is reported")
    parser.add_argument("--plot", type=Path, metavar="FILE", help="draw accuracy against speed")
    options = parser.parse_args()
    if not Path(options.posts).exists():
        parser.error(f"{options.posts} does not exist; name a file of posts: make bench POSTS=FILE")
    posts = read_posts(options.posts)
    if len(posts) < _ZEMBEREK_POSTS:
        parser.error(f"it takes at least {_ZEMBEREK_POSTS:,} posts to tell their time from start-up's")
    # Idle BLAS threads spin, and would be charged to whoever imports numpy.
    os.environ["OPENBLAS_NUM_THREADS"] = "1"

    print(f"{len(posts):,} posts; Python {platform.python_version()}; {os.cpu_count()} {platform.machine()} cores\n")
    speeds = compare(posts, options.rounds, options.zemberek_python)
    unlike_inputs(posts, SHARED)
    scaling(posts)
    stages(posts)
    if options.plot:
        plot(speeds, SHARED / "gold/turkishtweets.test.norm", options.zemberek_python, options.plot)


if __name__ == "__main__":
    main()
