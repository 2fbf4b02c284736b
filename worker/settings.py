"""Every setting, declared once. Each is a `DURULA_*` variable and, unless it is a secret, a flag.

A field's `title` is the heading under which `--help` lists it.
"""

import re
from contextlib import suppress
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import Annotated, Any, Literal, Self, TypeVar, get_args, get_origin

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    FilePath,
    PlainValidator,
    SecretStr,
    ValidationError,
    ValidationInfo,
    field_validator,
    model_validator,
)
from pydantic.fields import FieldInfo
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from ..normalizer.errors import DurulaError
from ..normalizer.result import DEFAULT_MIN_CONFIDENCE, Case
from ..schemas.feeds import DEFAULT_MAX_TEXT_LENGTH, Feed
from ..schemas.fields import split_paths
from ..schemas.records import Offsets

PREFIX = "DURULA_"
T = TypeVar("T")


def _check_brokers(brokers: str) -> str:
    addresses = [address.strip() for address in brokers.split(",")]
    for address in addresses:
        match = re.fullmatch(r"(?:[\w.-]+|\[[0-9a-fA-F:.]+\])(?::(\d{1,5}))?", address, re.ASCII)
        if not match or not 0 < int(match[1] or 9092) < 65536:
            raise ValueError("should be host:port, or several with commas between them")
    return ",".join(addresses)


def _matching(pattern: str, wanted: str) -> AfterValidator:
    def check(text: str) -> str:
        if not re.fullmatch(pattern, text, re.ASCII):
            raise ValueError(f"should be {wanted}")
        return text

    return AfterValidator(check)


def _listed(given: str | list[str] | None) -> tuple[str, ...]:
    """A flag is repeated, and a variable has commas."""
    if given is None:
        return ()
    if not (items := tuple(dict.fromkeys(split_paths(given) if isinstance(given, str) else given))) or not all(items):
        raise ValueError("should not be empty")
    return items


def _start(given: str) -> str | datetime:
    if given.lower() in {"earliest", "latest"}:
        return given.lower()
    with suppress(ValueError):
        # A time with no zone could be hours off, and skip the posts in between.
        if (time := datetime.fromisoformat(given)).tzinfo:
            return time
    raise ValueError("should be earliest, latest, or a time with its zone, such as 2026-01-31T09:00+03:00")


def choices_of(field: FieldInfo) -> tuple[str, ...]:
    kinds = (field.annotation, *get_args(field.annotation))
    return next((get_args(kind) for kind in kinds if get_origin(kind) is Literal), ())


def takes_several(field: FieldInfo) -> bool:
    return get_origin(field.annotation) is tuple


Name = Annotated[str, _matching(r"[\w.-]{1,249}", "1 to 249 ASCII letters, digits, dots, underscores or hyphens")]
Url = Annotated[str, _matching(r"https?://[^\s/@]+(/\S*)?", "an http or https URL, with no login in it")]
Pair = Annotated[str, _matching(r"[A-Za-z]+=[!-~]+", "name=value")]
Several = Annotated[tuple[T, ...], NoDecode, BeforeValidator(_listed)]
StartAt = Annotated[str | datetime, PlainValidator(_start)]


def _setting(title: str, default: object, description: str, **limits: Any) -> Any:  # noqa: ANN401 - as pydantic's Field
    return Field(default, title=title, description=description, **limits)


CONCERNS = (
    "Address",
    "Brokers and topics",
    "Records",
    "Normalizing",
    "Delivery",
    "TLS and SASL",
    "Schema registry",
    "Logs, metrics and health",
)
_address, _topics, _records, _normalizing, _delivery, _security, _registry, _watching = (
    partial(_setting, concern) for concern in CONCERNS
)


class Settings(BaseSettings):
    """Reads the environment, which flags override."""

    model_config = SettingsConfigDict(env_prefix=PREFIX, env_ignore_empty=True, frozen=True)

    @field_validator("*", mode="before")
    @classmethod
    def _take_a_choice_in_any_case(cls, value: object, info: ValidationInfo) -> object:
        choices = choices_of(cls.model_fields[str(info.field_name)])
        return next((choice for choice in choices if choice.lower() == str(value).lower()), value)


class ModelSettings(Settings):
    """How text is normalized."""

    model: Path | None = _normalizing(None, "Folder of a trained bundle, in place of the shipped one.")
    dictionary: Path | None = _normalizing(None, "File of form<TAB>replacement lines, reloaded when it changes.")
    case: Case = _normalizing("restore", "Restore standard capitals, keep them as typed, or lower them.")
    min_confidence: float = _normalizing(DEFAULT_MIN_CONFIDENCE, "Least confidence of an edit.", ge=0, le=1)


class LogSettings(Settings):
    log_format: Literal["text", "json"] = _watching("text", "Plain lines, or JSON lines.")
    log_level: Literal["debug", "info", "warning", "error"] = _watching("info", "Least severe level to log.")


class ServiceSettings(ModelSettings, LogSettings):
    """What the long-running commands share."""

    max_text_length: int = _records(DEFAULT_MAX_TEXT_LENGTH, "Characters in the longest post accepted.", ge=1)
    offsets: Offsets = _records("code-points", "What the offsets of edits count. Java and JavaScript need utf-16.")


class ServeSettings(ServiceSettings):
    """All that `durula serve` can be told."""

    host: str = _address("127.0.0.1", "Address to listen on. There is no login.")
    port: int = _address(8080, "Its port. With 0, a free one is taken and logged.", ge=0, le=65535)


class KafkaSettings(LogSettings):
    """How Kafka is reached and written to."""

    brokers: Annotated[str, AfterValidator(_check_brokers)] = _topics(
        "127.0.0.1:9092", "Bootstrap servers, with commas between them."
    )
    group: Name = _topics("durula", "Consumer group. Workers that share it share the partitions.")
    input_topic: Several[Name] = _topics("posts.raw", "Topic of the posts.")
    dead_letter_topic: Name = _topics("posts.dead", "Topic of the records that give no result.")
    create_topics: bool = _topics(True, "Create missing topics, with the broker's replication default.")
    max_record_bytes: int = _records(10_000_000, "Largest record to read: key, value and headers, unpacked.", ge=1024)

    idempotence: bool = _delivery(True, "Let the broker drop the duplicates that a retried send makes.")
    compression: Literal["none", "gzip", "snappy", "lz4", "zstd"] = _delivery("none", "Codec of the output.")
    max_message_bytes: int = _delivery(
        1_000_000, "Largest request or record to send. Keep it within the topics'.", ge=1024, le=100_000_000
    )
    delivery_timeout: float = _delivery(
        120, "Seconds that the broker has to confirm a batch, or the process exits.", gt=0, le=86_400
    )

    tls: bool = _security(False, "Connect with TLS. A CA file or a client certificate turns it on too.")
    tls_ca_file: FilePath | None = _security(None, "PEM certificates to trust, in place of the system's.")
    tls_cert_file: FilePath | None = _security(None, "PEM client certificate.")
    tls_key_file: FilePath | None = _security(None, "Its PEM key, if that is not in the same file.")
    tls_key_password: SecretStr | None = _security(None, "Password of the key.")
    tls_key_password_file: FilePath | None = _security(None, "File that holds DURULA_TLS_KEY_PASSWORD.")
    sasl_mechanism: Literal["PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512", "OAUTHBEARER"] | None = _security(
        None, "Log in with SASL."
    )
    sasl_username: str | None = _security(None, "SASL user, or the client id for OIDC.")
    sasl_password: SecretStr | None = _security(None, "SASL password, or the client secret for OIDC.")
    sasl_password_file: FilePath | None = _security(None, "File that holds DURULA_SASL_PASSWORD.")
    oauth_token_url: Url | None = _security(None, "OIDC token endpoint, for OAUTHBEARER.")
    oauth_scope: str | None = _security(None, "Scope to ask it for.")
    oauth_extension: Several[Pair] = _security(None, "SASL extension to send with the token, as name=value.")
    msk_region: Name | None = _security(None, "AWS region, for OAUTHBEARER by MSK's IAM. It turns TLS on.")


class WorkerSettings(ServiceSettings, KafkaSettings):
    """All that `durula worker` can be told."""

    output_topic: Name = _topics("posts.normalized", "Topic of the results.")
    partitions: int = _topics(4, "Partitions of an input topic, if it is created.", ge=1, le=100_000)
    start_at: StartAt = _topics(
        "earliest", "Where to begin a partition that the group has not committed: earliest, latest or an ISO time."
    )

    feed: Feed = _records("json", "Format of the input records.")
    text_field: Several[str] = _records("text", "Dotted path of a text, for the json feed; * is each item of a list.")
    id_field: str = _records("id", "Dotted path of the id, for the json feed.", min_length=1)
    shape: Literal["result", "inline"] = _records("result", "Publish a result record, or your own with fields added.")

    delivery: Literal["at-least-once", "exactly-once"] = _delivery(
        "at-least-once", "With exactly-once, results, dead letters and offsets are written in transactions."
    )
    session_timeout: float = _delivery(30, "Seconds until a dead worker's partitions go to the others.", ge=1, le=3600)
    fetch_wait_ms: int = _delivery(200, "How long the broker may hold a fetch that is empty.", ge=1, le=5000)

    schema_registry: Url | None = _registry(None, "URL of the registry, for Avro and JSON Schema records.")
    schema_registry_username: str | None = _registry(None, "Its user.")
    schema_registry_password: SecretStr | None = _registry(None, "Its password.")
    schema_registry_password_file: FilePath | None = _registry(None, "File that holds DURULA_SCHEMA_REGISTRY_PASSWORD.")
    schema_registry_ca_file: FilePath | None = _registry(None, "PEM certificates to trust for it.")

    metrics_host: str = _watching("127.0.0.1", "Address of /metrics, /healthz and /readyz.")
    metrics_port: int = _watching(9464, "Their port. With 0, a free one is taken and logged.", ge=0, le=65535)

    @model_validator(mode="after")
    def _check_that_they_agree(self) -> Self:
        topics = [*self.input_topic, self.output_topic, self.dead_letter_topic]
        if len(set(topics)) < len(topics):
            raise ValueError("DURULA_INPUT_TOPIC, DURULA_OUTPUT_TOPIC and DURULA_DEAD_LETTER_TOPIC must all differ")
        if self.delivery == "exactly-once" and not self.idempotence:
            raise ValueError("DURULA_DELIVERY=exactly-once needs DURULA_IDEMPOTENCE=true")
        return self


SettingsT = TypeVar("SettingsT", bound=Settings)


def variable_of(name: str) -> str:
    return PREFIX + name.upper()


def read_settings(kind: type[SettingsT], flags: dict[str, object]) -> SettingsT:
    """Join the flags that were given to the environment. A mistake is named without its value, which may be secret."""
    given: dict[str, Any] = {name: value for name, value in flags.items() if value is not None}
    try:
        return kind(**given)
    except ValidationError as error:
        mistake = error.errors()[0]
        where = "".join(f"{variable_of(str(name))}: " for name in mistake["loc"][:1])
        raise DurulaError(where + mistake["msg"].removeprefix("Value error, ")) from None


def secret_of(settings: Settings, name: str) -> str | None:
    """Give a secret, from its own variable or from the file that its `_FILE` names."""
    value: SecretStr | None = getattr(settings, name)
    file: Path | None = getattr(settings, f"{name}_file")
    variable = variable_of(name)
    if value and file:
        raise DurulaError(f"set {variable} or {variable}_FILE, not both")
    if not file:
        return value.get_secret_value() if value else None
    try:
        return file.read_text(encoding="utf-8-sig").rstrip("\r\n")
    except (OSError, UnicodeError) as error:
        raise DurulaError(f"{variable}_FILE: cannot read it as UTF-8 text ({type(error).__name__})") from None
