"""What a request may hold, and the OpenAPI document that says so."""

import json
from http import HTTPStatus
from importlib.metadata import version
from importlib.resources import files
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, model_validator

from ...normalizer.result import Case
from ...schemas import Post, UnreadableRecord
from ...schemas.documents import decode, whole_characters
from ...schemas.feeds import within_limit

# Room for a post of the default greatest length, even if all of it is escaped emoji.
MAX_BODY_BYTES = 2_000_000
MAX_TEXTS = 1000

Mode = Literal["post", "query"]
Text = Annotated[str, BeforeValidator(lambda value: whole_characters(value) if isinstance(value, str) else value)]


class Refused(Exception):
    """A request that gets no results. The message never quotes a text."""

    def __init__(self, status: HTTPStatus, message: str) -> None:
        super().__init__(message)
        self.status = status


class Question(BaseModel):
    """Give `text` or `texts`."""

    model_config = ConfigDict(strict=True, extra="forbid")

    text: Text | None = None
    texts: list[Text] | None = Field(None, max_length=MAX_TEXTS)
    mode: Mode = Field("post", description="A query keeps its search syntax, and its words get the forms of a post's.")
    case: Case | None = Field(None, description="The server's, unless given.")
    min_confidence: float | None = Field(None, ge=0, le=1, description="The server's, unless given.")

    @model_validator(mode="after")
    def _check_one_kind(self) -> Self:
        if (self.text is None) == (self.texts is None):
            raise ValueError("give either text or texts")
        return self


def read_question(body: bytes, max_text_length: int) -> tuple[Question, list[Post]]:
    try:
        # Not orjson, which refuses the half of an emoji that JavaScript's `slice` can leave.
        question = Question.model_validate(json.loads(decode(body)))
    except ValidationError as error:
        mistake = error.errors()[0]
        status = HTTPStatus.REQUEST_ENTITY_TOO_LARGE if mistake["type"] == "too_long" else HTTPStatus.BAD_REQUEST
        where = "".join(f"{name}: " for name in mistake["loc"][:1])
        raise Refused(status, where + mistake["msg"].removeprefix("Value error, ")) from None
    except (ValueError, RecursionError):
        raise Refused(HTTPStatus.BAD_REQUEST, "the body is not JSON in UTF-8") from None
    texts = [question.text or ""] if question.texts is None else question.texts
    try:
        return question, [within_limit(Post(None, text), max_text_length) for text in texts]
    except UnreadableRecord as error:
        raise Refused(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, str(error)) from None


def openapi_document() -> dict[str, Any]:
    def holding(schema: dict[str, Any]) -> dict[str, Any]:
        return {"content": {"application/json": {"schema": schema}}}

    def with_only(name: str, schema: dict[str, Any]) -> dict[str, Any]:
        return {"type": "object", "required": [name], "properties": {name: schema}}

    published = json.loads(files("durula.schemas").joinpath("json/result.schema.json").read_text(encoding="utf-8"))
    # In this document, the result's references to its own parts must say where it lies.
    result = json.loads(json.dumps(published).replace('"#/', '"#/components/schemas/Result/'))
    one = {"$ref": "#/components/schemas/Result"}
    error = holding(with_only("error", {"type": "string"}))
    normalize = {
        "operationId": "normalize",
        "summary": "Normalize posts or search queries",
        "requestBody": {"required": True, **holding({"$ref": "#/components/schemas/Question"})},
        "responses": {
            "200": {
                "description": "A result for `text`, or `results` in the order of `texts`.",
                **holding({"oneOf": [one, with_only("results", {"type": "array", "items": one})]}),
            },
            "400": {"description": "The request is not valid.", **error},
            "413": {"description": "The body, the list or a text is too long.", **error},
            "500": {"description": "The normalizer failed on a text.", **error},
        },
    }
    return {
        "openapi": "3.1.0",
        "info": {"title": "Durula", "version": version("durula")},
        "paths": {"/normalize": {"post": normalize}},
        "components": {"schemas": {"Question": Question.model_json_schema(), "Result": result}},
    }
