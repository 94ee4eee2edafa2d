"""Whether the bot may act, and how. Pure decisions, with the time passed in."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import StrEnum
from typing import Protocol

from bot.config import Config
from bot.settings.scopes import Settings
from bot.settings.values import PRESETS, Audience, Mode, Threshold
from classifiers.verdict import Detector

MAX_AGE = 60.0
"""Seconds after which a message is never answered."""

DAY = 86_400.0

Clock = Callable[[], float]
"""Returns seconds since the epoch."""


class ActionKind(StrEnum):
    """What became of a stored message."""

    REPLY = "reply"
    REACTION = "reaction"
    PREVIEW = "preview"
    FLAGGED = "flagged"
    """The bot did nothing, and a member reported a missed joke."""


SHOWN = (ActionKind.REPLY, ActionKind.REACTION)
"""The kinds that members can see."""


class Silence(StrEnum):
    """Why the bot did nothing."""

    DISABLED = "disabled"
    PAUSED = "paused"
    CAPPED = "capped"
    COOLING = "cooling"
    LATE = "late"
    FAILED = "failed"
    HUSHED = "hushed"
    NO_HISTORY = "no-history"
    """The messages before it could not be read."""
    ERROR = "error"
    REPEAT = "repeat"
    """It was delivered before, to this process or another."""
    CALL_OUT = "call-out"
    """It was a member's own "that's what she said", which is a vote."""
    PASSED = "passed"
    """A low score, a veto or an opt-out: one reason, so that nobody can tell them apart."""


@dataclass(frozen=True, slots=True)
class Pace:
    """When one detector last acted, as far as it limits the next action."""

    in_channel: float | None = None
    on_member: float | None = None
    cap_filled: float | None = None
    """The time of the oldest of the last `cap` actions, if there are that many."""


class Calibration(Protocol):
    """The link between a threshold and how often it acts, per 1,000 ordinary messages."""

    def default_threshold(self, detector: Detector) -> float: ...

    def rate(self, detector: Detector, threshold: float) -> float: ...

    def threshold_for(self, detector: Detector, rate: float) -> float: ...


def cutoff(calibration: Calibration, detector: Detector, threshold: Threshold) -> float:
    """Turn a threshold, which may be a preset, into the score to beat."""
    if not isinstance(threshold, str):
        return threshold
    standard = calibration.default_threshold(detector)
    if threshold == "normal":
        return standard
    rate = calibration.rate(detector, standard) * PRESETS[threshold]
    return calibration.threshold_for(detector, rate)


def configured_thresholds(calibration: Calibration, config: Config) -> dict[Detector, float]:
    """Return the scores to beat where no admin has set any."""
    settings = config.default_settings()
    return {each: cutoff(calibration, each, settings.threshold(each)) for each in Detector}


def why_not_listening(settings: Settings, now: float) -> Silence | None:
    """Say why the bot does not listen in a place at all."""
    if not settings.detectors:
        return Silence.DISABLED
    if now < settings.paused_until:
        return Silence.PAUSED
    return Silence.HUSHED if now < settings.hushed_until else None


def why_waiting(settings: Settings, pace: Pace, now: float) -> Silence | None:
    """Say why a detector must wait."""
    if settings.cap is not None and pace.cap_filled is not None and now < pace.cap_filled + DAY:
        return Silence.CAPPED
    lasts = (last for last in (pace.in_channel, pace.on_member) if last is not None)
    if settings.cooldown and any(now < last + settings.cooldown for last in lasts):
        return Silence.COOLING
    return None


def may_target(settings: Settings, consent: bool | None) -> bool:
    """Say whether a member's messages may be scored, acted on and stored."""
    return settings.audience == Audience.EVERYONE if consent is None else consent


def seconds_left(sent_at: float, now: float) -> float:
    """Say how much longer a message may be answered."""
    return min(MAX_AGE, sent_at + MAX_AGE - now)


def kind_of_action(settings: Settings, detector: Detector) -> ActionKind:
    """Say what a detector does when it fires."""
    if settings.mode == Mode.PREVIEW:
        return ActionKind.PREVIEW
    replies = detector is Detector.TWSS and settings.mode == Mode.REPLY
    return ActionKind.REPLY if replies else ActionKind.REACTION


def text_permitted(config: Config, server: str) -> bool:
    """Say whether the platform's terms let a server's text be kept and learned from."""
    return config.discord.training_permitted or not server.startswith("discord:")


def has_one_member(server: str) -> bool:
    """Say whether a server is the terminal, where the one member's word is the verdict."""
    return server.startswith("terminal:")
