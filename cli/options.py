"""The options that the commands on files share."""

import math
from pathlib import Path
from typing import Annotated, Any

import typer

from ..normalizer.result import Case
from ..schemas.feeds import Feed
from .files.chunk import Format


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

FeedOption = Annotated[Feed, _setting("feed", "Whose events the JSON Lines hold.", case_sensitive=False)]
TextFieldOption = Annotated[str, _setting("text_field", "The column that holds the posts, or a dotted path in JSON.")]
IdFieldOption = Annotated[str, _setting("id_field", "The column or dotted path that gives --json its id.")]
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
