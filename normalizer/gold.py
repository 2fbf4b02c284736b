"""Reads a gold file."""

from pathlib import Path
from typing import NamedTuple

from .errors import DurulaError


class Unit(NamedTuple):
    """Raw tokens that the gold treats as one piece, and the words that they should become."""

    raw: list[str]
    gold: list[str]


def read_gold(path: Path) -> list[list[Unit]]:
    """One `raw<TAB>gold` a line, and a blank line between posts. An empty gold joins its token to the one before."""
    posts: list[list[Unit]] = [[]]
    for number, line in enumerate(path.read_text(encoding="utf-8-sig").split("\n"), 1):
        raw, tab, gold = line.partition("\t")
        if not line.strip():
            posts.append([])
        elif gold.strip() or (tab and not posts[-1]):
            posts[-1].append(Unit(raw.split(), gold.split()))
        elif posts[-1]:
            posts[-1][-1].raw.extend(raw.split())
        else:
            raise DurulaError(f"{path}, line {number}: expected a token, a tab and its right form")
    if not any(posts):
        raise DurulaError(f"{path} holds no posts")
    return [post for post in posts if post]


def raw_text(post: list[Unit]) -> str:
    return " ".join(token for unit in post for token in unit.raw)
