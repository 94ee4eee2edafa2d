"""What became of a message, and the recent outcomes that `/twss why` explains."""

from dataclasses import dataclass

from cachetools import LRUCache

from bot.policy import ActionKind, Silence
from bot.store.records import Action
from classifiers.verdict import Detector, Reason, Verdict

_UNREMARKABLE = (None, Silence.DISABLED, Silence.REPEAT, Silence.CALL_OUT)


@dataclass(frozen=True, slots=True)
class Outcome:
    """The action that the bot took on a message, or why it took none."""

    result: Action | Silence
    verdict: Verdict | None = None
    """None if the message was not scored."""

    @property
    def action(self) -> Action | None:
        """The action, if there was one."""
        return self.result if isinstance(self.result, Action) else None

    @property
    def silence(self) -> Silence | None:
        """Why there was no action."""
        return None if isinstance(self.result, Action) else self.result

    @property
    def label(self) -> ActionKind | Silence:
        """One word for the metrics."""
        return self.result.kind if isinstance(self.result, Action) else self.result


class RecentOutcomes:
    """Kept in memory only, and bounded."""

    def __init__(self) -> None:
        self._silences: LRUCache[tuple[str, str], tuple[Silence, float]] = LRUCache(5_000)
        self._reasons: LRUCache[int, tuple[Reason, ...]] = LRUCache(2_000)

    def add(self, server: str, channel: str, outcome: Outcome, now: float) -> None:
        """Remember a channel's latest silence, or the features behind a joke."""
        action, silence = outcome.action, outcome.silence
        if silence and silence not in _UNREMARKABLE:
            self._silences[server, channel] = silence, now
        elif action and outcome.verdict and action.detector is Detector.TWSS:
            self._reasons[action.id] = outcome.verdict.reasons

    def last_silence(self, server: str, channel: str) -> tuple[Silence | None, float]:
        """Return why the bot last stayed silent in a channel, and when."""
        return self._silences.get((server, channel), (None, 0.0))

    def reasons(self, action: Action) -> tuple[Reason, ...]:
        """Return the features behind a recent joke."""
        return self._reasons.get(action.id, ())
