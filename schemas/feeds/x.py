"""X API v2, its Activity events, and Twitter v1.1."""

from ..documents import child, id_of, is_foreign_tag, text_of
from ..post import Document, Post, UnreadableRecord

# What the streams send besides posts. Other records without text are refused, so that a wrong feed is noticed.
_NOTICES = frozenset(
    {
        "control",
        "disconnect",
        "drop",
        "error",
        "errors",
        "friends",
        "info",
        "limit",
        "meta",
        "scrub_geo",
        "status_withheld",
        "tweet_edit",
        "undrop",
        "user_delete",
        "user_profile_modification",
        "user_protect",
        "user_suspend",
        "user_undelete",
        "user_unprotect",
        "user_unsuspend",
        "user_withheld",
        "warning",
        "withheld",
    }
)
# Notices with fields of their own, a v2 problem and a v1.1 account event, by the fields that they always have.
_DETAILED_NOTICES = ({"title", "type"}, {"title", "detail"}, {"event", "source"})
_ENVELOPE = frozenset({"includes", "matching_rules", "timestamp_ms"})
_POST_ACTIVITIES = frozenset(
    {"post.create", "post.mention.create", "post.quote.create", "post.reply.create", "post.repost.create"}
)


def extract(document: Document) -> Post:
    """Find the fullest text of a post, or of the post that it reposts."""
    if type(document.get("data")) is list:
        raise UnreadableRecord("wrong_type", "'data' is a page of posts: send one post a record")
    event = child(document, "data") or document
    includes = child(document, "includes") or child(event, "includes")
    if type(activity := event.get("event_type")) is str and "payload" in event:
        event = child(event, "payload")
        if activity == "post.delete":
            return Post(_id(event), "", status="deleted")
        if activity not in _POST_ACTIVITIES:
            return Post(None, "", status="not_a_post")
    if deletion := child(event, "delete"):
        if "favorite" in deletion:  # an unlike
            return Post(None, "", status="not_a_post")
        return Post(_id(child(deletion, "status") or child(deletion, "tweet")), "", status="deleted")
    source = child(event, "retweeted_status") or _reposted(event, includes) or event
    text = (
        (child(source, "note_tweet") or child(source, "note_post")).get("text")
        or child(source, "extended_tweet").get("full_text")
        or source.get("full_text")
        or source.get("text", source.get("full_text"))
    )
    if text is None and _is_notice(event):
        return Post(None, "", status="not_a_post")
    return Post(_id(event), _unescape(text_of(text, "text")), tagged_foreign=is_foreign_tag(source.get("lang")))


def _reposted(event: Document, includes: Document) -> Document:
    """In v2 a repost's own text is cut at 140 characters, and the whole is among the included posts."""
    for reference in _objects(event.get("referenced_tweets") or event.get("referenced_posts")):
        if reference.get("type") == "retweeted":
            included = _objects(includes.get("tweets") or includes.get("posts"))
            return next((post for post in included if post.get("id") == reference.get("id") and "text" in post), {})
    return {}


def _objects(value: object) -> list[Document]:
    return [item for item in value if type(item) is dict] if type(value) is list else []


def _is_notice(event: Document) -> bool:
    fields = event.keys() - _ENVELOPE
    return bool(fields) and (fields <= _NOTICES or any(map(fields.issuperset, _DETAILED_NOTICES)))


def _id(tweet: Document) -> str | None:
    return id_of(tweet.get("id_str") or tweet.get("id"))


def _unescape(text: str) -> str:
    # X escapes these three alone. A general HTML decoder would turn "&notlar" into "¬lar".
    return text.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")
