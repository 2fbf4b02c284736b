"""What the benchmarks share: where their data is, and how their tables are printed."""

import lzma
from pathlib import Path

SHARED = Path(__file__).parent.parent.parent / "shared"


def read_posts(path):
    """Read a file of posts, one a line, plain or .xz."""
    with (lzma.open if Path(path).suffix == ".xz" else open)(path, "rt", encoding="utf-8-sig", newline="\n") as file:
        return [line.rstrip("\r\n") for line in file]


def print_markdown(header, rows):
    for row in (header, ["---"] * len(header), *rows):
        print(f"| {' | '.join(map(str, row))} |")
    print(flush=True)
