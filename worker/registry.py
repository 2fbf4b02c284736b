"""Records in Confluent's framing: a zero byte, the id of a schema in a registry, and then Avro or JSON."""

import asyncio
import logging
import struct
from collections.abc import Callable, Iterable
from http import HTTPStatus
from typing import TypeVar

from confluent_kafka.schema_registry import Schema, SchemaRegistryClient, SchemaRegistryError

from ..normalizer.errors import DurulaError
from ..schemas.post import Document
from .avro import AvroSchema
from .batch import Unusable
from .settings import WorkerSettings, secret_of

log = logging.getLogger(__name__)
T = TypeVar("T")

_FRAME = struct.Struct(">xI")
_REQUEST_SECONDS = 5
_RETRY_SECONDS = 1
# The registry's own codes, which tell these from a proxy's or a wrong path's 404.
_NOT_FOUND = {40401, 40402, 40403}
_REFUSED_SCHEMA = {HTTPStatus.CONFLICT, HTTPStatus.UNPROCESSABLE_ENTITY}


def _id_in(value: bytes | None) -> int | None:
    return _FRAME.unpack_from(value)[0] if value and value[0] == 0 and len(value) >= _FRAME.size else None


class Registry:
    """Asks for each schema once. While the registry does not answer, it waits: that is no fault of a record."""

    def __init__(self, settings: WorkerSettings) -> None:
        config: dict[str, object] = {"url": settings.schema_registry, "timeout": _REQUEST_SECONDS, "max.retries": 0}
        password = secret_of(settings, "schema_registry_password")
        if (settings.schema_registry_username is None) != (password is None):
            raise DurulaError("DURULA_SCHEMA_REGISTRY_USERNAME and DURULA_SCHEMA_REGISTRY_PASSWORD go together")
        if password is not None:
            config["basic.auth.user.info"] = f"{settings.schema_registry_username}:{password}"
        if settings.schema_registry_ca_file:
            config["ssl.ca.location"] = str(settings.schema_registry_ca_file)
        try:
            self._client = SchemaRegistryClient(config)
        except OSError as error:
            raise DurulaError(f"DURULA_SCHEMA_REGISTRY_CA_FILE: cannot load it as PEM certificates: {error}") from None
        self._text_fields = settings.text_field if settings.feed in {"json", "text"} else ("text",)
        self._subject = f"{settings.output_topic}-value"
        self.is_away = False
        # None stands for a JSON Schema, whose records are read without it.
        self._schemas: dict[int, AvroSchema | None] = {}
        self._frames_out: dict[int, bytes] = {}
        # These last for one batch, since someone may mend the cause.
        self._faults: dict[int, str] = {}

    async def learn(self, values: Iterable[bytes | None]) -> None:
        """Fetch the schemas that `unframe` will need for these values."""
        self._faults = {}
        for number in {number for value in values if (number := _id_in(value)) is not None} - self._schemas.keys():
            try:
                self._schemas[number] = await self._fetch(number)
            except Unusable as fault:
                self._faults[number] = fault.detail

    def unframe(self, value: bytes) -> bytes | Document:
        """Give an Avro record decoded, and any other as its JSON."""
        if (number := _id_in(value)) is None:
            return value
        if number not in self._schemas:
            raise Unusable("unknown_schema", self._faults[number])
        schema, payload = self._schemas[number], value[_FRAME.size :]
        return schema.read(payload) if schema else payload

    async def register(self, values: Iterable[bytes | None]) -> None:
        """Register the schemas that `frame` will need for these values."""
        for number in {_id_in(value) for value in values} - self._frames_out.keys():
            if number is not None and (schema := self._schemas[number]):
                try:
                    registered = await self._ask(self._client.register_schema, self._subject, Schema(schema.widened))
                    self._frames_out[number] = _FRAME.pack(registered)
                except Unusable as fault:
                    self._faults[number] = f"schema {number} cannot be registered under {self._subject}: {fault.detail}"

    def frame(self, value: bytes, document: Document) -> bytes:
        """Write an Avro record again, with the fields that its `document` has gained."""
        number = _FRAME.unpack_from(value)[0]
        if number not in self._frames_out or not (schema := self._schemas[number]):
            raise Unusable("result_refused", self._faults[number])
        try:
            return self._frames_out[number] + schema.write(value[_FRAME.size :], document)
        except (ValueError, TypeError, AttributeError, RecursionError) as error:
            detail = f"schema {number} has no room for the normalized text ({type(error).__name__})"
            raise Unusable("result_refused", detail) from None

    async def _fetch(self, number: int) -> AvroSchema | None:
        try:
            schema = await self._ask(self._client.get_schema, number)
            references = await self._references_of(schema, set()) if schema.schema_type in {"AVRO", None} else None
        except Unusable as fault:
            raise Unusable("unknown_schema", f"schema {number}: {fault.detail}") from None
        if schema.schema_type == "JSON":
            return None
        if references is None:
            raise Unusable("unknown_schema", f"schema {number} is neither Avro nor JSON Schema")
        try:
            return AvroSchema(schema.schema_str or "", references, self._text_fields)
        except Exception as error:  # noqa: BLE001 - a wrong schema raises whatever it leads to
            raise Unusable("unknown_schema", f"schema {number} is not valid Avro ({type(error).__name__})") from None

    async def _references_of(self, schema: Schema, seen: set[str | None]) -> list[str]:
        texts: list[str] = []
        for reference in schema.references or ():
            if reference.name not in seen:
                seen.add(reference.name)
                inner = (await self._ask(self._client.get_version, reference.subject, reference.version)).schema
                texts += [*await self._references_of(inner, seen), inner.schema_str or ""]
        return texts

    async def _ask(self, request: Callable[..., T], *arguments: object) -> T:
        try:
            while True:
                try:
                    return await asyncio.to_thread(request, *arguments)
                except SchemaRegistryError as error:
                    status = error.http_status_code
                    if status in {HTTPStatus.UNAUTHORIZED, HTTPStatus.FORBIDDEN}:
                        message = f"the schema registry answered {status}; check the DURULA_SCHEMA_REGISTRY login"
                        raise DurulaError(message) from None
                    if error.error_code in _NOT_FOUND or status in _REFUSED_SCHEMA:
                        raise Unusable("unknown_schema", f"the registry answered {error.error_code}") from None
                    cause = f"it answered {status}"
                except Exception as error:  # noqa: BLE001 - the client passes on those of its HTTP and JSON libraries
                    cause = type(error).__name__
                self.is_away = True
                log.warning("Waiting for the schema registry: %s", cause)
                await asyncio.sleep(_RETRY_SECONDS)
        finally:
            self.is_away = False
