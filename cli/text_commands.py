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
from .files.formats import chunks_of
from .files.output import open_output
from .files.report import reporting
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
    feed: options.FeedOption = "json",
    text_field: options.TextFieldOption = "text",
    id_field: options.IdFieldOption = "id",
    output_field: Annotated[str, typer.Option(help="The name of the column or field to add.")] = "normalized",
    max_text_length: options.MaxTextLengthOption = DEFAULT_MAX_TEXT_LENGTH,
    workers: Annotated[int, typer.Option(min=1, max=256, help="Processes to use. Order is kept.")] = 1,
    model: options.ModelOption = None,
    dictionary: options.DictionaryOption = None,
    case: options.CaseOption = "restore",
    min_confidence: options.MinConfidenceOption = DEFAULT_MIN_CONFIDENCE,
) -> None:
    """Normalize text, JSON Lines, CSV or TSV files.

    Files may be gzipped, and the output is in the input's format. Plain text is one line in, one line out. JSON
    objects and tables keep all that they have and gain `normalized`.

    A bad row is reported with its line number and the rest goes on. The exit status is then 1; it is 2 if the run had
    to stop.

    Example: durula normalize export.csv --text-field Yorum -o clean.csv
    """
    paths = files or [STANDARD_STREAM]
    to_file = output != STANDARD_STREAM
    layout = Layout(file_format, encoding, feed, text_field, id_field, max_text_length, output_field, records, to_file)
    with one_line_errors():
        normalizer = Normalizer.load(model=model, dictionary=dictionary, case=case, min_confidence=min_confidence)
        with reporting(paths, prints_results=not to_file) as report, open_output(output, [*paths, dictionary]) as write:
            chunks = chunks_of(paths, layout, warn, report.advance)
            for data, bad_rows in convert_all(chunks, Converter(normalizer, records), workers):
                report.add(bad_rows)
                write(data)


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
