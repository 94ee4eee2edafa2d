"""Slack, through async Bolt, in Socket Mode or over signed HTTP."""

from bot.platforms.slack.diagnosis import diagnose
from bot.platforms.slack.platform import SlackPlatform

__all__ = ["SlackPlatform", "diagnose"]
