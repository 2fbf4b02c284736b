"""Progress bars on standard error."""

from collections.abc import Iterable
from typing import TypeVar

from rich.console import Console
from rich.progress import track

Item = TypeVar("Item")

console = Console(stderr=True)


def progress(items: Iterable[Item], description: str) -> Iterable[Item]:
    return track(items, description, console=console, transient=True, disable=not console.is_terminal)
