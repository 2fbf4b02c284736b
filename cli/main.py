"""The `durula` command."""

import gc
import io
import os
import sys
from collections import Counter
from importlib import import_module
from pathlib import Path
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

# Only the module of the command that was asked for is imported: Kafka's libraries take longer than a small file does.
_COMMANDS_BY_MODULE = {
    ".kafka_commands": ("worker", "demo", "replay", "serve"),
    ".text_commands": ("normalize", "explain"),
    ".report.command": ("report",),
    ".model_commands": ("evaluate", "train"),
    ".learn_command": ("learn",),
}
_OBJECTS_PER_COLLECTION = 50_000


class _Commands(TyperGroup):
    """Refuses a flag that is repeated and takes one value, where Typer would keep the last."""

    def resolve_command(self, ctx: Any, args: list[str]) -> Any:  # noqa: ANN401 - their types are private to Typer
        name, command, rest = super().resolve_command(ctx, args)
        if command:
            context = typer.Context(command, parent=ctx, info_name=name)
            _, _, given = command.make_parser(context).parse_args(list(rest))
            for flag, count in Counter(given).items():
                if count > 1 and not flag.multiple:
                    context.fail(f"{flag.opts[0]} is given {count} times, and takes one value.")
        return name, command, rest


def main() -> None:
    """Run the command that the arguments name."""
    command = sys.argv[1] if len(sys.argv) > 1 else None
    if command != "train":
        # Normalizing multiplies no large matrices, and numpy's idle threads would spin on every core at start-up.
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # A batch makes many objects and no cycles, and the collector would spend a sixth of its time to learn that.
    gc.set_threshold(_OBJECTS_PER_COLLECTION)
    sys.stderr = sys.stderr or Path(os.devnull).open("w")  # noqa: SIM115 - it was closed, and lives as long as we do
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    # Plain tracebacks, because rich ones can show local variables, and with them posts and passwords.
    app = typer.Typer(
        cls=_Commands, add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False, rich_markup_mode=None
    )
    app.callback()(_root)
    wanted = [module for module, commands in _COMMANDS_BY_MODULE.items() if command in commands]
    for module in wanted or _COMMANDS_BY_MODULE:
        app.add_typer(import_module(module, __package__).app)
    try:
        app(prog_name="durula")
    except Exception as bug:  # noqa: BLE001 - Python would print its message, and exit with the status of bad rows
        from .exits import STOPPED, traceback_of

        print(traceback_of(bug), end="", file=sys.stderr)
        print("durula: this is a bug. Its message is left out, since it could quote a post.", file=sys.stderr)
        sys.exit(STOPPED)


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"durula {version('durula')}")
        raise typer.Exit


def _root(
    _version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version and exit.")
    ] = False,
) -> None:
    """Turn noisy Turkish social text into standard Turkish. Start with `durula demo`."""
