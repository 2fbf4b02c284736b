"""A bundle is a folder of arrays, a trie, JSON tables and ONNX graphs, with a manifest that lists them."""

import hashlib
from pathlib import Path
from typing import Any

import numpy as np
import orjson
from numpy.typing import NDArray

from ..errors import DurulaError

FORMAT_VERSION = 2
MANIFEST = "manifest.json"
SHIPPED = Path(__file__).parent.parent / "model"
_ID_LENGTH = 12


class BundleError(DurulaError):
    """The folder is not a whole bundle that this release can read."""


def checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def read_manifest(folder: Path) -> dict[str, Any]:
    """The manifest, once every file that it lists has been checked against it."""
    try:
        manifest: dict[str, Any] = orjson.loads((folder / MANIFEST).read_bytes())
        is_known = (version := manifest["format_version"]) in range(1, FORMAT_VERSION + 1)
        damaged = is_known and [
            name for name, digest in manifest["checksums"].items() if checksum(folder / name) != digest
        ]
    except OSError as error:
        raise BundleError(f"{folder} is not a bundle: {error.strerror}: {error.filename}") from error
    except (ValueError, KeyError, TypeError) as error:
        raise BundleError(f"{folder / MANIFEST} is not a bundle's manifest") from error
    if not is_known:
        raise BundleError(f"{folder} has format version {version}, and this release reads 1 to {FORMAT_VERSION}")
    if damaged:
        raise BundleError(f"{folder / damaged[0]} does not match its checksum")
    return manifest


def write_manifest(folder: Path, details: dict[str, object]) -> None:
    checksums = {path.name: checksum(path) for path in sorted(folder.iterdir()) if path.name != MANIFEST}
    model_id = hashlib.sha256(orjson.dumps(checksums)).hexdigest()[:_ID_LENGTH]
    manifest = {"format_version": FORMAT_VERSION, "model_id": model_id, **details, "checksums": checksums}
    (folder / MANIFEST).write_bytes(orjson.dumps(manifest, option=orjson.OPT_INDENT_2 | orjson.OPT_APPEND_NEWLINE))


def read_array(folder: Path, name: str) -> NDArray[Any]:
    """Memory-mapped, so that processes share its pages."""
    return np.asarray(np.load(folder / f"{name}.npy", mmap_mode="r"))


def read_table(folder: Path, name: str) -> Any:  # noqa: ANN401 - each table has a shape of its own
    return orjson.loads((folder / f"{name}.json").read_bytes())


def write_table(folder: Path, name: str, table: object) -> None:
    (folder / f"{name}.json").write_bytes(orjson.dumps(table))
