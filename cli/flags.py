"""Turns the settings into a command's flags, which `--help` lists by concern."""

import inspect
from collections import defaultdict
from collections.abc import Callable
from typing import Any, TypeVar, get_args

import typer
from pydantic import SecretStr
from pydantic.fields import FieldInfo
from typer.core import TyperCommand

from ..worker.settings import CONCERNS, Settings, choices_of, takes_several, variable_of

CommandT = TypeVar("CommandT", bound=Callable[..., None])

_METAVARS = {"start_at": "WHEN", "schema_registry": "URL"}


class GroupedHelp(TyperCommand):
    """Typer groups options only in the help that Rich draws."""

    def format_options(self, ctx: Any, formatter: Any) -> None:  # noqa: ANN401 - Typer keeps these types private
        sections = defaultdict(list)
        for parameter in self.get_params(ctx):
            if line := parameter.get_help_record(ctx):
                plain = "Arguments" if parameter.param_type_name == "argument" else "Options"
                sections[getattr(parameter, "rich_help_panel", None) or plain].append(line)
        for title, lines in sections.items():
            with formatter.section(title):
                formatter.write_dl(lines)


def with_flags(kind: type[Settings]) -> Callable[[CommandT], CommandT]:
    """Show Typer a command's `**flags` as one option for each setting. Secrets get none: `ps` would show them."""

    def decorate(command: CommandT) -> CommandT:
        signature = inspect.signature(command)
        own = [parameter for parameter in signature.parameters.values() if parameter.kind != parameter.VAR_KEYWORD]
        fields = sorted(kind.model_fields.items(), key=lambda named: CONCERNS.index(named[1].title or ""))
        flags = [_flag(name, field) for name, field in fields if SecretStr not in get_args(field.annotation)]
        command.__signature__ = signature.replace(parameters=own + flags)  # type: ignore[attr-defined]
        command.__annotations__ = {parameter.name: parameter.annotation for parameter in own + flags}
        return command

    return decorate


def _flag(name: str, field: FieldInfo) -> inspect.Parameter:
    """Values stay strings, so that a flag and its variable are checked by the same code."""
    repeats = takes_several(field)
    default = "" if field.default is None else f", default: {str(field.default).lower()}"
    option = typer.Option(
        None,
        help=f"{field.description}{' Repeat it for several.' * repeats} ({variable_of(name)}{default})",
        metavar="|".join(choices_of(field)) or _METAVARS.get(name, name.rpartition("_")[2].upper()),
        show_default=False,
        rich_help_panel=field.title,
    )
    annotation = (list[str] if repeats else bool if field.annotation is bool else str) | None
    return inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=option, annotation=annotation)
