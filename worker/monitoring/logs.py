"""Logs on standard error, as text or JSON lines, with no post in them and no flood of one message."""

import logging
import traceback
from datetime import UTC, datetime

import orjson
from aiokafka.errors import KafkaError

from ...normalizer.errors import DurulaError
from ..printable import printable
from ..settings import LogSettings

_REPEAT_SECONDS = 10
_REMEMBERED_MESSAGES = 1000


def describe(error: BaseException) -> str:
    """Name an error. Its message is left out unless it is of a kind that cannot quote a post."""
    if isinstance(error, DurulaError | KafkaError):
        return str(error)
    return f"{type(error).__name__}: {error}" if isinstance(error, OSError) else type(error).__name__


def stack_of(error: BaseException) -> str:
    """Give the traceback of an error and of those that led to it, each named as `describe` names it."""
    chain = [error]
    while (cause := chain[-1].__cause__ or chain[-1].__context__) and cause not in chain:
        chain.append(cause)
    stacks = ["".join(traceback.format_tb(each.__traceback__)) + printable(describe(each)) for each in reversed(chain)]
    return "Traceback (most recent call last):\n" + "\nThat led to:\n".join(stacks)


class Throttle(logging.Filter):
    """Lets a warning or an error through once in a while: in an outage, the clients repeat theirs without pause.

    After a record that is marked `last`, it lets nothing through.
    """

    def __init__(self) -> None:
        super().__init__()
        self._logged_at: dict[tuple[str, str], float] = {}
        self._has_ended = False

    def filter(self, record: logging.LogRecord) -> bool:
        # Faust would quote an error that ends it, which we log ourselves.
        if self._has_ended or "Crashed reason" in str(record.msg):
            return False
        self._has_ended = hasattr(record, "last")
        if record.levelno < logging.WARNING or hasattr(record, "unthrottled"):
            return True
        message = (record.name, str(record.msg))
        if record.created - self._logged_at.get(message, 0) < _REPEAT_SECONDS:
            return False
        if len(self._logged_at) >= _REMEMBERED_MESSAGES:
            self._logged_at.clear()
        self._logged_at[message] = record.created
        return True


class Formatter(logging.Formatter):
    def __init__(self, *, json: bool) -> None:
        super().__init__()
        self._json = json

    def format(self, record: logging.LogRecord) -> str:
        time = datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds")
        message = record.getMessage()
        # After its first line, asyncio quotes a task with its exception's message.
        message = printable(message.partition("\n")[0] if record.name == "asyncio" else message)
        trace = ""
        if record.exc_info and (error := record.exc_info[1]):
            trace = stack_of(error)
        if not self._json:
            return f"{time} {record.levelname} {record.name}: {message}\n{trace}".rstrip("\n")
        fields = {"time": time, "level": record.levelname.lower(), "logger": record.name, "message": message}
        return orjson.dumps({**fields, "exception": trace} if trace else fields).decode()


def configure_logs(settings: LogSettings) -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(Formatter(json=settings.log_format == "json"))
    handler.addFilter(Throttle())
    level = logging.getLevelNamesMapping()[settings.log_level.upper()]
    # Libraries never log below warnings, because aiokafka's debug lines hold whole requests.
    logging.basicConfig(handlers=[handler], level=max(level, logging.WARNING), force=True)
    logging.getLogger("durula").setLevel(level)
    # mode warns of every late timer, and timers are late whenever a long batch is normalized.
    logging.getLogger("mode.timers").setLevel(logging.ERROR)
    logging.captureWarnings(capture=True)
