import json
import shutil
import subprocess

import pytest

from durula.normalizer import Normalizer
from durula.normalizer.evaluation import evaluate
from durula.training.fingerprints import code_fingerprint
from durula.training.pipeline import train
from durula.training.recipe import Recipe


@pytest.fixture(scope="module")
def run_training(tiny_data, durula_command):
    def run():
        inputs = ["--corpus", "corpus", "--gold", "train.norm", "--dev", "dev.norm", "--without", "left_out"]
        command = [
            *durula_command,
            "train",
            *inputs,
            "--out",
            "bundle",
            "--examples",
            "20000",
            "--with",
            "embedding,smt",
        ]
        done = subprocess.run(command, cwd=tiny_data, capture_output=True, text=True, check=False)
        assert done.returncode == 0, done.stderr
        return done.stderr

    return run


@pytest.fixture(scope="module")
def bundle(tiny_data, run_training):
    log = run_training()
    assert "Finished: sentence graphs" in log
    assert "0 of 37545 labelled posts are in this corpus" in log
    return tiny_data / "bundle"


def test_the_bundle_normalizes_what_its_corpus_taught(bundle, tiny_data):
    normalizer = Normalizer.load(bundle)
    assert normalizer.normalize("kucuk cocuk bugun Ankaraya gidiyo").text == "Küçük çocuk bugün Ankara'ya gidiyor"
    assert evaluate(normalizer, tiny_data / "test.norm")["caseless"]["err"] > 90


def test_a_source_can_be_left_out(bundle):
    sources = [source["file"] for source in json.loads((bundle / "manifest.json").read_bytes())["sources"]]
    assert "noisy/posts.txt" in sources
    assert "noisy/left_out.txt" not in sources
    assert Normalizer.load(bundle).lexicon.find("zırtapoz") is None


def test_a_stopped_run_goes_on_from_its_checkpoints_to_the_same_bundle(bundle, tiny_data, run_training):
    model_id = Normalizer.load(bundle).model_id
    for stage in ("ranker", "fold_entries", "lexicon_and_folds", "sentence_graphs"):
        next(tiny_data.glob(f"bundle.work/**/{stage}.pickle")).unlink()
    log = run_training()
    assert "Finished: fold entries" in log
    assert "Finished: seq2seq" not in log
    assert Normalizer.load(bundle).model_id == model_id


def test_the_manifest_has_the_recipe_and_no_path(bundle, tiny_data):
    text = (bundle / "manifest.json").read_text(encoding="utf-8")
    recipe = json.loads(text)["recipe"]
    assert (recipe["seed"], recipe["examples"], recipe["extra_methods"]) == (0, 20000, ["embedding", "smt"])
    assert str(tiny_data) not in text


def test_checkpoints_notice_a_change_in_imported_code_but_not_in_a_comment(tmp_path):
    (stages := tmp_path / "stages.py").write_text("from .steps import limit\n")
    fingerprints = []
    for code in ("limit = 1\n", "limit = 1  # why\n", "limit = 2\n"):
        (tmp_path / "steps.py").write_text(code)
        fingerprints.append(code_fingerprint(stages))
    assert fingerprints[0] == fingerprints[1] != fingerprints[2]


def test_a_folder_of_other_files_is_never_replaced(tiny_data):
    with pytest.raises(ValueError, match="something other than a bundle"):
        train(Recipe(tiny_data / "corpus", tiny_data / "train.norm", (tiny_data / "dev.norm",)), tiny_data / "corpus")
    assert (tiny_data / "corpus/clean/stories.txt").exists()


def test_a_corpus_with_no_word_lists_trains_too(tiny_data, tmp_path):
    corpus = shutil.copytree(tiny_data / "corpus", tmp_path / "corpus", ignore=shutil.ignore_patterns("lists"))
    train(Recipe(corpus, tiny_data / "train.norm", (tiny_data / "dev.norm",), examples=6000), tmp_path / "bundle")
    assert Normalizer.load(tmp_path / "bundle").normalize("kucuk cocuk gidiyo").text == "Küçük çocuk gidiyor"
