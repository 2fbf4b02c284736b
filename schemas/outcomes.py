"""What becomes of a post. Files and the worker take the same three steps:

1. `feeds.reader_for(...)` reads a record into a `Post`.
2. `normalize_posts` gives each post its `Results`.
3. `records.result_record` writes them as a result record, or `inline` writes them into the user's own record.
"""

from collections.abc import Sequence
from itertools import islice
from typing import Literal, get_args

from ..normalizer import Normalizer, Result
from .post import Place, Post

Status = Literal["normalized", "unchanged", "foreign", "deleted", "not_a_post"]
STATUSES: tuple[Status, ...] = get_args(Status)

# One for each text of a post: none for a post that has a status of its own, and several in the order of its `fields`.
Results = Sequence[Result]

# A post tagged as another language is believed to be so once this share of its words is unknown to the model.
_UNKNOWN_SHARE_THAT_CONFIRMS_A_TAG = 1 / 3


def normalize_posts(normalizer: Normalizer, posts: Sequence[Post]) -> list[Results]:
    """Normalize every text of these posts in one batch, and give each post its results."""
    if not any(post.status or post.protected or post.fields is not None for post in posts):
        return list(zip(normalizer.normalize_batch([post.text for post in posts])))
    texts = [post.texts() for post in posts]
    protected = [post.protected for post, own in zip(posts, texts, strict=True) for _ in own]
    flat = [text for own in texts for text in own]
    results = iter(normalizer.normalize_batch(flat, protected if any(protected) else None))
    return [tuple(islice(results, len(own))) for own in texts]


def text_status(post: Post, result: Result) -> Status:
    """Say what became of one text."""
    if result.foreign or (
        post.tagged_foreign and result.unknown_words > result.words * _UNKNOWN_SHARE_THAT_CONFIRMS_A_TAG
    ):
        return "foreign"
    return "normalized" if result.edits else "unchanged"


def status_of(post: Post, results: Results) -> Status:
    """Say what became of a post. With several texts it is `normalized` if any is, and `foreign` if all are."""
    if len(results) == 1:
        return text_status(post, results[0])
    statuses = {text_status(post, result) for result in results}
    if "normalized" in statuses:
        return "normalized"
    return post.status or ("foreign" if statuses == {"foreign"} else "unchanged")


def normalized_text(post: Post, results: Results) -> str | None:
    """Give the text to publish for a post of one text, or None if it has none. A foreign post passes untouched."""
    if not results:
        return None
    return post.text if post.tagged_foreign and text_status(post, results[0]) == "foreign" else results[0].text


def normalized_fields(post: Post, results: Results) -> dict[Place, str]:
    """Give the text to publish for each of a post's several fields. These have no language tag to weigh."""
    return {place: result.text for place, result in zip(post.fields or (), results, strict=True)}
