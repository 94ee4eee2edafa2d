"""The slash commands, each declared once."""

from bot.commands.declaration import Group

FLAG_ACTION = "Wrong call or missed joke"
"""The name of the message action: a context menu on Discord, a shortcut on Slack."""

GROUPS = (
    Group("twss", "Try the bot, ask why, or opt out", False, ()),
    Group("twss-admin", "Set up the bot for this channel or server", True, ()),
)
