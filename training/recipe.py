"""What a bundle is made from, and how."""

from dataclasses import dataclass
from pathlib import Path

# Costly methods that add nothing beside the others, so they are built only when asked for. Each with its paper.
EXTRA_METHODS = {
    "embedding": "Göker 2018: a noisy word's canonical neighbours among CBOW vectors, ranked by SimCost",
    "smt": "Çolakoğlu, Sulubacak and Tantuğ 2019: character SMT, with weights tuned on the dev files",
}


@dataclass(frozen=True)
class Recipe:
    corpus: Path
    gold: Path
    dev: tuple[Path, ...]
    seed: int = 0
    architecture: str = "tagger"
    # How many words the character model trains on.
    examples: int = 7_000_000
    # Sources of the corpus to leave out.
    without: tuple[str, ...] = ()
    extra_methods: tuple[str, ...] = ()
