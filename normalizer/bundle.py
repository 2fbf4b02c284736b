"""A bundle is a folder of arrays, a trie, JSON tables and ONNX graphs, with a manifest that lists them."""

import hashlib
from pathlib import Path
from typing import Any

import marisa_trie
import numpy as np
import orjson

from .errors import DurulaError

FORMAT_VERSION = 1
MANIFEST = "manifest.json"
SHIPPED = Path(__file__).parent / "model"


class BundleError(DurulaError):
    """The folder is not a whole bundle that this release can read."""


def checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def read_manifest(folder: Path) -> dict[str, Any]:
    """The manifest, once every file that it lists has been checked against it."""
    try:
        manifest: dict[str, Any] = orjson.loads((folder / MANIFEST).read_bytes())
        version = manifest["format_version"]
        damaged = version == FORMAT_VERSION and [
            name for name, digest in manifest["checksums"].items() if checksum(folder / name) != digest
        ]
    except OSError as error:
        raise BundleError(f"{folder} is not a bundle: {error.strerror}: {error.filename}") from error
    except (ValueError, KeyError, TypeError) as error:
        raise BundleError(f"{folder / MANIFEST} is not a bundle's manifest") from error
    if version != FORMAT_VERSION:
        raise BundleError(f"{folder} has format version {version}, and this release reads {FORMAT_VERSION}")
    if damaged:
        raise BundleError(f"{folder / damaged[0]} does not match its checksum")
    return manifest


class Bundle:
    """Arrays and the trie are memory-mapped, so processes share their pages."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def array(self, name: str) -> memoryview:
        # A memoryview gives plain ints, several times faster than indexing the array.
        return memoryview(np.load(self.folder / f"{name}.npy", mmap_mode="r"))

    def columns(self, name: str) -> list[memoryview]:
        return [memoryview(column) for column in np.asarray(self.array(name)).T]

    def table(self, name: str) -> Any:  # noqa: ANN401 - each table has a shape of its own
        return orjson.loads((self.folder / f"{name}.json").read_bytes())

    def graph(self, name: str) -> bytes:
        return (self.folder / f"{name}.onnx").read_bytes()

    def trie(self, name: str) -> marisa_trie.Trie:
        return marisa_trie.Trie().mmap(str(self.folder / f"{name}.marisa"))
