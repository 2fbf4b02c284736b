"""The options that the commands on files share."""

import math
import os
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

import typer

from ..normalizer import DurulaError
from ..normalizer.result import Case
from ..schemas.feeds import Feed
from ..schemas.fields import are_several, split_paths
from ..schemas.records import Offsets
from .files.chunk import Format, Layout


def _setting(name: str, description: str, **details: Any) -> Any:  # noqa: ANN401 - typer's options are untyped
    return typer.Option(f"--{name.replace('_', '-')}", envvar=f"DURULA_{name.upper()}", help=description, **details)


def _known_encoding(name: str) -> str:
    try:
        "a".encode(name)
    except LookupError:
        raise typer.BadParameter(f"no encoding is named {name!r}; common ones are utf-8, cp1254 and utf-16") from None
    return name


def _not_nan(value: float) -> float:
    if math.isnan(value):
        raise typer.BadParameter("give a number from 0 to 1")
    return value


ModelOption = Annotated[
    Path | None, _setting("model", "A bundle's folder, from `durula train`. Default: the shipped one.", metavar="DIR")
]
DictionaryOption = Annotated[
    Path | None, _setting("dictionary", "Lines of form<TAB>replacement, which win over the model.", metavar="FILE")
]
CaseOption = Annotated[
    Case, _setting("case", "Restore standard capitals, keep the writer's, or lower all.", case_sensitive=False)
]
MinConfidenceOption = Annotated[
    float, _setting("min_confidence", "Leave a word as typed below this confidence.", min=0, max=1, callback=_not_nan)
]

# These default to None, so that `layout_of` can tell which were given.
FeedOption = Annotated[
    Feed | None, _setting("feed", "Whose events the JSON Lines hold. Default: json.", case_sensitive=False)
]
TextFieldOption = Annotated[
    list[str] | None,
    typer.Option(
        "--text-field",
        help="The column that holds the posts, or a dotted path in JSON, where * is each item of a list. Repeat it for "
        "several (commas in DURULA_TEXT_FIELD). Default: text.",
        metavar="NAME",
    ),
]
IdFieldOption = Annotated[
    str | None, _setting("id_field", "The column or dotted path that gives --json its id. Default: id.", metavar="NAME")
]
OffsetsOption = Annotated[
    Offsets,
    _setting("offsets", "What the offsets of --json count. Java and JavaScript need utf-16.", case_sensitive=False),
]
MaxTextLengthOption = Annotated[int, _setting("max_text_length", "A post of more characters is a bad row.", min=1)]
FormatOption = Annotated[
    Format | None,
    typer.Option("--format", help="Default: by the file's extension, or else text.", case_sensitive=False),
]
EncodingOption = Annotated[
    str, typer.Option(help="The input's encoding, such as cp1254. Output is UTF-8.", callback=_known_encoding)
]
OutputOption = Annotated[
    Path,
    typer.Option(
        "--output",
        "-o",
        help="Write this file, whole or not at all; gzipped if it ends in .gz. Default: standard output.",
        metavar="FILE",
        dir_okay=False,
        readable=False,
        allow_dash=True,
        show_default=False,
    ),
]
PostsArgument = Annotated[
    list[Path],
    typer.Argument(
        help="Files as for `normalize`, or - for standard input.",
        metavar="POSTS",
        exists=True,
        dir_okay=False,
        allow_dash=True,
    ),
]


def layout_of(
    layout: Layout,
    feed: Feed | None,
    text_field: list[str] | None,
    id_field: str | None = None,
    output_field: str | None = None,
) -> Layout:
    """Add the options that say where the texts are, and refuse one that would have no effect."""
    # Typer would split the variable at spaces, which a column's name can have.
    paths = tuple(dict.fromkeys(text_field or split_paths(os.environ.get("DURULA_TEXT_FIELD", ""))))
    if feed not in {None, "json", "text"} and paths not in {(), layout.text_fields}:
        raise DurulaError(f"--feed {feed} finds the text itself; leave out --text-field, or --feed")
    if output_field and paths and are_several(paths):
        raise DurulaError("--output-field names the result of one text field; each of several gets NAME_normalized")
    given = {"--text-field": paths, "--id-field": id_field, "--output-field": output_field, "--feed": feed}
    return replace(
        layout,
        feed=feed or layout.feed,
        text_fields=paths or layout.text_fields,
        id_field=id_field or layout.id_field,
        output_field=output_field or layout.output_field,
        field_flag=None if feed == "text" else next((flag for flag, value in given.items() if value), None),
    )
