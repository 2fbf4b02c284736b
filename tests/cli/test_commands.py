"""`durula` itself, `explain` and `evaluate`, and `train` without its extra."""

import json
import subprocess
import sys
from importlib.metadata import version

import pytest

from durula.normalizer.candidate import METHODS

COMMANDS = ["worker", "demo", "replay", "serve", "normalize", "explain", "report", "evaluate", "train", "learn"]
GOLD = "cok\tÇok\nguzel\tgüzel\nbir\tbir\ngün\tgün\n"


def test_help_lists_every_command_and_each_has_its_own(durula):
    listed = [line.split()[0] for line in durula("--help").stdout.partition("Commands:\n")[2].splitlines()]
    assert listed == COMMANDS
    for command in COMMANDS:
        assert durula(command, "--help").stdout.startswith(f"Usage: durula {command} ")


@pytest.mark.parametrize(
    "arguments",
    [
        ["normalize", "--dictionary", "a", "--dictionary=b"],
        ["normalize", "-o", "a", "--output", "b"],
        ["worker", "--group", "a", "--group", "b", "--help"],
    ],
)
def test_a_repeated_flag_that_takes_one_value_is_an_error(durula, arguments):
    done = durula(*arguments)
    assert done.returncode == 2
    assert "is given 2 times" in done.stderr


def test_version(durula):
    assert durula("--version").stdout == f"durula {version('durula')}\n"


def test_explain_shows_the_result_then_each_words_candidates(durula):
    result, _, header, *rows = durula("explain", "cok guzel").stdout.splitlines()
    assert result == "Çok güzel"
    assert header.split()[:3] == ["WORD", "CHOICE", "CANDIDATE"]
    words = [row.split() for row in rows if not row.startswith(" ")]
    assert [(word[0], word[2]) for word in words] == [("cok", "çok"), ("guzel", "güzel")]
    assert all(0.5 < float(word[4]) <= 1 for word in words)


def test_explain_shows_that_a_dictionary_line_overrules_the_model(durula, tmp_path):
    (tmp_path / "words.tsv").write_text("guzel\tguzel\n")
    result, *_, row = durula("explain", "cok guzel", "--dictionary", "words.tsv").stdout.splitlines()
    assert result == "Çok guzel"
    assert row.split() == ["guzel", "guzel", "guzel", "1.000", "1.000", "dictionary"]


def test_explain_shows_markup_and_escapes_as_text(durula):
    done = durula("explain", "cok guzel [/] \x1b[2")
    assert done.stdout.startswith("Çok güzel [/] \\u001b[2\n")
    assert "\x1b" not in done.stdout


def test_evaluate_prints_a_table_or_json_and_can_mask_methods(durula, tmp_path):
    (tmp_path / "gold.norm").write_text(GOLD, encoding="utf-8")
    table = durula("evaluate", "gold.norm").stdout
    assert table.splitlines()[1].split() == ["caseless", "100.00", "100.00", "0.00", "100.00", "4", "2"]
    assert "ERROR CLASS" in table
    masked = json.loads(durula("evaluate", "gold.norm", "--json", "--without", ",".join(METHODS)).stdout)
    assert masked["caseless"]["err"] == 0


def test_evaluate_names_a_gold_file_in_another_encoding(durula, tmp_path):
    (tmp_path / "gold.norm").write_text(GOLD, encoding="cp1254")
    assert durula("evaluate", "gold.norm").stderr == "durula: gold.norm: not UTF-8; save the file as UTF-8\n"


def test_evaluate_lists_the_methods_when_one_is_misspelled(durula, tmp_path):
    (tmp_path / "gold.norm").write_text(GOLD, encoding="utf-8")
    done = durula("evaluate", "gold.norm", "--only", "magic")
    assert done.returncode == 2
    assert all(name in done.stderr for name in ("magic", *METHODS))


def test_a_missing_train_extra_is_named(tmp_path):
    arguments = ["train", "--corpus", ".", "--gold", "gold", "--dev", "gold", "--out", "bundle"]
    (tmp_path / "gold").write_text(GOLD, encoding="utf-8")
    extra = ["akana", "gensim", "lightgbm", "numba", "onnx", "scipy", "torch", "wordfreq"]
    # Python refuses to import a name that is None in `sys.modules`, whether or not it is installed.
    program = f"import sys; sys.modules.update(dict.fromkeys({extra})); from durula.cli.main import main; main()"
    done = subprocess.run(
        [sys.executable, "-c", program, *arguments], cwd=tmp_path, capture_output=True, text=True, check=False
    )
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)
    assert "pip install '.[train]'" in done.stderr
