"""Runs the stages, and assembles their results into a bundle."""

import csv
import shutil
from dataclasses import asdict
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory

from ..normalizer.api import Normalizer
from ..normalizer.bundle.manifest import MANIFEST, checksum, write_manifest
from ..normalizer.errors import DurulaError
from ..normalizer.evaluation import evaluate
from ..normalizer.model_parts import FEATURES
from . import sentence_stages, word_stages
from .build.fallback import FOREST
from .data.labelled import LABELS, read_table
from .fingerprints import code_fingerprint, fingerprint
from .inputs import check, corpus_files, open_word_stages, settings_of
from .progress import log
from .recipe import Recipe
from .sentence_stages import SentenceStages


def train(recipe: Recipe, out: Path, work: Path | None = None) -> None:
    """Builds a bundle in `out`. A run with the same inputs and code resumes from the checkpoints in `work`."""
    check(recipe)
    if out.exists() and any(out.iterdir()) and not (out / MANIFEST).exists():
        raise DurulaError(f"{out} holds something other than a bundle, and would be replaced")
    stages = open_stages(recipe, work or out.resolve().with_name(f"{out.resolve().name}.work"))
    log.info(
        "%d of %d labelled posts are in this corpus", len(stages.words.model_labelled), len(read_table("posts.tsv"))
    )
    assemble(stages, out)


def open_stages(recipe: Recipe, work: Path) -> SentenceStages:
    words = open_word_stages(recipe, work)
    labels = [checksum(path) for path in sorted(LABELS.glob("*.tsv"))]
    folder = words.work / fingerprint([code_fingerprint(Path(sentence_stages.__file__)), *labels])
    folder.mkdir(exist_ok=True)
    return SentenceStages(words, folder)


def assemble(stages: SentenceStages, out: Path) -> None:
    recipe = stages.words.recipe
    graphs = {"seq2seq": stages.words.seq2seq, "fallback": stages.fallback_forest}
    graphs["tokens"], graphs["sentences"] = stages.sentence_graphs
    with TemporaryDirectory(dir=stages.work) as scratch:
        (folder := Path(scratch, "bundle")).mkdir()
        stages.lexicon.save(folder)
        stages.pieces.save(folder)
        for name, graph in graphs.items():
            (folder / f"{name}.onnx").write_bytes(graph)
        write_manifest(folder, {"features": FEATURES})
        normalizer = Normalizer.load(folder)
        scores = {path.name: evaluate(normalizer, path) for path in recipe.dev}
        for figures in scores.values():
            del figures["classes"]
        details = {"recipe": _recipe(stages), "code": _code(), "sources": _sources(recipe), "dev_scores": scores}
        write_manifest(folder, {**details, "features": FEATURES})
        # Files are unlinked, never rewritten, since a running process may have them mapped.
        shutil.rmtree(out, ignore_errors=True)
        shutil.copytree(folder, out)


def _recipe(stages: SentenceStages) -> dict[str, object]:
    rates = [sentence_stages.ON_COUNTED, sentence_stages.LAYERS_ALONE, sentence_stages.ON_NEW]
    return {
        **settings_of(stages.words.recipe),
        "labelled_posts_found": len(stages.words.model_labelled),
        "ranker": asdict(word_stages.RANKER),
        "fallback": asdict(FOREST),
        "sentence_model": asdict(sentence_stages.NETWORK),
        "sentence_rates": [asdict(each) for each in rates],
    }


def _code() -> dict[str, str]:
    return {
        "version": version("durula"),
        "word_stages": code_fingerprint(Path(word_stages.__file__)),
        "sentence_stages": code_fingerprint(Path(sentence_stages.__file__)),
    }


def _sources(recipe: Recipe) -> list[dict[str, str]]:
    """The credits and licences come from the corpus's `SOURCES.tsv`, if it has one."""
    listing = recipe.corpus / "SOURCES.tsv"
    lines = listing.read_text(encoding="utf-8-sig").splitlines() if listing.exists() else []
    rows = {row.get("file"): row for row in csv.DictReader(lines, delimiter="\t", quoting=csv.QUOTE_NONE)}
    sources = []
    for path in corpus_files(recipe):
        row = rows.get(name := f"{path.parent.name}/{path.name}", {})
        sources.append({"file": name, "credit": row.get("credit", ""), "licence": row.get("licence as stated", "")})
    return [
        *sources,
        {"file": recipe.gold.name, "credit": "gold data; NOTICE credits that of the shipped bundle", "licence": ""},
        {"file": "labels", "credit": "model-labelled for Durula", "licence": "Apache-2.0"},
        {"file": "wordfreq", "credit": "Robyn Speer", "licence": "CC BY-SA 4.0"},
        {"file": "akana", "credit": "the akana authors", "licence": "MIT or Apache-2.0"},
    ]
