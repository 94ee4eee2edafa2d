import html
import json
from urllib.parse import parse_qs, urlsplit

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.events import Deleted
from bot.platforms.slack.manifest import creation_link, manifest
from bot.platforms.slack.translate import as_typed, escape, to_event

MARKUP = st.lists(st.sampled_from([*"*_~<>&|@#! a", "&amp;", "&lt;", "<!channel>"])).map("".join)


@given(MARKUP)
def test_escaped_text_shows_as_typed_and_holds_no_token(text):
    escaped = escape(text)

    assert not {"<", ">"} & set(escaped)
    assert as_typed(escaped).replace("\N{SOFT HYPHEN}", "") == text


@given(MARKUP)
def test_a_commands_text_is_decoded_exactly_once(typed):
    assert as_typed(html.escape(typed, quote=False)) == typed


@pytest.mark.parametrize(
    ("sent", "typed"),
    [
        ("ask <@U1|sam> in <#C1|general>", "ask @sam in #general"),
        ("<https://gifs.invalid/a.gif?b&amp;c|gifs.invalid/a…>", "https://gifs.invalid/a.gif?b&c"),
        ("<!here> <!subteam^S1|@team>", "@here @team"),
        (
            "<https://example.com> <http://example.com|example.com>",
            "https://example.com example.com",
        ),
    ],
)
def test_mentions_and_links_in_a_command_become_what_the_member_saw(sent, typed):
    assert as_typed(sent) == typed


def test_marks_are_defused_and_emoji_names_are_not():
    assert escape("*so* `big` :big_eyes:") == "\xad*so* ˋbigˋ :big_eyes:"


def test_the_link_carries_the_manifest():
    query = parse_qs(urlsplit(creation_link(manifest())).query)

    assert json.loads(query["manifest_json"][0]) == manifest()


def test_in_http_mode_everything_goes_to_one_address():
    url = "https://bot.invalid/slack/events"
    app = manifest(url)

    assert not app["settings"]["socket_mode_enabled"]
    assert {command["url"] for command in app["features"]["slash_commands"]} == {url}
    for feature in ("interactivity", "event_subscriptions"):
        assert app["settings"][feature]["request_url"] == url


def test_an_edit_in_a_shared_channel_erases_without_being_read():
    message = {"ts": "1.2", "user": "U1", "text": "im 14 btw", "edited": {"ts": "3.4"}}
    event = {"type": "message", "subtype": "message_changed", "channel": "C1", "message": message}
    body = {"event": event, "is_ext_shared_channel": True}
    assert to_event(body, "T1", "UBOT") == Deleted("T1", ("C1:1.2",))
