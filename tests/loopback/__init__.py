"""Fake Discord and Slack servers on 127.0.0.1, for the unmodified client libraries.

    async with fake("discord") as chat:
        ...  # start the bot with `config_for(chat)` and `secrets_for(chat)`, or as a process
        await chat.connected()
        await chat.command("/twss-admin enable", chat.admin)
        reply = await chat.reply_to(await chat.say("It's too big, it won't fit"))

For a process, write `config_text(chat)` to its config file and add `chat.environment` to its
environment. Each fake grants only what the real invite link or manifest asks for.
"""

import json

from bot.config import Config, Secrets
from bot.platforms.discord.access import PERMISSIONS
from bot.platforms.slack.manifest import manifest
from tests.loopback.discord import FakeDiscord
from tests.loopback.slack import FakeSlack

KINDS = ("discord", "slack-socket", "slack-http")
# Nothing listens here, so a platform without a fake can never reach the real service.
NOWHERE = {
    "discord": {"api_url": "http://127.0.0.1:1/api/v10", "gateway_url": "ws://127.0.0.1:1/"},
    "slack": {"api_url": "http://127.0.0.1:1/api/"},
}


def fake(kind, **manifest_options):
    if kind == "discord":
        return FakeDiscord(PERMISSIONS.value)
    request_url = {"slack-socket": None, "slack-http": "https://bot.invalid/slack/events"}[kind]
    return FakeSlack(manifest(request_url, **manifest_options))


def _table(chats, settings):
    addresses = NOWHERE | {chat.name: chat.settings for chat in chats}
    return settings | {name: addresses[name] | settings.get(name, {}) for name in addresses}


def config_for(*chats, **settings):
    return Config(**_table(chats, settings))


def config_text(*chats, **settings):
    """The same configuration, as TOML."""
    lines = []
    for key, value in _table(chats, settings).items():
        nested = value.items() if isinstance(value, dict) else [(None, value)]
        for inner, item in nested:
            name = f"{key}.{inner}" if inner else key
            lines.append(f"{name} = {json.dumps(item, default=str, ensure_ascii=False)}\n")
    return "".join(lines)


def secrets_for(*chats, **overrides):
    given = {name.lower(): value for chat in chats for name, value in chat.environment.items()}
    return Secrets(**given | overrides)
