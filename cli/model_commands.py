"""`durula evaluate` and `durula train`."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any, Literal

import orjson
import typer

from ..normalizer import Normalizer
from ..normalizer.candidate import METHODS, names_of, sources_named
from ..normalizer.result import DEFAULT_MIN_CONFIDENCE
from . import options
from .exits import STOPPED, one_line_errors
from .files.source import FileError
from .printing import print_table, warn

app = typer.Typer()

_FIGURES = {
    "err": "ERR %",
    "noisy_fixed": "NOISY FIXED %",
    "right_damaged": "RIGHT DAMAGED %",
    "accuracy": "ACCURACY %",
    "words": "WORDS",
    "noisy_words": "NOISY",
}


@app.command()
def evaluate(
    gold: Annotated[Path, typer.Argument(help="The gold file.", metavar="GOLD", exists=True, dir_okay=False)],
    *,
    only: Annotated[
        list[str] | None, typer.Option(metavar="METHODS", help=f"Use these methods alone, of: {', '.join(METHODS)}.")
    ] = None,
    without: Annotated[list[str] | None, typer.Option(metavar="METHODS", help="Use all methods but these.")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the figures as JSON.")] = False,
    model: options.ModelOption = None,
    dictionary: options.DictionaryOption = None,
    case: options.CaseOption = "restore",
    min_confidence: options.MinConfidenceOption = DEFAULT_MIN_CONFIDENCE,
) -> None:
    """Score the normalizer against a gold file.

    GOLD has one token a line, as raw<TAB>gold, and a blank line between posts. ERR is the error reduction rate: 0 for
    leaving the text as it is, and 100 for matching the gold. Lists of methods are separated by commas.

    Example: durula evaluate tweets.norm --without seq2seq
    """
    from ..normalizer import evaluation

    with one_line_errors():
        methods = names_of(sources_named(_names(only) or METHODS) & ~sources_named(_names(without)))
        normalizer = Normalizer.load(
            model=model, dictionary=dictionary, case=case, min_confidence=min_confidence, methods=methods
        )
        try:
            figures = evaluation.evaluate(normalizer, gold)
        except UnicodeDecodeError:
            raise FileError(f"{gold}: not UTF-8; save the file as UTF-8") from None
        if as_json:
            print(orjson.dumps(figures).decode())
        else:
            _print_figures(figures)


@app.command()
def train(
    *,
    corpus: Annotated[
        Path, typer.Option(help="A folder with clean/, noisy/ and lists/.", metavar="DIR", exists=True, file_okay=False)
    ],
    gold: Annotated[Path, typer.Option(help="The gold file to train on.", metavar="FILE", exists=True, dir_okay=False)],
    dev: Annotated[
        list[Path],
        typer.Option(
            help="A gold file to tune on. Repeat it for several.", metavar="FILE", exists=True, dir_okay=False
        ),
    ],
    out: Annotated[Path, typer.Option(help="The folder to write the bundle to.", metavar="DIR", file_okay=False)],
    work: Annotated[
        Path | None,
        typer.Option(help="The folder for checkpoints. Default: beside --out.", metavar="DIR", file_okay=False),
    ] = None,
    seed: Annotated[int, typer.Option(help="Seeds every random choice.", min=0)] = 0,
    architecture: Annotated[Literal["tagger", "lstm"], typer.Option(help="The kind of character model.")] = "tagger",
    examples: Annotated[int | None, typer.Option(help="How many words the character model trains on.", min=1)] = None,
    without: Annotated[
        list[str] | None, typer.Option(metavar="SOURCES", help="Corpus files to leave out, by stem, with commas.")
    ] = None,
    extra_methods: Annotated[
        list[str] | None,
        typer.Option("--with", metavar="METHODS", help="Also build these costly methods, of: embedding, smt."),
    ] = None,
) -> None:
    """Build a model bundle from a corpus (extra: train).

    A run that was stopped goes on from its last finished stage. Use the bundle with --model.

    Example: durula train --corpus corpus --gold train.norm --dev dev.norm --out bundle
    """
    with one_line_errors(), _needing_train_extra():
        from ..training import pipeline
        from ..training.recipe import Recipe

        logging.basicConfig(format="%(asctime)s %(message)s", datefmt="%X")
        logging.getLogger("durula").setLevel(logging.INFO)
        settings = seed, architecture, examples or Recipe.examples, tuple(_names(without)), tuple(_names(extra_methods))
        pipeline.train(Recipe(corpus, gold, tuple(dev), *settings), out, work)


@contextmanager
def _needing_train_extra() -> Iterator[None]:
    try:
        yield
    except ModuleNotFoundError as error:
        warn(f"this needs the train extra ({error.name} is missing). In a clone of Durula: pip install '.[train]'")
        raise typer.Exit(STOPPED) from None


def _names(lists: list[str] | None) -> list[str]:
    return [name for names in lists or () for name in names.replace(",", " ").split()]


def _print_figures(figures: dict[str, Any]) -> None:
    rows = [[name, *(_number(figures[name].get(key)) for key in _FIGURES)] for name in ("caseless", "cased")]
    print_table(["SCORED", *_FIGURES.values()], rows, numeric=list(_FIGURES.values()))
    classes = [
        [name, _number(counts["words"]), _number(counts["fixed"]), _number(100 * counts["fixed"] / counts["words"])]
        for name, counts in figures["classes"].items()
        if counts["words"]
    ]
    if classes:
        print()
        print_table(["ERROR CLASS", "WORDS", "FIXED", "FIXED %"], classes, numeric=["WORDS", "FIXED", "FIXED %"])


def _number(value: float | None) -> str:
    if value is None:
        return "-"
    return f"{value:,}" if isinstance(value, int) else f"{value:.2f}"
