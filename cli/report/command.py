"""The command, and its tables."""

from pathlib import Path
from typing import Annotated

import orjson
import typer

from ...normalizer import Normalizer
from ...normalizer.result import DEFAULT_MIN_CONFIDENCE
from ...schemas.feeds import DEFAULT_MAX_TEXT_LENGTH
from ...worker.printable import printable
from .. import options
from ..exits import one_line_errors
from ..files.chunk import Layout
from ..files.formats import chunks_of
from ..files.progress import watching
from ..printing import print_table, warn
from .survey import Report, compare, survey

app = typer.Typer()

_EDIT_COLUMNS = ("original", "replacement", "count", "confidence", "example")
_TABLES = {
    "worth_a_look": ("Edits worth a look", ("why", *_EDIT_COLUMNS)),
    "edits": ("Commonest edits", _EDIT_COLUMNS),
    "case_edits": ("Commonest edits of capitals alone", _EDIT_COLUMNS),
    "unknown_words": ("Commonest unknown words", ("word", "count", "replacement")),
    "differences": ("Commonest differences", ("original", "before", "after", "count", "example")),
}


@app.command()
def report(
    files: options.PostsArgument,
    *,
    against: Annotated[
        Path | None,
        typer.Option(help="Show only what this dictionary would change, in place of --dictionary.", metavar="FILE"),
    ] = None,
    top: Annotated[int, typer.Option(help="Rows in each table.", min=1)] = 20,
    as_json: Annotated[bool, typer.Option("--json", help="Print the report as JSON.")] = False,
    file_format: options.FormatOption = None,
    encoding: options.EncodingOption = "utf-8",
    feed: options.FeedOption = None,
    text_field: options.TextFieldOption = None,
    max_text_length: options.MaxTextLengthOption = DEFAULT_MAX_TEXT_LENGTH,
    model: options.ModelOption = None,
    dictionary: options.DictionaryOption = None,
    case: options.CaseOption = "restore",
    min_confidence: options.MinConfidenceOption = DEFAULT_MIN_CONFIDENCE,
) -> None:
    """Show what a run would do to your posts.

    It gives the share of posts and words changed, the edits most worth a look (frequent and unsure, or of a word that
    is often written as a name), the commonest edits, and the commonest unknown words. Its examples quote your posts.

    Example: durula report posts.jsonl --against brands.tsv
    """
    layout = Layout(format=file_format, encoding=encoding, max_text_length=max_text_length, writes="nothing")
    with one_line_errors():
        layout = options.layout_of(layout, feed, text_field)
        normalizer = Normalizer.load(model=model, dictionary=dictionary, case=case, min_confidence=min_confidence)
        other = normalizer.with_dictionary(against) if against else None
        with watching(files, prints_results=False) as watch:
            posts = watch.posts_of(chunks_of(files, layout, warn, watch.advance))
            found = compare(posts, normalizer, other, top) if other else survey(posts, normalizer, top)
            if as_json:
                print(printable(orjson.dumps(found).decode()), flush=True)
            else:
                _print_report(found)


def _print_report(found: Report) -> None:
    print(f"Posts: {found['posts']:,}, of which {found['foreign_posts']:,} in another language")
    print(f"Posts changed: {found['changed_posts']:,} ({found['changed_post_share']:.1%})")
    print(f"Words changed: {found['changed_words']:,} of {found['words']:,} ({found['changed_word_share']:.1%})")
    if found["undercount"]:
        print(
            f"Rare forms were forgotten to save memory, so a count below can be low by about {found['undercount']:,}."
        )
    for name, (title, columns) in _TABLES.items():
        if rows := [[_cell(row[column]) for column in columns] for row in found.get(name, ())]:
            print(f"\n{title}")
            print_table([column.upper() for column in columns], rows, numeric=("COUNT", "CONFIDENCE"))
    print(end="", flush=True)


def _cell(value: str | float | None) -> str:
    if isinstance(value, float):
        return f"{value:.2f}"
    return f"{value:,}" if isinstance(value, int) else value or "-"
