"""A server's settings, and how a thread, a channel, the server and the config file stack up."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from bot.events import Place
from bot.settings.values import Audience, Mode, Threshold
from bot.settings.words import contains_any
from classifiers.verdict import Detector

SERVER_WIDE = ""
"""The scope of a setting that is not tied to a channel or thread."""

OPERATOR = "*"
"""The server name under which the operator's own model, shared by all servers, is stored."""

AUTOTUNE = "autotune"
"""The member id under which the admins' log records a threshold that votes have moved."""

FOREVER = 1e12
"""The end of a pause that has no time limit."""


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
    reply: str | Sequence[str]
    """One wording or several; read it through `wordings`."""
    learning: bool = False
    autotune: float | None = None
    """The approval, from 0 to 1, that votes keep the server's thresholds at; None when off."""
    paused_until: float = 0.0
    hushed_until: float = 0.0
    hush_allowed: bool = True
    excluded_members: Sequence[str] = ()
    excluded_roles: Sequence[str] = ()
    excluded_words: Sequence[str] = ()

    @property
    def detectors(self) -> list[Detector]:
        """The enabled detectors, the joke first."""
        return [detector for detector in Detector if getattr(self, detector)]

    @property
    def wordings(self) -> tuple[str, ...]:
        """The replies, which are used in turn."""
        return (self.reply,) if isinstance(self.reply, str) else tuple(self.reply)

    def excludes_author(self, member: str, roles: Collection[str]) -> bool:
        """Say whether an admin has excluded a member, or one of their roles."""
        return member in self.excluded_members or any(role in roles for role in self.excluded_roles)

    def excludes_text(self, text: str) -> bool:
        """Say whether a raw message holds a word that an admin has excluded."""
        return bool(self.excluded_words) and contains_any(text, self.excluded_words)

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
        if merged.get("hush_allowed", defaults.hush_allowed) is False:
            merged.pop("hushed_until", None)
        return replace(defaults, **merged) if merged else defaults

    def source(self, key: str, place: Place) -> str | None:
        """Return the scope that decides a setting in a place, or None for the config file."""
        return next((s for s in _scopes(place) if key in self.overrides.get(s, {})), None)


def _scopes(place: Place) -> list[str]:
    return [*filter(None, (place.thread, place.channel)), SERVER_WIDE]
