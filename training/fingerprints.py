"""Short ids that change with the code or the data, so that a stale checkpoint is never picked up."""

import ast
import hashlib
from collections.abc import Iterable, Iterator
from pathlib import Path

_LENGTH = 12


def fingerprint(parts: Iterable[object]) -> str:
    return hashlib.sha256(repr(list(parts)).encode()).hexdigest()[:_LENGTH]


def code_fingerprint(module: Path) -> str:
    """Covers the module and all that it imports of this project. Comments and layout do not count."""
    trees: dict[Path, ast.Module] = {}
    waiting = [module]
    while waiting:
        if (path := waiting.pop()) not in trees:
            trees[path] = ast.parse(path.read_bytes())
            waiting += _imported_files(path, trees[path])
    return fingerprint(sorted(map(ast.unparse, trees.values())))


def _imported_files(path: Path, tree: ast.Module) -> Iterator[Path]:
    for node in ast.walk(tree):
        if isinstance(node, ast.ImportFrom) and node.level:
            base = path.parents[node.level - 1].joinpath(*(node.module or "").split("."))
            files = [base.with_suffix(".py"), *(base / f"{alias.name}.py" for alias in node.names)]
            yield from filter(Path.exists, files)
