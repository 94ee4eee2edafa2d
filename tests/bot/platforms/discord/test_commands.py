import json
import re
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from jsonschema import Draft202012Validator

from bot import events
from bot.commands import FLAG_ACTION, GROUPS
from bot.platforms.discord import commands
from bot.platforms.discord.translate import escape
from tests.loopback.discord_payloads import MANAGE_SERVER

OPENAPI = Path(__file__).parents[5] / "shared" / "platforms" / "discord-openapi.json"


async def test_the_synced_commands_are_the_declared_ones(wire, chat):
    *groups, menu = chat.commands

    assert menu["name"] == FLAG_ACTION
    assert [group["default_member_permissions"] for group in groups] == [None, MANAGE_SERVER]
    assert all(command["contexts"] == [0] for command in chat.commands)
    for declared, group in zip(GROUPS, groups, strict=True):
        for subcommand, synced in zip(declared.subcommands, group["options"], strict=True):
            assert (synced["name"], synced["description"]) == (subcommand.name, subcommand.summary)
            for option, shown in zip(subcommand.options, synced["options"], strict=True):
                assert (shown["name"], shown["description"]) == (option.name, option.description)
                assert shown["required"] == option.required
                assert tuple(c["value"] for c in shown.get("choices", ())) == option.choices
                assert shown.get("autocomplete", False) == bool(option.suggestions)


async def test_each_command_is_within_discords_limits(wire, chat):
    def length(part):
        own = sum(len(part.get(key, "")) for key in ("name", "description", "value"))
        inner = part.get("options", []) + part.get("choices", [])
        assert len(inner) <= 25
        return own + sum(map(length, inner))

    assert max(map(length, chat.commands)) <= 8000


async def test_options_arrive_by_name(wire, chat):
    await chat.command("/twss-admin threshold 99% everywhere", chat.admin)

    place, options = events.Place(chat.server.id, chat.channel.id), {"value": "99%"}
    options["scope"] = "everywhere"
    expected = events.Command(place, chat.admin.id, "twss-admin", "threshold", True, options)
    assert wire.inbox.requests == [expected]


@pytest.mark.parametrize(
    ("subcommand", "option", "typed", "offered"),
    [
        ("threshold", "value", "EAG", ["eager"]),
        ("threshold", "value", "0.99", ["0.99", "0.995"]),
        ("threshold", "value", "nonsense", []),
        ("cooldown", "seconds", "6", ["6", "60"]),
        ("cap", "number", "", ["5", "20", "50", "off"]),
    ],
)
async def test_autocomplete_never_displaces_a_valid_value(
    wire, chat, subcommand, option, typed, offered
):
    assert await chat.suggestions("twss-admin", subcommand, option, typed) == offered


async def test_the_context_menu_takes_nothing_from_a_hidden_channel(wire, chat):
    hidden = await chat.open_channel()
    await chat.deny(hidden, "view")

    answer = await chat.flag(chat.compose("Between us", channel=hidden))

    assert (answer.text, answer.private) == (commands.UNSEEN_PLACE, True)
    assert not wire.inbox.requests


@pytest.mark.skipif(
    not OPENAPI.exists(), reason="Discord's OpenAPI file is not beside the checkout"
)
async def test_what_we_send_fits_discords_openapi_file(wire, chat):
    components = json.loads(OPENAPI.read_text())["components"]

    def check(name, payload):
        schema = {"$ref": f"#/components/schemas/{name}", "components": components}
        Draft202012Validator(schema).validate(payload)

    def check_with_keys(name, payload, *unlisted):
        check(name, payload)
        # The schemas let unknown keys pass.
        assert set(payload) <= {*components["schemas"][name]["properties"], *unlisted}

    _, heard = await wire.hear("Good morning")
    await wire.platform.reply(heard, "Hello")
    await wire.platform.post(heard.place, "A note")
    answer = await chat.command("/twss why")
    await chat.suggestions("twss-admin", "threshold", "value", "")
    deferral, suggestions = chat.callbacks.values()
    reply, note = (post.payload for post in chat.posts)
    # discord.py sends these ids as numbers, which Discord accepts and its schema does not.
    reference = reply["message_reference"]
    reference.update({key: str(value) for key, value in reference.items() if key.endswith("_id")})

    check_with_keys("MessageCreateRequest", reply)
    check_with_keys("MessageCreateRequest", note)
    check_with_keys("IncomingWebhookRequestPartial", answer.payload)
    check_with_keys("CreateMessageInteractionCallbackRequest", deferral)
    check_with_keys("ApplicationCommandAutocompleteCallbackRequest", suggestions)
    for command in chat.commands:
        check_with_keys("ApplicationCommandUpdateRequest", command, "nsfw")


@given(st.lists(st.sampled_from([*"\\*_~`|<>[]#-@&! a\n", "@everyone", "<@&" + "1" * 18 + ">"])))
def test_escaped_text_shows_as_typed_and_mentions_nobody(pieces):
    text = "".join(pieces)

    escaped = escape(text)

    assert re.sub(r"\\(.)", r"\1", escaped).replace("\u200b", "") == text
    assert not re.search(r"[*_~`|<>\[]|^[#-]|@everyone", re.sub(r"\\.", " ", escaped), re.MULTILINE)


def test_a_custom_emoji_survives_escaping():
    assert escape("<:big_eyes:123> _hi_") == r"<:big_eyes:123> \_hi\_"
