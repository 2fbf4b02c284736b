"""Bundles: the shipped one, damaged ones, and the one that release 0.1.1 wrote."""

import json
import shutil
import subprocess
import tarfile
from io import BytesIO
from pathlib import Path

import marisa_trie
import numpy as np
import pytest

from durula.normalizer import BundleError, Normalizer
from durula.normalizer.bundle.manifest import SHIPPED

RELEASE = "79eb948"


@pytest.fixture(scope="module")
def format_1(tmp_path_factory):
    """It is too large to keep twice, so it comes from the history."""
    command = ["git", "archive", f"{RELEASE}:normalizer/model"]
    archive = subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True, check=False)
    if archive.returncode:
        pytest.skip(f"this copy of the project lacks commit {RELEASE}")
    folder = tmp_path_factory.mktemp("format1")
    with tarfile.open(fileobj=BytesIO(archive.stdout)) as files:
        files.extractall(folder, filter="data")
    return folder


def test_a_format_1_bundle_keeps_its_words_candidates_and_character_model(format_1):
    migrated = Normalizer.load(format_1)
    manifest = json.loads((format_1 / "manifest.json").read_bytes())
    assert (manifest["format_version"], migrated.model_id) == (1, manifest["model_id"])
    assert len(migrated.lexicon.forms) == len(marisa_trie.Trie().load(str(format_1 / "forms.marisa")))
    kinds = np.load(format_1 / "candidates.npy") >> 21 & 7
    assert len(migrated.lexicon.changes) == np.count_nonzero(kinds)
    # What 0.1.1 gave this form, where the shipped bundle has other odds.
    (explained,) = migrated.explain("olcem")
    assert [(each.text, round(each.prior, 2)) for each in explained.proposals if each.prior > 0.01] == [("öleceğim", 1)]
    result = migrated.normalize("slm, yarin ankaraya gidiyom ama kuslari fotograflayamiyoruz")
    assert result.text == "Selam, yarın Ankara'ya gidiyorum ama kuşları fotoğraflayamıyoruz"
    assert result.edits[-1].method == "seq2seq"


def test_a_damaged_bundle_is_refused(tmp_path):
    folder = shutil.copytree(SHIPPED, tmp_path / "bundle")
    with (folder / "seq2seq.onnx").open("ab") as file:
        file.write(b"x")
    with pytest.raises(BundleError, match=r"seq2seq\.onnx does not match"):
        Normalizer.load(folder)
    with pytest.raises(BundleError, match="not a bundle"):
        Normalizer.load(tmp_path)


@pytest.mark.parametrize(
    ("change", "message"), [({"format_version": 3}, "format version 3"), ({"features": {}}, "other features")]
)
def test_a_bundle_that_this_code_would_misread_is_refused(tmp_path, change, message):
    for path in SHIPPED.iterdir():
        if path.name != "manifest.json":
            (tmp_path / path.name).symlink_to(path)
    (tmp_path / "manifest.json").write_text(json.dumps(json.loads((SHIPPED / "manifest.json").read_bytes()) | change))
    with pytest.raises(BundleError, match=message):
        Normalizer.load(tmp_path)


def test_the_shipped_bundle_is_small_and_holds_no_handle_link_number_or_passage(normalizer):
    assert sum(path.stat().st_size for path in SHIPPED.iterdir()) <= 60_000_000
    forms = normalizer.lexicon.trie.iterkeys()
    assert [form for form in forms if form.count(" ") > 2 or not set("@#/:.0123456789").isdisjoint(form)] == []
