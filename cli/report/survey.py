"""Runs over a corpus, and gives the report as the data that `--json` prints."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any

from ...normalizer import Normalizer
from ...normalizer.text.turkish import lower
from ...schemas import Post
from ...schemas.outcomes import Results, normalize_posts, status_of, text_status
from .changes import Change, Changes, Occurrences
from .words import Words

Report = dict[str, Any]

# An edit is worth a look if it is made this often, and is unsure or changes a word that is often written as a name.
_OFTEN = 3
_UNSURE_BELOW = 0.8
_NAME_FROM_SHARE = 0.3


def survey(chunks: Iterable[list[Post]], normalizer: Normalizer, top: int) -> Report:
    """Say what the normalizer would do to these posts."""
    totals, changes, words = _totals(), Changes(), Words()
    for posts in chunks:
        turkish = []
        for post, results in _counted(posts, normalize_posts(normalizer, posts), totals):
            totals["changed_posts"] += status_of(post, results) == "normalized"
            for text, result in zip(post.texts(), results, strict=True):
                if text_status(post, result) != "foreign":
                    changes.add_edits(text, result.edits)
                    turkish.append(text)
        words.add(turkish)
    edits, vocabulary = changes.commonest(), words.summary()
    respelled = [(change, seen) for change, seen in edits if not change.is_of_case_alone()]
    outcomes = {lower(change.original): change.after for change, _ in reversed(respelled)}
    return {
        **_with_shares(totals, changes),
        "undercount": max(changes.undercount, words.undercount),
        "edits": [_about_edit(change, seen) for change, seen in respelled[:top]],
        "case_edits": [_about_edit(*edit) for edit in islice((e for e in edits if e[0].is_of_case_alone()), top)],
        "worth_a_look": _worth_a_look(edits, vocabulary.name_shares(_OFTEN))[:top],
        "unknown_words": [
            {"word": word, "count": count, "replacement": outcomes.get(lower(word))}
            for word, count in islice(vocabulary.unknown(normalizer), top)
        ],
    }


def compare(chunks: Iterable[list[Post]], normalizer: Normalizer, other: Normalizer, top: int) -> Report:
    """Say only where the other normalizer's output differs."""
    totals, changes = _totals(), Changes()
    for posts in chunks:
        others = (results for results in normalize_posts(other, posts) if results)
        for (post, first), second in zip(
            _counted(posts, normalize_posts(normalizer, posts), totals), others, strict=True
        ):
            words_before = changes.words
            for text, *pair in zip(post.texts(), first, second, strict=True):
                old, new = (result.edits if text_status(post, result) == "normalized" else [] for result in pair)
                if old != new:
                    changes.add_differences(text, old, new)
            totals["changed_posts"] += changes.words > words_before
    differences = [
        {**change._asdict(), "count": seen.count, "example": seen.example} for change, seen in changes.commonest()[:top]
    ]
    return {**_with_shares(totals, changes), "undercount": changes.undercount, "differences": differences}


def _totals() -> dict[str, int]:
    return dict.fromkeys(("posts", "foreign_posts", "changed_posts", "words"), 0)


def _counted(posts: list[Post], results: list[Results], totals: dict[str, int]) -> Iterator[tuple[Post, Results]]:
    """Give the posts that have a text."""
    for post, own in zip(posts, results, strict=True):
        if own:
            totals["posts"] += 1
            totals["foreign_posts"] += status_of(post, own) == "foreign"
            totals["words"] += sum([result.words for result in own])
            yield post, own


def _with_shares(totals: dict[str, int], changes: Changes) -> Report:
    return {
        **totals,
        "changed_words": changes.words,
        "changed_post_share": round(totals["changed_posts"] / max(1, totals["posts"]), 4),
        "changed_word_share": round(changes.words / max(1, totals["words"], changes.words), 4),
    }


def _about_edit(change: Change, seen: Occurrences) -> Report:
    return {
        "original": change.original,
        "replacement": change.after,
        "count": seen.count,
        "confidence": round(seen.confidence, 3),
        "example": seen.example,
    }


def _worth_a_look(edits: list[tuple[Change, Occurrences]], name_shares: dict[str, float]) -> list[Report]:
    """Order them by how many of their uses may be wrong."""
    doubtful = []
    for change, seen in edits:
        if seen.count < _OFTEN:
            break
        stem = lower(change.original).replace("’", "'").partition("'")[0]
        # Giving a name its capital, or its apostrophe, does it no harm.
        new_stem = lower(change.after).partition("'")[0]
        stays_a_name = new_stem in name_shares and stem.startswith(new_stem) and not change.after.islower()
        as_name = 0.0 if stays_a_name else name_shares.get(stem, 0.0)
        if as_name >= _NAME_FROM_SHARE:
            doubtful.append((seen.count * max(as_name, 1 - seen.confidence), "name", change, seen))
        elif seen.confidence < _UNSURE_BELOW and not change.is_of_case_alone():
            doubtful.append((seen.count * (1 - seen.confidence), "unsure", change, seen))
    doubtful.sort(key=lambda item: -item[0])
    return [{**_about_edit(change, seen), "why": why} for _, why, change, seen in doubtful]
