"""Avro records: read for their texts, and written again with the normalized ones and every other value as it came."""

import io
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any

import fastavro
import orjson

from ..schemas.fields import EACH, OUTPUT_FIELD, are_several, output_name
from ..schemas.post import Document
from .batch import Unusable

# A schema as JSON has it: a name, a union's list, or an object.
Type = Any

_BRANCH = "durula.Branch"
_NAMED = ("record", "error", "enum", "fixed")


class AvroSchema:
    """A writer's schema. `references` are those that it names, each after the ones that it needs."""

    def __init__(self, text: str, references: Sequence[str], text_fields: Sequence[str]) -> None:
        self._named: dict[str, Type] = {}
        for source in (*references, text):
            root = fastavro.parse_schema(orjson.loads(source), self._named)
        self._root = root["name"] if isinstance(root, dict) and "name" in root else root
        self._plain, self._exact = self._codec(exact=False), self._codec(exact=True)
        self._text_fields = text_fields

    def read(self, payload: bytes) -> Document:
        """Times, decimals and other logical types are left as the numbers, strings or bytes that hold them."""
        source = io.BytesIO(payload)
        try:
            document = fastavro.schemaless_reader(source, self._plain)
        except Exception as error:  # noqa: BLE001 - wrong bytes raise whatever they lead to
            raise Unusable("not_avro", f"the value does not fit its schema ({type(error).__name__})") from None
        if source.read(1):
            raise Unusable("not_avro", "the value goes on past what its schema describes")
        if not isinstance(document, dict):
            raise Unusable("wrong_type", "the Avro value is not a record")
        return document

    @cached_property
    def widened(self) -> str:
        """This schema with the added fields, which are optional, and with its references written out."""
        if are_several(self._text_fields):
            for path in self._text_fields:
                self._widen(self._root, path.split("."))
        elif (root := self._definition(self._root)) and "fields" in root:
            _add_field(root, OUTPUT_FIELD, depth=0)
        return orjson.dumps(self._written_out(self._root, set(), lambda definition: definition)).decode()

    def write(self, payload: bytes, document: Document) -> bytes:
        """Encode `payload` under `widened`, with the fields that `document` has gained since it was read from it."""
        exact = fastavro.schemaless_reader(io.BytesIO(payload), self._exact, return_named_type=True)
        output = io.BytesIO()
        fastavro.schemaless_writer(output, self._widened_codec, _with_gains(exact, document))
        return output.getvalue()

    @cached_property
    def _widened_codec(self) -> Type:
        return self.widened and self._codec(exact=True)

    def _codec(self, *, exact: bool) -> Type:
        """Give a schema of the same bytes, without logical types.

        fastavro picks a union's branch by the value, and would write a long as a double that stands before it. So in
        an `exact` one, each branch that could be mistaken is a record of its own, which adds no byte.
        """
        branches: list[str] = []

        def simplify(definition: Type) -> Type:
            if isinstance(definition, dict):
                return {key: value for key, value in definition.items() if key != "logicalType"}
            if not exact or len([branch for branch in definition if branch != "null"]) <= 1:
                return definition
            return [branch if branch == "null" else set_apart(branch) for branch in definition]

        def set_apart(branch: Type) -> Type:
            branches.append(f"{_BRANCH}{len(branches)}")
            return {"type": "record", "name": branches[-1], "fields": [{"name": "value", "type": branch}]}

        return fastavro.parse_schema(self._written_out(self._root, set(), simplify), _ignore_default_error=True)

    def _definition(self, kind: Type) -> Type:
        if isinstance(kind, dict) and kind["type"] in _NAMED:
            kind = kind["name"]
        return self._named.get(kind, kind) if isinstance(kind, str) else kind

    def _written_out(self, kind: Type, seen: set[str], change: Callable[[Type], Type]) -> Type:
        """Define each named type where it is first used. `change` has the last word on each object and union."""
        kind = self._definition(kind)
        if isinstance(kind, str):
            return kind
        if isinstance(kind, list):
            return change([self._written_out(branch, seen, change) for branch in kind])
        kind = {key: value for key, value in kind.items() if not key.startswith("__")}
        if kind["type"] in _NAMED:
            if kind["name"] in seen:
                return kind["name"]
            seen.add(kind["name"])
            if "." not in kind["name"]:  # or it would take the namespace of the type around it
                kind["namespace"] = ""
        if "fields" in kind:
            kind["fields"] = [each | {"type": self._written_out(each["type"], seen, change)} for each in kind["fields"]]
        for key in {"items", "values"} & kind.keys():
            kind[key] = self._written_out(kind[key], seen, change)
        return change(kind)

    def _widen(self, kind: Type, steps: list[str]) -> int | None:
        """Add the fields for a path. Where only lists lie between here and a text, count them for the caller."""
        kind = self._definition(kind)
        if isinstance(kind, list):
            depths = [self._widen(branch, steps) for branch in kind]
            return next((depth for depth in depths if depth is not None), None)
        name = kind if isinstance(kind, str) else kind["type"]
        if not steps:
            return 0 if name in {"string", "enum"} else None
        step, *rest = steps
        if name == "array" and (step == EACH or step.isdecimal()):
            depth = self._widen(kind["items"], rest)
            return None if depth is None else depth + 1
        if name == "map":
            self._widen(kind["values"], rest)
        elif name == "record":
            for field in [field for field in kind["fields"] if field["name"] == step]:
                if (depth := self._widen(field["type"], rest)) is not None:
                    _add_field(kind, output_name(step), depth)
        return None


def _add_field(record: Type, name: str, depth: int) -> None:
    """Add an optional text, inside `depth` optional lists."""
    kind: Type = ["null", "string"]
    for _ in range(depth):
        kind = ["null", {"type": "array", "items": kind}]
    if all(field["name"] != name for field in record["fields"]):
        record["fields"].append({"name": name, "type": kind, "default": None})


def _with_gains(exact: Any, plain: Any) -> Any:  # noqa: ANN401 - any Avro value
    """Give `exact`, which names its unions' branches, with the fields that only `plain` has."""
    if isinstance(exact, tuple):
        name, value = exact
        if name.startswith(_BRANCH):
            return name, {"value": _with_gains(value["value"], plain)}
        return name, _with_gains(value, plain)
    if isinstance(exact, dict):
        return plain | {key: _with_gains(value, plain[key]) for key, value in exact.items()}
    return list(map(_with_gains, exact, plain)) if isinstance(exact, list) else exact
