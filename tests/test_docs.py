"""Runs the examples in README.md, docs/*.md and docker/README.md. A code block's language says what happens to it.

- `console`: each `$ ` line runs in bash, in a folder that the page has to itself, and must succeed and print the lines
  below it. `...` stands for any text, and runs of white space are alike. `$ cat NAME` for a file that does not exist
  yet creates it with the lines below.
- `python`: a page's blocks run as one script, after its `console` blocks and in the same folder. An expression that is
  followed by a comment which is a Python literal, as in `1 + 1  # 2`, must equal it.
- `sh`, `bash`: these need a broker, a corpus or the network, and are not run. Their `durula` commands and options and
  their `make` targets must exist.
- `json`: must parse. Other languages are left alone.

Relative links must lead to files.
"""

import ast
import doctest
import json
import os
import re
import subprocess
import sys
import textwrap
from functools import cache
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")), ROOT / "docker/README.md"]
ENVIRONMENT = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}

pytestmark = pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))


def blocks(page, *languages):
    found = re.findall(r"^( *)```(\w*)\n(.*?)^\1```", page.read_text(encoding="utf-8"), re.MULTILINE | re.DOTALL)
    return [textwrap.dedent(code) for _, language, code in found if language in languages]


def run(command, folder):
    done = subprocess.run(
        command, cwd=folder, env=ENVIRONMENT, input="", capture_output=True, encoding="utf-8", timeout=300, check=False
    )
    assert done.returncode == 0, f"{command}\n{done.stderr}"
    return done.stdout


def run_session(session, folder):
    for command, shown in re.findall(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", session, re.MULTILINE):
        if (name := re.fullmatch(r"cat (\S+)", command)) and not (folder / name[1]).exists():
            (folder / name[1]).write_text(shown, encoding="utf-8")
            continue
        printed = run(["bash", "-o", "pipefail", "-c", command], folder)
        flags = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
        assert doctest.OutputChecker().check_output(shown, printed, flags), f"{command}\n{printed}"


def with_comments_as_checks(code):
    lines = code.splitlines()
    for node in ast.walk(ast.parse(code)):
        if isinstance(node, ast.Expr) and node.lineno == node.end_lineno:
            line = lines[node.lineno - 1].encode()  # columns count bytes
            try:
                expected = ast.literal_eval(line[node.end_col_offset :].decode().strip().removeprefix("#").strip())
            except (SyntaxError, ValueError):
                continue
            check = f"assert (_value := ({ast.unparse(node)})) == {expected!r}, _value"
            lines[node.lineno - 1] = line[: node.col_offset].decode() + check
    return "\n".join(lines)


@cache
def help_of(command):
    return run(["durula", command, "--help"], ROOT)


def test_examples_give_what_the_page_shows(page, tmp_path):
    for session in blocks(page, "console"):
        run_session(session, tmp_path)
    if code := "".join(blocks(page, "python")):
        (tmp_path / "example.py").write_text(with_comments_as_checks(code), encoding="utf-8")
        run([sys.executable, "example.py"], tmp_path)
    for document in blocks(page, "json"):
        json.loads(document)


def test_commands_that_cannot_run_here_exist(page):
    script = re.sub(r"(?m)(^| )#.*", "", "".join(blocks(page, "sh", "bash"))).replace("\\\n", " ")
    for command, arguments in re.findall(r"(?:^|\s|bin/)durula ([a-z]+)([^|&;\n]*)", script):
        known = set(re.findall(r"--[a-z][\w-]*", help_of(command)))
        assert set(re.findall(r"(?<= )--[a-z][\w-]*", arguments)) <= known, command
    targets = re.findall(r"(?m)^([a-z-]+):", (ROOT / "Makefile").read_text(encoding="utf-8"))
    assert set(re.findall(r"\bmake ([a-z-]+)", script)) <= set(targets)


def test_links_lead_to_files(page):
    links = re.findall(r"\]\((?!\w+:)([^)#\s]+)[^)]*\)", page.read_text(encoding="utf-8"))
    assert [link for link in links if not (page.parent / link).exists()] == []
