"""Checks a recipe's inputs, and finds the folder of checkpoints that belongs to them."""

from dataclasses import asdict
from pathlib import Path

from ..normalizer.bundle.manifest import checksum
from ..normalizer.errors import DurulaError
from ..normalizer.gold import read_gold
from . import word_stages
from .data.corpus import source_files, source_name, text_files
from .data.labelled import LABELS
from .fingerprints import code_fingerprint, fingerprint
from .neural.seq2seq import ARCHITECTURES
from .recipe import EXTRA_METHODS, Recipe

_WORD_LABELS = ("names.tsv", "posts.tsv", "words.tsv")


def corpus_files(recipe: Recipe) -> list[Path]:
    return text_files(recipe.corpus, recipe.without) + source_files(recipe.corpus / "lists")


def settings_of(recipe: Recipe) -> dict[str, object]:
    """The recipe without the places of its files, which differ from machine to machine."""
    settings = asdict(recipe) | {"gold": recipe.gold.name, "dev": [path.name for path in recipe.dev]}
    del settings["corpus"]
    return settings


def check(recipe: Recipe) -> None:
    for part in ("clean", "noisy"):
        if not source_files(recipe.corpus / part):
            raise DurulaError(f"{recipe.corpus / part} has no .txt or .txt.xz file")
    if unknown := set(recipe.without).difference(map(source_name, text_files(recipe.corpus, ()))):
        raise DurulaError(f"the corpus has no source named {min(unknown)}")
    if recipe.architecture not in ARCHITECTURES:
        raise DurulaError(f"the architecture must be one of {', '.join(ARCHITECTURES)}")
    if set(recipe.extra_methods) - EXTRA_METHODS.keys():
        raise DurulaError(f"the extra methods are {', '.join(EXTRA_METHODS)}")
    for path in (recipe.gold, *recipe.dev):
        read_gold(path)


def open_word_stages(recipe: Recipe, work: Path) -> word_stages.WordStages:
    paths = [*corpus_files(recipe), recipe.gold, *recipe.dev, *(LABELS / name for name in _WORD_LABELS)]
    code = code_fingerprint(Path(word_stages.__file__))
    folder = work / fingerprint([settings_of(recipe), code, *((path.name, checksum(path)) for path in paths)])
    folder.mkdir(parents=True, exist_ok=True)
    return word_stages.WordStages(recipe, folder)
