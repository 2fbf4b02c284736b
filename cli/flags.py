"""Turns the settings into a command's flags."""

import inspect
from collections.abc import Callable
from typing import TypeVar, get_args

import typer
from pydantic import SecretStr
from pydantic.fields import FieldInfo

from ..worker.settings import Settings, choices_of, variable_of

CommandT = TypeVar("CommandT", bound=Callable[..., None])


def with_flags(kind: type[Settings]) -> Callable[[CommandT], CommandT]:
    """Show Typer a command's `**flags` as one option for each setting. Secrets get none: `ps` would show them."""

    def decorate(command: CommandT) -> CommandT:
        signature = inspect.signature(command)
        own = [parameter for parameter in signature.parameters.values() if parameter.kind != parameter.VAR_KEYWORD]
        flags = [
            _flag(name, field)
            for name, field in kind.model_fields.items()
            if SecretStr not in get_args(field.annotation)
        ]
        command.__signature__ = signature.replace(parameters=own + flags)  # type: ignore[attr-defined]
        command.__annotations__ = {parameter.name: parameter.annotation for parameter in own + flags}
        return command

    return decorate


def _flag(name: str, field: FieldInfo) -> inspect.Parameter:
    """Values stay strings, so that a flag and its variable are checked by the same code."""
    default = "" if field.default is None else f", default: {str(field.default).lower()}"
    option = typer.Option(
        None,
        help=f"{field.description} ({variable_of(name)}{default})",
        metavar="|".join(choices_of(field)) or name.rpartition("_")[2].upper(),
        show_default=False,
    )
    annotation = (bool if field.annotation is bool else str) | None
    return inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=option, annotation=annotation)
