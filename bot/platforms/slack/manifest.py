"""The Slack app's manifest: the commands as declared, and no scope to spare."""

import json
from typing import Any
from urllib.parse import quote

from bot.commands import FLAG_ACTION, GROUPS

APPS_PAGE = "https://api.slack.com/apps"
EVENTS_PATH = "/slack/events"
FLAG_CALLBACK = "flag"
REQUIRED_SCOPES = (
    "channels:history",
    "channels:read",
    "chat:write",
    "commands",
    "reactions:read",
    "reactions:write",
    "users:read",
)
# Any channel can be made private. Without this scope, its deletion would then go unheard.
DELETION_SCOPE = "groups:read"
SCOPES = (*REQUIRED_SCOPES, DELETION_SCOPE)
DELETION_EVENTS = ("channel_deleted", "group_deleted")
EVENTS = (
    "app_uninstalled",
    *DELETION_EVENTS,
    "member_joined_channel",
    "message.channels",
    "reaction_added",
    "reaction_removed",
    "tokens_revoked",
)


def manifest(request_url: str | None = None, *, private_channels: bool = False) -> dict[str, Any]:
    """Describe the app: for Socket Mode, or for HTTP when Slack is to call `request_url`."""
    scopes, events = list(SCOPES), list(EVENTS)
    if private_channels:
        scopes.append("groups:history")
        events.append("message.groups")
    commands = [
        {
            "command": f"/{group.name}",
            "description": group.summary,
            "usage_hint": " | ".join(subcommand.name for subcommand in group.subcommands),
            "should_escape": True,
        }
        | ({"url": request_url} if request_url else {})
        for group in GROUPS
    ]
    shortcut = {
        "name": FLAG_ACTION,
        "type": "message",
        "callback_id": FLAG_CALLBACK,
        "description": "Tell the bot that it got this one wrong",
    }
    address = {"request_url": request_url} if request_url else {}
    return {
        "display_information": {
            "name": "twss-bot",
            "description": 'Says "That\'s what she said" rarely, and only where it is enabled',
        },
        "features": {
            "bot_user": {"display_name": "twss-bot"},
            "slash_commands": commands,
            "shortcuts": [shortcut],
        },
        "oauth_config": {"scopes": {"bot": scopes}},
        "settings": {
            "socket_mode_enabled": request_url is None,
            "interactivity": {"is_enabled": True} | address,
            "event_subscriptions": {"bot_events": events} | address,
        },
    }


def creation_link(app: dict[str, Any]) -> str:
    """Return the link that opens Slack's new-app form with the manifest filled in."""
    return f"{APPS_PAGE}?new_app=1&manifest_json={quote(json.dumps(app, separators=(',', ':')))}"
