"""What a replay found, in words and tables that the terminal and the page both show."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from datetime import UTC, date, datetime, timedelta
from typing import NamedTuple

from bot.commands import wording
from bot.config import Config
from bot.engine.sending import REACTION
from bot.policy import Silence
from bot.replay.driver import CONFIGURED, Replayed
from bot.replay.exports import Contents
from bot.replay.messages import ExportedMessage
from bot.settings.values import Mode
from bot.store.spool import Spool
from classifiers.verdict import Detector, Veto

RARE, EAGER = PRESETS_COMPARED = ("rare", "eager")
LONGEST_QUOTE = 600
_MESSAGES = "messages"
_COUNTS = ("Messages", "Jokes", "Sarcasm marks")


class Table(NamedTuple):
    """Rows that have a name and then figures."""

    title: str
    columns: Sequence[str]
    rows: Sequence[Sequence[str]]


class Excerpt(NamedTuple):
    """An action, under the messages before it."""

    heading: str
    lines: Sequence[Sequence[str]]
    """Each message's author and text. The last is the one acted on."""
    response: str


class Summary:
    """Counts as the messages go by. Excerpts wait on disk, so memory does not grow with them."""

    def __init__(self, config: Config, contents: Contents, excerpts: Spool) -> None:
        self._settings = config.default_settings()
        self._contents = contents
        self._excerpts = excerpts
        self._channels: dict[tuple[str, str, str], Counter[str]] = defaultdict(Counter)
        self._weeks: dict[date, Counter[str]] = defaultdict(Counter)
        self._runs: dict[str, Counter[str]] = defaultdict(Counter)
        self._held_back: Counter[str] = Counter()
        self.messages = 0

    def record(self, replayed: Replayed) -> dict[str, object]:
        """Return a message's line of `--json`."""
        message, action = replayed.message, "none"
        if detector := _detector(replayed, CONFIGURED):
            action = "reply" if self._replies(detector) else "react"
        where = {"channel": message.channel_name, "time": message.sent_at}
        return {**where, "text": message.text, "action": action}

    def add(self, replayed: Replayed) -> None:
        """Count a member's message."""
        message, detector = replayed.message, _detector(replayed, CONFIGURED)
        day = _moment(message).date()
        channel = self._channels[message.place.server, message.place.channel, message.channel_name]
        for counts in (channel, self._weeks[day - timedelta(day.weekday())]):
            counts[_MESSAGES] += 1
            if detector:
                counts[detector] += 1
        self.messages += 1
        if replayed.outcomes:
            self._add_candidate(replayed, detector)

    def overview(self) -> list[str]:
        """Give the result in a few sentences."""
        if not self.messages:
            return ["The export holds no messages by members in channels.", *self.notes()]
        done, held, settings = self._runs[CONFIGURED], self._held_back, self._settings
        jokes, marks = (wording.count(done[each], wording.ACTION[each]) for each in Detector)
        cooldown = wording.duration(settings.cooldown) if settings.cooldown else "off"
        return [
            f"In {wording.count(self.messages, 'message')}, the bot would have made {jokes} "
            f"and {marks}.",
            f"It held back {held[Veto.CONVERSATION]:,} more because it was the wrong moment, "
            f"{held[Silence.COOLING]:,} for the cooldown ({cooldown}), and "
            f"{held[Silence.CAPPED]:,} for the daily cap ({settings.cap or 'off'}).",
            *self.notes(),
        ]

    def notes(self) -> list[str]:
        """Say what was skipped, and what the format cannot tell."""
        contents, notes = self._contents, []
        if contents.private:
            files = wording.count(contents.private, "file")
            notes.append(f"Skipped {files} of DMs and other places where the bot never listens.")
        if contents.unknown:
            notes.append(f"Found no messages in: {wording.some(contents.unknown, 3)}.")
        if contents.has_csv:
            notes.append("CSV does not mark bots, so they count as members. JSON does mark them.")
        return notes

    def tables(self) -> list[Table]:
        """Break the actions down by channel, by week and by threshold."""
        if not self.messages:
            return []
        several = len({server for server, *_ in self._channels}) > 1
        busiest = sorted(self._channels.items(), key=lambda item: -item[1][_MESSAGES])
        channels = [
            [f"{server if several else ''} #{name}".lstrip(), *_figures(counts)]
            for (server, _, name), counts in busiest
        ]
        weeks = [[str(monday), *_figures(counts)] for monday, counts in self._weeks.items()]
        runs = [
            [run, *(f"{self._runs[run][key]:,}" for key in (*Detector, "added", "dropped"))]
            for run in (RARE, CONFIGURED, EAGER)
        ]
        return [
            Table("By channel", ("Channel", *_COUNTS), channels),
            Table("By week", ("Week of", *_COUNTS), weeks),
            Table(
                "What rare and eager would change",
                ("Threshold", *_COUNTS[1:], "Added", "Dropped"),
                runs,
            ),
        ]

    def excerpts(self, run: str = CONFIGURED) -> Iterator[Excerpt]:
        """Yield the configured run's actions, or those that only `eager` takes, oldest first."""
        return (Excerpt(*fields) for owner, fields in self._excerpts if owner == run)

    def _add_candidate(self, replayed: Replayed, detector: Detector | None) -> None:
        for run in replayed.outcomes:
            if own := _detector(replayed, run):
                self._runs[run][own] += 1
            self._runs[run]["added"] += bool(own and not detector)
            self._runs[run]["dropped"] += bool(detector and not own)
        outcome = replayed.outcomes[CONFIGURED]
        if outcome.silence in (Silence.COOLING, Silence.CAPPED):
            self._held_back[outcome.silence] += 1
        elif outcome.verdict and outcome.verdict.veto is Veto.CONVERSATION:
            self._held_back[Veto.CONVERSATION] += 1
        run, message = CONFIGURED if detector else EAGER, replayed.message
        if shown := _detector(replayed, run):
            note = ", not with rare" if detector and not _detector(replayed, RARE) else ""
            excerpt = Excerpt(
                f"#{message.channel_name}, {_moment(message):%Y-%m-%d %H:%M} UTC{note}",
                [*map(_line, replayed.earlier), _line(message)],
                self._response(shown, run),
            )
            self._excerpts.add(message.sent_at, message.id, [run, excerpt])

    def _replies(self, detector: Detector) -> bool:
        return detector is Detector.TWSS and self._settings.mode in (Mode.REPLY, Mode.PREVIEW)

    def _response(self, detector: Detector, run: str) -> str:
        if not self._replies(detector):
            return f"reacts with {REACTION[detector]}"
        wordings = self._settings.wordings
        return wordings[(self._runs[run][detector] - 1) % len(wordings)]


def _detector(replayed: Replayed, run: str) -> Detector | None:
    outcome = replayed.outcomes.get(run)
    return outcome.action.detector if outcome and outcome.action else None


def _figures(counts: Counter[str]) -> list[str]:
    return [f"{counts[key]:,}" for key in (_MESSAGES, *Detector)]


def _moment(message: ExportedMessage) -> datetime:
    return datetime.fromtimestamp(message.sent_at, UTC)


def _line(message: ExportedMessage) -> list[str]:
    """Keep both ends of a long message, since a joke hangs on its last words."""
    text, half = message.display_text or message.text, LONGEST_QUOTE // 2
    shown = text if len(text) <= LONGEST_QUOTE else f"{text[:half]} […] {text[-half:]}"
    return [message.author_name, shown]
