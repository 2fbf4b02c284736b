"""Posts and words with their right forms: a gold file, and the model-labelled sets in `labels/`."""

import csv
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

from ...normalizer.gold import raw_text, read_gold
from ...normalizer.text import tokenizer
from ...normalizer.text.capital_i import lookup_form
from ...normalizer.text.orthography import is_turkish_form, to_form
from .corpus import read_lines, source_files, source_name

LABELS = Path(__file__).parent / "labels"

Pair = tuple[str, str]
Span = tuple[int, int]


@dataclass
class LabelledPost:
    """`edits` holds the right form of each span that has noise. Letter case is not labelled."""

    text: str
    edits: dict[Span, str]

    def words(self) -> Iterator[tuple[int, str, str]]:
        """The start, the form and the right form of each word that the models can read and that stands alone."""
        for kind, text, start in tokenizer.tokenize(self.text):
            end = start + len(text)
            if kind == tokenizer.WORD and is_turkish_form(form := lookup_form(text, lambda _: 0)):
                if (start, end) in self.edits:
                    right = self.edits[start, end]
                    if is_turkish_form(right.replace(" ", "")):
                        yield start, form, right
                # `I` hides whether the word is right, since letter case is not labelled.
                elif "I" not in text and not any(left < end and start < right for left, right in self.edits):
                    yield start, form, form


def read_gold_posts(path: Path) -> list[LabelledPost]:
    posts = []
    for units in read_gold(path):
        edits = {}
        start = 0
        for unit in units:
            raw, right = " ".join(unit.raw), to_form(" ".join(unit.gold))
            if to_form(raw) != right or "I" in raw:
                edits[start, start + len(raw)] = right
            start += len(raw) + 1
        posts.append(LabelledPost(raw_text(units), edits))
    return posts


def read_model_labelled_posts(corpus: Path, without: Sequence[str]) -> dict[tuple[str, int], LabelledPost]:
    """Labels hold no text, only a line's place and checksum. Those whose line is not in `corpus` are passed over."""
    paths = {source_name(path): path for path in source_files(corpus / "noisy") if source_name(path) not in without}
    posts = {}
    for source, rows in groupby(read_table("posts.tsv"), key=lambda row: row["source"]):
        wanted = {int(row["line"]): row for row in rows}
        for number, text in enumerate(read_lines(paths[source]) if source in paths else (), 1):
            if number in wanted and zlib.crc32(text.encode()) == int(wanted[number]["crc32"], 16):
                edits = [edit.split(":") for edit in wanted[number]["edits"].split("|") if edit]
                posts[source, number] = LabelledPost(
                    text, {(int(start), int(end)): to_form(right) for start, end, right in edits}
                )
    return posts


def read_word_labels() -> dict[str, list[str]]:
    """Each form's right forms, the commonest first. A form that is right lists itself."""
    return {row["form"]: row["right"].split("|") for row in read_table("words.tsv")}


def read_names() -> dict[str, str]:
    """Today's brands, apps, tickers and medicines, each with its last syllable as spoken if its letters hide that."""
    return {row["name"]: row["spoken"] or "" for row in read_table("names.tsv")}


def read_table(name: str) -> list[dict[str, str]]:
    with (LABELS / name).open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))
