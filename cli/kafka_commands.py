"""The commands that talk to Kafka, and the HTTP server that shares the worker's parts."""

import asyncio
from pathlib import Path
from typing import Annotated

import typer

from ..worker.settings import KafkaSettings, ModelSettings, ServeSettings, WorkerSettings, read_settings
from .exits import one_line_errors
from .flags import GroupedHelp, with_flags
from .options import EncodingOption

app = typer.Typer()


@app.command(cls=GroupedHelp)
@with_flags(WorkerSettings)
def worker(**flags: object) -> None:
    """Normalize the posts of Kafka topics, until SIGTERM or Ctrl-C.

    Every input record reaches the output topic or the dead-letter topic: at least once, or exactly once.
    """
    with one_line_errors():
        settings = read_settings(WorkerSettings, flags)
        from ..worker.service import run_worker

        run_worker(settings)


@app.command(cls=GroupedHelp)
@with_flags(ModelSettings)
def demo(
    file: Annotated[Path | None, typer.Argument(help="Your own posts, one a line.")] = None,
    encoding: EncodingOption = "utf-8",
    **flags: object,
) -> None:
    """Send sample posts, or your own, through the real worker on an embedded broker."""
    from .demo.run import run_demo

    with one_line_errors():
        run_demo(file, encoding, read_settings(ModelSettings, flags))


@app.command(cls=GroupedHelp)
@with_flags(KafkaSettings)
def replay(**flags: object) -> None:
    """Send dead letters back to their input topics, once their cause is mended.

    It goes on from where the last replay ended, and stops at the end that it saw when it started.
    """
    from ..worker.kafka.replay import replay
    from ..worker.monitoring.logs import configure_logs

    with one_line_errors():
        settings = read_settings(KafkaSettings, flags)
        configure_logs(settings)
        outcomes = asyncio.run(replay(settings))
    for outcome, count in outcomes.items():
        typer.echo(f"{count} {outcome}")


@app.command(cls=GroupedHelp)
@with_flags(ServeSettings)
def serve(**flags: object) -> None:
    """Normalize posts and search queries over HTTP, until SIGTERM or Ctrl-C.

    POST /normalize takes {"text": "..."} or {"texts": [...]}, and GET /openapi.json describes it.
    """
    with one_line_errors():
        settings = read_settings(ServeSettings, flags)
        from ..worker.serve.server import run_server

        run_server(settings)
