"""X, Bluesky and Mastodon events."""

import html
import json
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from durula.schemas import UnreadableRecord
from durula.schemas.feeds import reader_for

POSTS = "app.bsky.feed.post"
URI = f"at://did:plc:abc/{POSTS}/3k"


def read(feed, event):
    return reader_for(feed)(json.dumps(event).encode())


def protected_text(post):
    return [post.text[start:end] for start, end in post.protected]


def jetstream_v1(**commit):
    return {"did": "did:plc:abc", "kind": "commit", "commit": {"collection": POSTS, "rkey": "3k", **commit}}


def jetstream_v2(**commit):
    return {"$type": "message", "payload": {"did": "did:plc:abc", "collection": POSTS, "rkey": "3k", **commit}}


def facet(start, end):
    return {"index": {"byteStart": start, "byteEnd": end}}


@pytest.mark.parametrize(
    "event",
    [
        {"data": {"id": "9", "text": "tamamı"}},
        {"data": {"id": "9", "text": "tam…", "note_tweet": {"text": "tamamı"}}},
        {"data": {"id": "9", "text": "tam…", "note_post": {"text": "tamamı"}}},
        {"data": {"id": "9", "text": "tamamı"}, "errors": [{"title": "Not Found Error"}]},
        {"id": 8, "id_str": "9", "text": "tamamı"},
        {"id_str": "9", "text": "tam…", "full_text": "tamamı"},
        {"id_str": "9", "text": "tam…", "extended_tweet": {"full_text": "tamamı"}},
        {"id_str": "9", "text": "RT @a: t…", "retweeted_status": {"id_str": "1", "full_text": "tamamı"}},
        *(
            {
                "data": {"id": "9", "text": "RT @a: t…", f"referenced_{posts}": [{"type": "retweeted", "id": "1"}]},
                "includes": {posts: [{"id": "2", "text": "başka"}, {"id": "1", **whole}]},
            }
            for posts in ("tweets", "posts")
            for whole in ({"text": "tamamı"}, {"text": "tam…", "note_tweet": {"text": "tamamı"}})
        ),
        {"data": {"id": "9", "text": "tamamı", "referenced_tweets": [{"type": "retweeted", "id": "1"}]}},
        {
            "data": {"id": "9", "text": "tamamı", "referenced_tweets": [{"type": "quoted", "id": "1"}]},
            "includes": {"tweets": [{"id": "1", "text": "başka"}]},
        },
        *(
            {"data": {"event_type": f"post.{kind}create", "payload": {"id": "9", "text": "tamamı"}}}
            for kind in ("", "mention.", "reply.", "quote.", "repost.")
        ),
    ],
)
def test_x_gives_the_whole_text_under_the_events_own_id(event):
    post = read("x", event)
    assert (post.id, post.text, post.status) == ("9", "tamamı", None)


def test_x_undoes_its_three_escapes_once_and_no_others():
    assert read("x", {"data": {"text": "&lt;3 &gt; &amp;lt; &notlar &quot;"}}).text == "<3 > &lt; &notlar &quot;"


@pytest.mark.parametrize(
    ("feed", "event", "status", "identifier"),
    [
        ("x", {"delete": {"status": {"id": 9, "id_str": "9"}}}, "deleted", "9"),
        ("x", {"data": {"delete": {"tweet": {"id": "9"}}}}, "deleted", "9"),
        ("x", {"errors": [{"title": "operational-disconnect"}]}, "not_a_post", None),
        ("x", {"data": {"event_type": "post.delete", "payload": {"id": "9"}}}, "deleted", "9"),
        ("x", {"data": {"event_type": "dm.received", "payload": {"id": "9", "text": "slm"}}}, "not_a_post", None),
        ("x", {"delete": {"favorite": {"tweet_id_str": "9"}}}, "not_a_post", None),
        *(
            ("x", {"data": {f"user_{notice}": {"user": {"id": "9"}}}}, "not_a_post", None)
            for notice in ("delete", "undelete", "protect", "unprotect", "suspend", "unsuspend", "profile_modification")
        ),
        ("mastodon", {"error": "Invalid access token", "status": 401}, "not_a_post", None),
        ("x", {"limit": {"track": 5}}, "not_a_post", None),
        ("x", {"meta": {"result_count": 0}}, "not_a_post", None),
        ("x", {"title": "ConnectionException", "detail": "Too many", "type": "about:blank"}, "not_a_post", None),
        ("x", {"event": "follow", "source": {}, "target": {}, "created_at": ""}, "not_a_post", None),
        ("bluesky", {"$type": "error", "error": "ConsumerTooSlow"}, "not_a_post", None),
        ("bluesky", {"$type": "message", "payload": {"name": "OutdatedCursor"}}, "not_a_post", None),
        ("mastodon", {"stream": ["user"], "event": "filters_changed"}, "not_a_post", None),
        ("bluesky", jetstream_v1(operation="delete"), "deleted", URI),
        ("bluesky", jetstream_v2(operation="delete"), "deleted", URI),
        ("bluesky", jetstream_v1(collection="app.bsky.feed.like", operation="delete"), "not_a_post", None),
        ("bluesky", {"did": "did:plc:abc", "kind": "identity", "identity": {}}, "not_a_post", None),
        ("bluesky", {"$type": "message", "payload": {"did": "did:plc:abc", "account": {}}}, "not_a_post", None),
        ("mastodon", {"event": "delete", "payload": "109"}, "deleted", "109"),
        ("mastodon", {"event": "notification", "payload": "{}"}, "not_a_post", None),
    ],
)
def test_events_that_hold_no_post_pass_with_a_status(feed, event, status, identifier):
    post = read(feed, event)
    assert (post.status, post.id, post.text) == (status, identifier, "")


@pytest.mark.parametrize(
    ("feed", "event"),
    [
        ("x", jetstream_v1(record={"text": "slm"})),
        ("x", {"data": [{"id": "9", "text": "slm"}]}),
        ("x", {"stream": ["public"], "event": "update", "payload": "{}"}),
        ("x", {"title": "slm", "body": "slm"}),
        ("x", {"body": "slm", "meta": {"source": "forum"}}),
        ("x", {}),
        ("bluesky", {"kind": "t1", "data": {"body": "slm"}}),
        ("bluesky", {"$type": POSTS, "text": "slm"}),
        ("bluesky", {"did": "did:plc:abc", "text": "slm"}),
        ("mastodon", {"event": "comment", "text": "slm"}),
        ("bluesky", {"data": {"id": "9", "text": "slm"}}),
        ("mastodon", {"id": "9", "text": "slm"}),
        ("mastodon", {"event": "update", "payload": "{"}),
        ("mastodon", {"content": "&#" + "9" * 5000 + ";"}),
    ],
)
def test_another_feeds_post_is_refused_rather_than_passed_over(feed, event):
    with pytest.raises(UnreadableRecord):
        read(feed, event)


@pytest.mark.parametrize(
    ("tag", "foreign"), [("en", True), ("tr-TR", False), ("und", False), ("qme", False), (None, False)]
)
def test_a_language_tag_is_a_hint_and_never_a_status(tag, foreign):
    posts = [
        read("x", {"data": {"text": "slm", "lang": tag}}),
        read("bluesky", jetstream_v1(record={"text": "slm", "langs": ["de", tag]})),
        read("mastodon", {"content": "slm", "language": tag}),
    ]
    assert [(post.status, post.tagged_foreign) for post in posts] == [(None, foreign)] * 3


@pytest.mark.parametrize("event", [jetstream_v1, jetstream_v2])
def test_bluesky_facets_count_bytes(event):
    post = read(
        "bluesky", event(operation="create", record={"text": "şuna 👀 ornek.com/cok bak", "facets": [facet(11, 24)]})
    )
    assert (post.id, protected_text(post)) == (URI, ["ornek.com/cok"])


@given(st.text("aş👀 ", max_size=12), st.lists(st.tuples(st.integers(-2, 30), st.integers(-2, 30)), max_size=4))
def test_bluesky_protects_just_the_characters_that_a_facet_touches(text, byte_spans):
    post = read("bluesky", jetstream_v1(record={"text": text, "facets": [facet(*span) for span in byte_spans]}))
    owners = [index for index, character in enumerate(text) for _ in character.encode()]
    touched = {index for start, end in byte_spans if 0 <= start < end for index in owners[start:end]}
    assert {index for start, end in post.protected for index in range(start, end)} == touched
    assert all(first[1] <= second[0] for first, second in pairwise(post.protected))


STATUS = {
    "id": "109",
    "uri": "https://example.org/statuses/109",
    "content": '<p>slm &amp; <span class="h-card"><a href="https://example.org/@ali" title="a>b">@<span>ali</span></a>'
    '</span><br />bak :cok_iyi:</p><p><a href="https://example.org/cok/guzel"><span class="invisible">https://</span>'
    '<span class="ellipsis">example.org/cok</span><span class="invisible">/guzel</span></a> &lt;3</p>',
}


@pytest.mark.parametrize(
    "event",
    [
        STATUS,
        {"stream": ["public"], "event": "update", "payload": json.dumps(STATUS)},
        {"event": "status.update", "payload": STATUS},
        {"uri": STATUS["uri"], "content": "", "reblog": STATUS | {"uri": "https://example.org/statuses/1"}},
    ],
)
def test_mastodon_html_becomes_text_with_its_links_protected(event):
    post = read("mastodon", event)
    assert (post.id, post.text) == (STATUS["uri"], "slm & @ali\nbak :cok_iyi:\n\nhttps://example.org/cok/guzel <3")
    assert protected_text(post) == ["@ali", ":cok_iyi:", "https://example.org/cok/guzel"]


@given(st.lists(st.text("aş<>&;'\" p", min_size=1).filter(str.strip), min_size=1, max_size=3))
def test_mastodon_gives_back_what_the_author_typed(paragraphs):
    content = "".join(f"<p>{html.escape(paragraph)}</p>" for paragraph in paragraphs)
    assert read("mastodon", {"content": content}).text == "\n\n".join(paragraphs)


def test_mastodon_hides_the_quote_line_and_puts_the_content_warning_first():
    content = '<p class="quote-inline">RE: <a href="x"><span>example.org/1</span></a></p><p>bak <a href="x">cok</a></p>'
    post = read("mastodon", {"content": "", "reblog": {"content": content, "spoiler_text": "<b> &amp; :dikkat:"}})
    assert (post.text, protected_text(post)) == ("<b> &amp; :dikkat:\n\nbak cok", [":dikkat:", "cok"])
