"""The result record, which `json/result.schema.json` describes."""

from typing import Literal, TypedDict, get_args

import orjson

from ..normalizer.result import Result
from .post import Post

Status = Literal["normalized", "unchanged", "foreign", "deleted", "not_a_post"]
STATUSES: tuple[Status, ...] = get_args(Status)

# A post tagged as another language is believed to be so once this share of its words is unknown to the model.
_UNKNOWN_SHARE_THAT_CONFIRMS_A_TAG = 1 / 3


class Origin(TypedDict):
    """Where an input record lies in Kafka. It identifies a result that is delivered twice."""

    topic: str
    partition: int
    offset: int


def status_of(post: Post, result: Result | None) -> Status:
    """Say what became of a post. `result` may be None for a post that has a status of its own."""
    if post.status or result is None:
        return post.status or "unchanged"
    if result.foreign or (
        post.tagged_foreign and result.unknown_words > result.words * _UNKNOWN_SHARE_THAT_CONFIRMS_A_TAG
    ):
        return "foreign"
    return "normalized" if result.edits else "unchanged"


def normalized_text(post: Post, result: Result) -> str:
    """Give the text to publish: a foreign post passes untouched."""
    return result.text if status_of(post, result) == "normalized" else post.text


def result_record(
    post: Post,
    result: Result | None,
    *,
    model: str,
    dictionary: str | None = None,
    origin: Origin | None = None,
    latency_ms: float | None = None,
) -> bytes:
    """Serialize a result as one line of JSON. Results of files have a null `origin` and `latency_ms`."""
    status = status_of(post, result)
    applied = result if status == "normalized" else None
    return orjson.dumps(
        {
            "id": post.id,
            "status": status,
            "text": post.text,
            "normalized": applied.text if applied else post.text,
            "edits": applied.edits if applied else (),
            "model": model,
            "dictionary": dictionary,
            "origin": origin,
            "latency_ms": latency_ms,
            "post": post.json and orjson.Fragment(post.json),
        }
    )
