"""Runs the stages, and assembles their results into a bundle."""

import csv
import hashlib
import shutil
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import orjson

from ..normalizer.bigrams import Bigrams
from ..normalizer.bundle import FORMAT_VERSION, MANIFEST, Bundle, checksum
from ..normalizer.engine import Normalizer
from ..normalizer.errors import DurulaError
from ..normalizer.evaluation import evaluate, read_gold
from ..normalizer.fallback import Proposer
from ..normalizer.lexicon import Lexicon
from ..normalizer.seq2seq import Seq2Seq
from .build.joins import JoinCounts, learn_merges
from .build.tables import write_lexicon, write_table
from .build.weights import fit_context, train_fallback, untrained_context
from .data.corpus import source_files, source_name
from .data.labelled import LABELS
from .neural.seq2seq import ARCHITECTURES
from .ranker.ranking import Entries, right_forms
from .stages import Recipe, Stages

DEFAULT_EXAMPLES = 8_000_000


def train(
    corpus: Path,
    gold: Path,
    dev: Sequence[Path],
    out: Path,
    work: Path | None = None,
    seed: int = 0,
    architecture: str = "tagger",
    examples: int | None = None,
    without: Sequence[str] = (),
) -> None:
    """Builds a bundle in `out`. A run with the same inputs resumes from the checkpoints in `work`."""
    recipe = Recipe(corpus, gold, tuple(dev), seed, architecture, examples or DEFAULT_EXAMPLES, tuple(without))
    _check(recipe, out)
    assemble(open_stages(recipe, work or out.resolve().with_name(f"{out.resolve().name}.work")), out)


def open_stages(recipe: Recipe, work: Path) -> Stages:
    checkpoints = work / _fingerprint(recipe)
    checkpoints.mkdir(parents=True, exist_ok=True)
    return Stages(recipe, checkpoints)


def assemble(stages: Stages, out: Path) -> None:
    with TemporaryDirectory(dir=stages.work) as scratch:
        tuning, final = Path(scratch, "tuning"), Path(scratch, "final")
        _write_base(stages, stages.entries | stages.unprompted_entries, tuning)
        _fit_run_time_parts(stages, tuning)
        _write_base(stages, stages.entries, final)
        for name in ("fallback.onnx", "context.json", "merges.json"):
            shutil.copy(tuning / name, final)
        _write_manifest(final, {})
        normalizer = Normalizer.load(final)
        scores = {path.name: evaluate(normalizer, path) for path in stages.recipe.dev}
        for figures in scores.values():
            del figures["classes"]
        _write_manifest(final, {"sources": _sources(stages.recipe), "dev_scores": scores})
        # Files are unlinked, never rewritten, since a running process may have them mapped.
        shutil.rmtree(out, ignore_errors=True)
        shutil.copytree(final, out)


def _write_base(stages: Stages, entries: Entries, folder: Path) -> None:
    folder.mkdir()
    write_lexicon(folder, stages.vocabulary, stages.words, stages.foreign_odds, entries, stages.language_model)
    (folder / "seq2seq.onnx").write_bytes(stages.seq2seq)


def _fit_run_time_parts(stages: Stages, folder: Path) -> None:
    """These learn through the library's own code, so that they see just what it will show them."""
    lexicon, seed = Lexicon(Bundle(folder)), stages.recipe.seed
    rights = right_forms(stages.posts_outside(0) + stages.synthetic_posts[1])
    (folder / "fallback.onnx").write_bytes(
        train_fallback(Proposer(lexicon, Seq2Seq(stages.seq2seq)), lexicon, rights, seed)
    )
    write_table(folder, "context", untrained_context())
    write_table(folder, "merges", {"pairs": {}, "suffixes": {}})
    _write_manifest(folder, {})
    reader = Normalizer.load(folder).reader
    write_table(folder, "context", fit_context(stages.context_posts, reader, lexicon, Bigrams(Bundle(folder), lexicon)))
    counts = JoinCounts(stages.vocabulary, stages.words, stages.pair_counts, stages.entries)
    posts = stages.posts_outside() + stages.synthetic_posts[1]
    write_table(folder, "merges", learn_merges(posts, reader, lexicon, counts, seed))


def _write_manifest(folder: Path, details: dict[str, object]) -> None:
    checksums = {path.name: checksum(path) for path in sorted(folder.iterdir()) if path.name != MANIFEST}
    model_id = hashlib.sha256(orjson.dumps(checksums)).hexdigest()[:12]
    manifest = {"format_version": FORMAT_VERSION, "model_id": model_id, **details, "checksums": checksums}
    (folder / MANIFEST).write_bytes(orjson.dumps(manifest, option=orjson.OPT_INDENT_2 | orjson.OPT_APPEND_NEWLINE))


def _inputs(recipe: Recipe) -> list[Path]:
    paths = [path for part in ("clean", "noisy", "lists") for path in source_files(recipe.corpus / part)]
    return [path for path in paths if source_name(path) not in recipe.without]


def _sources(recipe: Recipe) -> list[dict[str, str]]:
    """The credits and licences come from the corpus's `SOURCES.tsv`, if it has one."""
    listing = recipe.corpus / "SOURCES.tsv"
    lines = listing.read_text(encoding="utf-8-sig").splitlines() if listing.exists() else []
    rows = {row.get("file"): row for row in csv.DictReader(lines, delimiter="\t", quoting=csv.QUOTE_NONE)}
    sources = []
    for path in _inputs(recipe):
        row = rows.get(name := f"{path.parent.name}/{path.name}", {})
        sources.append({"file": name, "credit": row.get("credit", ""), "licence": row.get("licence as stated", "")})
    return [
        *sources,
        {"file": recipe.gold.name, "credit": "gold data; NOTICE credits that of the shipped bundle", "licence": ""},
        {"file": "labels", "credit": "model-labelled for Durula", "licence": "Apache-2.0"},
        {"file": "wordfreq", "credit": "Robyn Speer", "licence": "CC BY-SA 4.0"},
        {"file": "akana", "credit": "the akana authors", "licence": "MIT or Apache-2.0"},
    ]


def _check(recipe: Recipe, out: Path) -> None:
    for part in ("clean", "noisy"):
        if not source_files(recipe.corpus / part):
            raise DurulaError(f"{recipe.corpus / part} has no .txt or .txt.xz file")
    names = {
        source_name(path) for path in source_files(recipe.corpus / "clean") + source_files(recipe.corpus / "noisy")
    }
    if unknown := set(recipe.without) - names:
        raise DurulaError(f"the corpus has no source named {min(unknown)}")
    if recipe.architecture not in ARCHITECTURES:
        raise DurulaError(f"the architecture must be one of {', '.join(ARCHITECTURES)}")
    if out.exists() and any(out.iterdir()) and not (out / MANIFEST).exists():
        raise DurulaError(f"{out} holds something other than a bundle, and would be replaced")
    for path in (recipe.gold, *recipe.dev):
        read_gold(path)


def _fingerprint(recipe: Recipe) -> str:
    """Checkpoints made from other inputs or settings are never picked up."""
    paths = [*_inputs(recipe), recipe.gold, *recipe.dev, *sorted(LABELS.glob("*.tsv"))]
    settings = [recipe.seed, recipe.architecture, recipe.examples, [(path.name, checksum(path)) for path in paths]]
    return hashlib.sha256(orjson.dumps(settings)).hexdigest()[:12]
