"""`durula normalize` and `durula explain`."""

from pathlib import Path
from typing import Annotated

import typer

from ..normalizer import Normalizer
from ..normalizer.result import DEFAULT_MIN_CONFIDENCE, Explanation
from ..schemas import Post
from ..schemas.feeds import DEFAULT_MAX_TEXT_LENGTH, within_limit
from ..worker.printable import printable
from . import options
from .exits import one_line_errors
from .files.chunk import Layout
from .files.convert import Converter, convert_all
from .files.formats import chunks_of, encoding_as, output_format
from .files.output import open_output
from .files.progress import watching
from .files.source import STANDARD_STREAM
from .printing import print_table, warn

app = typer.Typer()


@app.command()
def normalize(
    files: Annotated[
        list[Path] | None,
        typer.Argument(help="Default: standard input.", metavar="FILE", exists=True, dir_okay=False, allow_dash=True),
    ] = None,
    *,
    output: options.OutputOption = STANDARD_STREAM,
    records: Annotated[bool, typer.Option("--json", help="Write full result records, with edits, one a line.")] = False,
    file_format: options.FormatOption = None,
    encoding: options.EncodingOption = "utf-8",
    feed: options.FeedOption = None,
    text_field: options.TextFieldOption = None,
    id_field: options.IdFieldOption = None,
    output_field: Annotated[
        str | None, typer.Option(help="The column or field to add. Default: normalized.", metavar="NAME")
    ] = None,
    offsets: options.OffsetsOption = "code-points",
    formula_guard: Annotated[
        bool, typer.Option(help="Put ' before an added cell that a spreadsheet could run as a formula.")
    ] = True,
    max_text_length: options.MaxTextLengthOption = DEFAULT_MAX_TEXT_LENGTH,
    workers: Annotated[int, typer.Option(min=1, max=256, help="Processes to use. Order is kept.")] = 1,
    model: options.ModelOption = None,
    dictionary: options.DictionaryOption = None,
    case: options.CaseOption = "restore",
    min_confidence: options.MinConfidenceOption = DEFAULT_MIN_CONFIDENCE,
) -> None:
    """Normalize text, JSON Lines, CSV, TSV or Parquet files.

    The output is in the input's format. Plain text is one line in, one line out. JSON objects and tables keep all that
    they have and gain `normalized`, or with several text fields NAME_normalized for each. Text may be gzipped.

    A bad row is reported with its line number, and comes out in its place with no result. The exit status is then 1;
    it is 2 if the run had to stop.

    Example: durula normalize export.csv --text-field Yorum -o clean.csv
    """
    paths = files or [STANDARD_STREAM]
    layout = Layout(
        format=file_format,
        encoding=encoding,
        max_text_length=max_text_length,
        formula_guard=formula_guard,
        writes="records" if records else "rows",
        to_file=output != STANDARD_STREAM,
    )
    with one_line_errors():
        layout = options.layout_of(layout, feed, text_field, id_field, output_field)
        written = output_format(paths, output, layout)
        normalizer = Normalizer.load(model=model, dictionary=dictionary, case=case, min_confidence=min_confidence)
        with (
            watching(paths, prints_results=not layout.to_file) as watch,
            open_output(output, [*paths, dictionary]) as write,
            encoding_as(written, write) as put,
        ):
            chunks = chunks_of(paths, layout, warn, watch.advance)
            for rows, tally in convert_all(chunks, Converter(normalizer, records, offsets), workers):
                watch.add(tally)
                put(rows)
            watch.stop_if_all_bad(output)


@app.command()
def explain(
    text: Annotated[list[str], typer.Argument(help="One post.", metavar="TEXT")],
    *,
    model: options.ModelOption = None,
    dictionary: options.DictionaryOption = None,
    case: options.CaseOption = "restore",
    min_confidence: options.MinConfidenceOption = DEFAULT_MIN_CONFIDENCE,
) -> None:
    """Show each word's candidates, scores and methods.

    ALONE is a candidate's score for the word by itself, and IN POST its probability among its neighbours. To change a
    choice, put the word, a tab and your replacement on a line of a file, and pass that as --dictionary.

    Example: durula explain "slm nasi gidiyo"
    """
    with one_line_errors():
        post = within_limit(Post(None, " ".join(text)), DEFAULT_MAX_TEXT_LENGTH).text
        normalizer = Normalizer.load(model=model, dictionary=dictionary, case=case, min_confidence=min_confidence)
        result = normalizer.normalize(post)
        print(printable(result.text))
        if result.foreign:
            print("\nThis is taken for another language, and left as it came.")
        elif rows := [row for explanation in normalizer.explain(post) for row in _rows(explanation)]:
            print()
            header = ("WORD", "CHOICE", "CANDIDATE", "ALONE", "IN POST", "METHODS")
            print_table(header, rows, numeric=("ALONE", "IN POST"))


def _rows(explanation: Explanation) -> list[list[str]]:
    candidates = [
        [proposal.text, f"{proposal.prior:.3f}", f"{proposal.probability:.3f}", ", ".join(proposal.methods)]
        for proposal in explanation.proposals
    ] or [["", "", "", ""]]
    return [[explanation.original, explanation.choice, *candidates[0]], *(["", "", *row] for row in candidates[1:])]
