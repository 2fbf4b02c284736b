"""The library in someone else's program."""

import gc
import pickle
import shutil
import subprocess
import sys
from pathlib import Path

import durula.normalizer


def run_python(code, *arguments, folder):
    done = subprocess.run([sys.executable, "-c", code, *arguments], cwd=folder, capture_output=True, check=False)
    assert done.returncode == 0, done.stderr.decode()
    return done.stdout.decode().split("\n")[:-1]


def test_it_loads_nothing_of_kafka_or_the_command_line(tmp_path):
    code = "import sys; from durula.normalizer import Normalizer; Normalizer.load().normalize('slm Ã§ok')"
    loaded = run_python(f"{code}; print(*sys.modules, sep='\\n')", folder=tmp_path)
    unwanted = ("aiokafka", "confluent_kafka", "faust", "pydantic", "rich", "typer", "durula.cli", "durula.worker")
    assert "onnxruntime" in loaded
    assert [name for name in loaded if name.startswith(unwanted)] == []


def test_the_garbage_collector_goes_on_during_a_batch(normalizer):
    collections = []
    gc.callbacks.append(note := lambda *_: collections.append(gc.isenabled()))
    try:
        normalizer.normalize_batch(["cok guzel"] * 20_000)
    finally:
        gc.callbacks.remove(note)
    assert len(collections) > 10


def test_a_pickle_opens_under_another_install_path(normalizer, tmp_path):
    shutil.copytree(Path(durula.normalizer.__file__).parent, tmp_path / "durula/normalizer")
    pickled = pickle.dumps(normalizer)
    assert b"model/" not in pickled
    assert str(Path(durula.normalizer.__file__).parent).encode() not in pickled
    code = "import pickle, sys; print(pickle.loads(bytes.fromhex(sys.argv[1])).normalize('cok guzel').text)"
    code += "; print(sys.modules['durula.normalizer'].__file__)"
    text, path = run_python(code, pickled.hex(), folder=tmp_path)
    assert (text, Path(path).is_relative_to(tmp_path)) == ("Çok güzel", True)
