"""A server's settings, and how a thread, a channel, the server and the config file stack up."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from bot.events import Place
from bot.settings.values import Audience, Mode, Threshold
from classifiers.verdict import Detector

SERVER_WIDE = ""
"""The scope of a setting that is not tied to a channel or thread."""

OPERATOR = "*"
"""Stands for every server at once, as the owner of what the operator has taught the bot."""

FOREVER = 1e12


@dataclass(frozen=True, slots=True)
class Settings:
    """What is in force in one place. The field names are the stored keys."""

    twss: bool
    sarcasm: bool
    twss_threshold: Threshold
    sarcasm_threshold: Threshold
    cooldown: int
    cap: int | None
    mode: Mode
    audience: Audience
    reply: str
    learning: bool = False
    paused_until: float = 0.0
    hushed_until: float = 0.0

    @property
    def detectors(self) -> list[Detector]:
        """The enabled detectors, the joke first."""
        return [detector for detector in Detector if getattr(self, detector)]

    @property
    def wordings(self) -> tuple[str, ...]:
        """The replies, which are used in turn."""
        return (self.reply,)

    def threshold(self, detector: Detector) -> Threshold:
        """Return that detector's threshold, as it was set."""
        return self.twss_threshold if detector is Detector.TWSS else self.sarcasm_threshold


@dataclass(frozen=True, slots=True)
class ServerState:
    """All that admins and members have decided on one server."""

    revision: str = ""
    """Changes whenever anything else here does."""
    overrides: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    """By scope (a channel, a thread or `SERVER_WIDE`), then by key."""
    consent: Mapping[str, bool] = field(default_factory=dict)
    """True for members who opted in, False for those who opted out."""
    model: int | None = None
    """The server's own learned model."""
    shared_model: int | None = None
    """The operator's, which the server's own adds to."""

    def settings(self, defaults: Settings, place: Place) -> Settings:
        """Work out what is in force in a place."""
        merged: dict[str, Any] = {}
        for scope in reversed(_scopes(place)):
            merged |= self.overrides.get(scope, {})
        return replace(defaults, **merged) if merged else defaults

    def source(self, key: str, place: Place) -> str | None:
        """Return the scope that decides a setting in a place, or None for the config file."""
        return next((s for s in _scopes(place) if key in self.overrides.get(s, {})), None)


def _scopes(place: Place) -> list[str]:
    return [*filter(None, (place.thread, place.channel)), SERVER_WIDE]
