"""Every setting, declared once. Each is a `DURULA_*` variable and, unless it is a secret, a flag."""

import re
from pathlib import Path
from typing import Annotated, Any, Literal, Self, TypeVar, get_args, get_origin

from pydantic import (
    AfterValidator,
    Field,
    FilePath,
    SecretStr,
    ValidationError,
    ValidationInfo,
    field_validator,
    model_validator,
)
from pydantic.fields import FieldInfo
from pydantic_settings import BaseSettings, SettingsConfigDict

from ..normalizer.errors import DurulaError
from ..normalizer.result import DEFAULT_MIN_CONFIDENCE, Case
from ..schemas.feeds import DEFAULT_MAX_TEXT_LENGTH, Feed

PREFIX = "DURULA_"


def _check_brokers(brokers: str) -> str:
    addresses = [address.strip() for address in brokers.split(",")]
    for address in addresses:
        match = re.fullmatch(r"(?:[\w.-]+|\[[0-9a-fA-F:.]+\])(?::(\d{1,5}))?", address, re.ASCII)
        if not match or not 0 < int(match[1] or 9092) < 65536:
            raise ValueError("should be host:port, or several with commas between them")
    return ",".join(addresses)


def _check_name(name: str) -> str:
    if not re.fullmatch(r"[\w.-]{1,249}", name, re.ASCII):
        raise ValueError("should be 1 to 249 ASCII letters, digits, dots, underscores or hyphens")
    return name


def choices_of(field: FieldInfo) -> tuple[str, ...]:
    kinds = (field.annotation, *get_args(field.annotation))
    return next((get_args(kind) for kind in kinds if get_origin(kind) is Literal), ())


Name = Annotated[str, AfterValidator(_check_name)]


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

    model: Path | None = Field(None, description="Folder of a trained bundle, in place of the shipped one.")
    dictionary: Path | None = Field(None, description="File of form<TAB>replacement lines, reloaded when it changes.")
    case: Case = Field("restore", description="Restore standard capitals, keep them as typed, or lower them.")
    min_confidence: float = Field(DEFAULT_MIN_CONFIDENCE, ge=0, le=1, description="Least confidence of an edit.")


class KafkaSettings(Settings):
    """How Kafka is reached and written to."""

    brokers: Annotated[str, AfterValidator(_check_brokers)] = Field(
        "127.0.0.1:9092", description="Bootstrap servers, with commas between them."
    )
    group: Name = Field("durula", description="Consumer group. Workers that share it share the partitions.")
    input_topic: Name = Field("posts.raw", description="Topic of the posts.")
    dead_letter_topic: Name = Field("posts.dead", description="Topic of the records that give no result.")
    idempotence: bool = Field(True, description="Let the broker drop the duplicates that a retried send makes.")
    compression: Literal["none", "gzip", "snappy", "lz4", "zstd"] = Field("none", description="Codec of the output.")
    max_message_bytes: int = Field(
        1_000_000, ge=1024, le=100_000_000, description="Largest batch or record to send. Keep it within the topics'."
    )
    delivery_timeout: float = Field(
        120, gt=0, le=86_400, description="Seconds that the broker has to confirm a batch, or the process exits."
    )

    tls: bool = Field(False, description="Connect with TLS. A CA file or a client certificate turns it on too.")
    tls_ca_file: FilePath | None = Field(None, description="PEM certificates to trust, in place of the system's.")
    tls_cert_file: FilePath | None = Field(None, description="PEM client certificate.")
    tls_key_file: FilePath | None = Field(None, description="Its PEM key, if that is not in the same file.")
    tls_key_password: SecretStr | None = Field(None, description="Password of the key.")
    tls_key_password_file: FilePath | None = Field(None, description="File that holds DURULA_TLS_KEY_PASSWORD.")
    sasl_mechanism: Literal["PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512"] | None = Field(
        None, description="Log in with SASL."
    )
    sasl_username: str | None = Field(None, description="SASL user.")
    sasl_password: SecretStr | None = Field(None, description="SASL password.")
    sasl_password_file: FilePath | None = Field(None, description="File that holds DURULA_SASL_PASSWORD.")

    log_format: Literal["text", "json"] = Field("text", description="Plain lines, or JSON lines.")
    log_level: Literal["debug", "info", "warning", "error"] = Field("info", description="Least severe level to log.")


class WorkerSettings(ModelSettings, KafkaSettings):
    """All that `durula worker` can be told."""

    output_topic: Name = Field("posts.normalized", description="Topic of the results.")
    create_topics: bool = Field(True, description="Create missing topics, with the broker's replication default.")
    partitions: int = Field(4, ge=1, le=100_000, description="Partitions of the input topic, if it is created.")
    session_timeout: float = Field(
        30, ge=1, le=3600, description="Seconds until a dead worker's partitions go to the others."
    )
    fetch_wait_ms: int = Field(200, ge=1, le=5000, description="How long the broker may hold a fetch that is empty.")

    feed: Feed = Field("json", description="Format of the input records.")
    text_field: str = Field("text", min_length=1, description="Dotted path of the text, for the json feed.")
    id_field: str = Field("id", min_length=1, description="Dotted path of the id, for the json feed.")
    max_text_length: int = Field(DEFAULT_MAX_TEXT_LENGTH, ge=1, description="Characters in the longest post accepted.")

    metrics_host: str = Field("127.0.0.1", description="Address of /metrics, /healthz and /readyz.")
    metrics_port: int = Field(9464, ge=0, le=65535, description="Their port. With 0, a free one is taken and logged.")

    @model_validator(mode="after")
    def _check_topics_differ(self) -> Self:
        if len({self.input_topic, self.output_topic, self.dead_letter_topic}) < 3:
            raise ValueError("DURULA_INPUT_TOPIC, DURULA_OUTPUT_TOPIC and DURULA_DEAD_LETTER_TOPIC must all differ")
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
