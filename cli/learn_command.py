"""`durula learn`."""

from typing import Annotated

import typer

from ..normalizer import Normalizer
from ..schemas.feeds import DEFAULT_MAX_TEXT_LENGTH
from ..worker.printable import printable
from . import options
from .exits import one_line_errors
from .files.chunk import Layout
from .files.formats import chunks_of
from .files.output import open_output
from .files.progress import watching
from .files.source import STANDARD_STREAM
from .learn import proposals
from .printing import warn

app = typer.Typer()


@app.command()
def learn(
    files: options.PostsArgument,
    *,
    output: options.OutputOption = STANDARD_STREAM,
    min_count: Annotated[int, typer.Option(help="Propose only forms seen this often.", min=1)] = 5,
    file_format: options.FormatOption = None,
    encoding: options.EncodingOption = "utf-8",
    feed: options.FeedOption = None,
    text_field: options.TextFieldOption = None,
    max_text_length: options.MaxTextLengthOption = DEFAULT_MAX_TEXT_LENGTH,
    model: options.ModelOption = None,
    dictionary: options.DictionaryOption = None,
) -> None:
    """Propose dictionary lines from your posts.

    It finds frequent forms that the model does not know, and proposes a replacement for each, or protection for a
    name. The output is a dictionary file, with a count and an example above each line: review it before you use it.

    Example: durula learn posts.jsonl -o proposed.tsv
    """
    layout = Layout(format=file_format, encoding=encoding, max_text_length=max_text_length, writes="nothing")
    with one_line_errors():
        layout = options.layout_of(layout, feed, text_field)
        normalizer = Normalizer.load(model=model, dictionary=dictionary)
        with watching(files, prints_results=False) as watch, open_output(output, [*files, dictionary]) as write:
            read = watch.posts_of(chunks_of(files, layout, warn, watch.advance))
            batches = ([text for post in chunk for text in post.texts()] for chunk in read)
            suggestions = proposals.learn(batches, normalizer, min_count)
            watch.stop_if_all_bad(output)
            for each in suggestions:
                write(f"# {each.count}, {printable(each.example)}\n{each.form}\t{each.replacement}\n".encode())
            if not suggestions:
                warn(f"nothing to propose among the forms seen at least {min_count} times (--min-count)")
