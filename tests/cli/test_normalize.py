"""`durula normalize` on text and JSON Lines, as a real process."""

import gzip
import json
import os
import pty
import select
import signal
import subprocess
import sys
import time
from contextlib import suppress
from functools import partial

import pytest

NOISY = "slm nasi gidiyo\ncok guzel\n"
CLEAN = "Selam nasıl gidiyor\nÇok güzel\n"
MANY_BLOCKS = "".join(f"cok guzel {'.' * 200} {number}\n" for number in range(6000))


def on_terminal(command, stream, cwd):
    """Run a command with one of its streams on a terminal, and give what the terminal was sent."""
    ours, theirs = pty.openpty()
    streams = {"stdout": subprocess.DEVNULL, stream: theirs}
    with subprocess.Popen(command, cwd=cwd, env=os.environ | {"TERM": "xterm"}, **streams):
        os.close(theirs)
        shown = b""
        with suppress(OSError):  # Linux ends a terminal with an error
            while data := os.read(ours, 65536):
                shown += data
    os.close(ours)
    return shown.decode()


def test_one_line_in_one_line_out_whatever_the_locale(durula):
    done = durula(
        "normalize", stdin="cok guzel\n\n \n1\u20282\x0c3\r4\nslm nasi gidiyo", env={"PYTHONIOENCODING": "ascii"}
    )
    assert (done.returncode, done.stderr) == (0, "")
    assert done.stdout == "Çok güzel\n\n \n1\u20282\x0c3\r4\nSelam nasıl gidiyor\n"


def test_text_files_as_people_save_them_read_like_clean_ones(durula, tmp_path):
    saved = {
        "windows.TXT": NOISY.replace("\n", "\r\n").encode("utf-8-sig"),
        "old-mac.txt": NOISY.replace("\n", "\r").encode(),
        "unfinished": NOISY.rstrip().encode(),
        "packed.txt.gz": gzip.compress(NOISY.encode()),
    }
    for name, data in saved.items():
        (tmp_path / name).write_bytes(data)
    (tmp_path / "empty.txt").touch()
    assert durula("normalize", "empty.txt", *saved).stdout == CLEAN * len(saved)


@pytest.mark.parametrize("encoding", ["cp1254", "utf-16"])
def test_another_encoding_is_refused_until_it_is_named(durula, encoding):
    data = "çok güzel\n".encode(encoding)
    refused = durula("normalize", stdin=data)
    assert (refused.returncode, refused.stdout) == (2, "")
    assert "line 1: not utf-8" in refused.stderr
    assert "--encoding" in refused.stderr
    assert durula("normalize", "--encoding", encoding, stdin=data).stdout == "Çok güzel\n"


def test_a_line_over_the_limit_is_copied_so_that_lines_stay_aligned(durula):
    done = durula("normalize", "--max-text-length", 10, stdin=NOISY)
    assert (done.returncode, done.stdout) == (1, "slm nasi gidiyo\nÇok güzel\n")
    assert "line 1: the text has 15 characters" in done.stderr


def test_a_feeds_records_follow_the_schema_and_respect_its_protected_spans(durula, shipped_schema):
    events = [{"uri": "u1", "content": '<p>cok guzel <a href="x">cok</a></p>'}, {"event": "delete", "payload": "2"}]
    done = durula("normalize", "--feed", "mastodon", "--json", stdin="\n".join(map(json.dumps, events)))
    records = [json.loads(line) for line in done.stdout.splitlines()]
    for record in records:
        shipped_schema("result").validate(record)
    assert [(record["status"], record["normalized"]) for record in records] == [
        ("normalized", "Çok güzel cok"),
        ("deleted", ""),
    ]


def test_settings_come_from_variables_and_flags_win(durula, tmp_path):
    (tmp_path / "words.tsv").write_text("slm\tmerhaba\n")
    env = {"DURULA_CASE": "lower", "DURULA_DICTIONARY": "words.tsv"}
    assert durula("normalize", stdin="Slm cok guzel", env=env).stdout == "merhaba çok güzel\n"
    assert durula("normalize", "--case", "keep", stdin="Slm cok guzel", env=env).stdout == "Merhaba çok güzel\n"


@pytest.mark.parametrize(
    ("name", "data", "arguments", "cause"),
    [
        ("a.json", b'[{"text": "slm"}]', [], "one object a line"),
        ("a.xlsx", b"PK", [], ".xlsx files are not read"),
        ("a.txt.gz", gzip.compress(b"slm")[:-6], [], "cut short"),
        ("a.txt", NOISY.encode("utf-16-le"), [], "--encoding utf-16-le"),
        ("a.txt", b"a" * 17_000_000, [], "a line is over"),
        ("a.txt", b"slm", ["--dictionary", "absent.tsv"], "absent.tsv"),
        ("a.txt", b"slm", ["--model", "absent"], "absent"),
        ("a.txt", b"slm", ["-o", "absent/out.txt"], "absent/out.txt: cannot write"),
        ("a.txt", b"slm", ["-o", "./a.txt"], "would replace an input"),
        ("a.txt", b"slm", ["--dictionary", "words", "-o", "words"], "would replace an input"),
        ("a.csv", b"text", ["-"], "different formats"),
        ("a.txt", "çok".encode("utf-8-sig"), ["--encoding", "cp1254"], "--encoding utf-8"),
        ("a.txt", "No\tYorum\n".encode("utf-16"), ["--encoding", "utf-16", "--text-field", "Yorum"], "--format"),
        ("a.csv", b"text", ["-o", "out.xlsx"], "End it in .csv"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_cannot_be_done_gets_one_line_that_names_the_cause(durula, tmp_path, name, data, arguments, cause):
    (tmp_path / name).write_bytes(data)
    (tmp_path / "words").write_text("slm\tselam\n")
    done = durula("normalize", name, *arguments)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1)
    assert cause in done.stderr


def test_the_output_file_is_replaced_whole_or_not_at_all(durula, tmp_path):
    out = tmp_path / "out.txt.gz"
    out.write_bytes(b"old")
    out.chmod(0o600)
    failed = durula("normalize", "-o", out, stdin=MANY_BLOCKS.encode() + b"\xfe\n")
    assert "line 6001" in failed.stderr
    assert (out.read_bytes(), list(tmp_path.iterdir())) == (b"old", [out])
    assert durula("normalize", "-o", out, stdin=NOISY).returncode == 0
    assert (gzip.decompress(out.read_bytes()).decode(), out.stat().st_mode & 0o777) == (CLEAN, 0o600)


@pytest.mark.parametrize("ending", [signal.SIGTERM, signal.SIGHUP])
def test_a_terminated_run_leaves_no_partial_file(durula_command, tmp_path, ending):
    command = [*durula_command, "normalize", "-o", tmp_path / "out"]
    not_ignored = partial(signal.signal, ending, signal.SIG_DFL)  # the tests may run under nohup
    with subprocess.Popen(command, stdin=subprocess.PIPE, preexec_fn=not_ignored) as process:  # noqa: PLW1509
        while not any(tmp_path.iterdir()) and process.poll() is None:
            time.sleep(0.05)
        process.send_signal(ending)
        assert process.wait(60) == 128 + ending
    assert not any(tmp_path.iterdir())


def test_several_processes_keep_the_order_and_the_line_numbers(durula, tmp_path):
    (tmp_path / "posts.txt").write_text(MANY_BLOCKS + "a" * 1001)
    done = durula("normalize", "posts.txt", "--workers", 2, "--max-text-length", 1000)
    assert done.stdout == MANY_BLOCKS.replace("cok guzel", "Çok güzel") + "a" * 1001 + "\n"
    assert "line 6001" in done.stderr


@pytest.mark.parametrize(
    ("file_format", "answers"),
    [
        ("text", dict(zip(NOISY.splitlines(), CLEAN.splitlines(), strict=True))),
        (
            "jsonl",
            {'{"text":null}': '{"text":null,"normalized":null}', "": "", "{": '{"unreadable":"{","normalized":null}'},
        ),
        ("csv", {"id,text": "id,text,normalized", "1,cok guzel": "1,cok guzel,Çok güzel", "2": "2,,"}),
    ],
)
def test_each_line_of_a_pipe_is_answered_before_the_next_is_sent(durula_command, file_format, answers):
    command = [*durula_command, "normalize", "--format", file_format]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, encoding="utf-8") as process:
        for line, answer in answers.items():
            print(line, file=process.stdin, flush=True)
            assert select.select([process.stdout], [], [], 60)[0]
            assert process.stdout.readline() == answer + "\n"


def test_a_closed_standard_error_costs_no_output(durula_command, tmp_path):
    (tmp_path / "posts.jsonl").write_text('{}\n{"text":"cok guzel"}\n')
    unread, errors = os.pipe()
    os.close(unread)
    command = [*durula_command, "normalize", "posts.jsonl", "-o", "out.jsonl"]
    assert subprocess.run(command, cwd=tmp_path, stderr=errors, check=False).returncode == 1
    os.close(errors)
    assert (tmp_path / "out.jsonl").read_bytes().count(b"normalized") == 2


def test_a_wrong_text_field_leaves_the_output_file_alone(durula, tmp_path):
    (tmp_path / "out.jsonl").write_text("old")
    done = durula("normalize", "--format", "jsonl", "--text-field", "body", "-o", "out.jsonl", stdin='{"text":"slm"}')
    assert (done.returncode, (tmp_path / "out.jsonl").read_text()) == (2, "old")
    assert "check --text-field" in done.stderr


@pytest.mark.parametrize("rest", ["f >> f", "< f >> f", "-o f < f"])
def test_a_file_is_never_its_own_output(durula_command, tmp_path, rest):
    (tmp_path / "f").write_text("slm\n")
    command = ["sh", "-c", f'ulimit -f 100; "$@" normalize {rest}', "sh", *durula_command]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
    assert (done.returncode, (tmp_path / "f").read_text()) == (2, "slm\n")
    assert "would replace an input, or feed it" in done.stderr


def test_several_text_fields_come_from_repeated_flags_or_commas_in_the_variable(durula):
    row = '{"ilk yorum":"cok guzel","tags":["cok guzel"]}'
    expected = row[:-1] + ',"ilk yorum_normalized":"Çok güzel","tags_normalized":["Çok güzel"]}\n'
    command = ["normalize", "--format", "jsonl"]
    assert durula(*command, "--text-field", "ilk yorum", "--text-field", "tags.*", stdin=row).stdout == expected
    done = durula(*command, stdin=row, env={"DURULA_TEXT_FIELD": "ilk yorum, tags.*,bdy"})
    assert (done.stdout, done.stderr) == (expected, "durula: no record has a text at 'bdy'\n")


@pytest.mark.programs
def test_node_rebuilds_the_text_from_utf16_offsets(durula):
    program = """
    for (const line of require("fs").readFileSync(0, "utf8").trim().split("\\n")) {
      const {text, edits} = JSON.parse(line);
      console.log(edits.reduceRight((s, e) => s.slice(0, e.start) + e.replacement + s.slice(e.end), text));
    }"""

    def rebuilt(*flags):
        records = durula("normalize", "--json", *flags, stdin=posts).stdout
        return subprocess.check_output(["node", "-e", program], input=records, encoding="utf-8")

    posts = "😀😀 cok guzel 🇹🇷 cok\ncok guzel 😀\n👨\u200d👩\u200d👧 slm nasi gidiyo\n"
    expected = durula("normalize", stdin=posts).stdout
    assert rebuilt("--offsets", "utf-16") == expected != rebuilt()


@pytest.mark.parametrize("workers", ["1", "2"])
def test_a_closed_pipe_ends_quietly(durula_command, tmp_path, workers):
    (tmp_path / "posts.txt").write_text(MANY_BLOCKS)
    command = [*durula_command, "normalize", tmp_path / "posts.txt", "--workers", workers]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.readline()
        process.stdout.close()
        assert (process.stderr.read(), process.wait(60)) == (b"", 0)


def test_a_terminal_is_sent_no_escape_sequence_of_a_post(durula_command, tmp_path):
    (tmp_path / "posts.txt").write_text("1 \x1b[2 \x9b3\n", encoding="utf-8")
    assert on_terminal([*durula_command, "normalize", "posts.txt"], "stdout", tmp_path) == "1 \\u001b[2 \\u009b3\r\n"


def test_progress_shows_on_a_terminal_only(durula, durula_command, tmp_path):
    (tmp_path / "posts.txt").write_text(MANY_BLOCKS)
    assert "100%" in on_terminal([*durula_command, "normalize", "posts.txt"], "stderr", tmp_path)
    assert durula("normalize", "posts.txt").stderr == ""


def test_it_imports_nothing_of_kafka_or_training():
    command = [sys.executable, "-X", "importtime", "-m", "durula.cli", "normalize"]
    done = subprocess.run(command, input="slm", capture_output=True, encoding="utf-8", check=True)
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "durula.cli.files.convert" in imported
    heavy = {
        "faust",
        "aiokafka",
        "confluent_kafka",
        "prometheus_client",
        "pydantic_settings",
        "rich",
        "durula.training",
    }
    assert not imported & heavy
