"""Feeds an export's messages to the engine, on their own clock."""

import asyncio
from collections.abc import AsyncGenerator, AsyncIterator, Callable, Iterable, Mapping, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple, cast

from cachetools import LRUCache

from bot import policy
from bot.config import Config
from bot.engine.conversation import Transcript
from bot.engine.inbox import PlatformInbox
from bot.engine.outcomes import Outcome
from bot.events import History, Message, Platform
from bot.policy import Silence
from bot.replay.batches import MESSAGES_PER_BATCH, batches
from bot.replay.messages import ExportedMessage
from bot.service import open_engine
from bot.settings.values import Audience, Mode
from classifiers.adaptation.adjustment import Adjustment
from classifiers.core import Classifier
from classifiers.errors import UserError
from classifiers.guard.age import says_under_18
from classifiers.guard.conversation import EARLIER_MESSAGES, MessageInContext
from classifiers.verdict import Detector, Verdict

CONFIGURED = "configured"
"""The name of the run at the config file's thresholds. The others are named for their presets."""
EARLIER_SHOWN = 3

Finder = Callable[[str], ExportedMessage | None]
"""Looks a message up by its id."""


class Replayed(NamedTuple):
    """A member's message, and what each run made of it."""

    message: ExportedMessage
    outcomes: Mapping[str, Outcome]
    """By run; empty if no threshold was in reach."""
    earlier: Sequence[ExportedMessage] = ()


class _CachingClassifier:
    """Remembers recent verdicts, so that the runs share one reading of each text."""

    def __init__(self, classifier: Classifier, adjustment: Adjustment | None) -> None:
        self._classifier = classifier
        self._adjustment = adjustment
        self._verdicts: LRUCache[object, Verdict] = LRUCache(16)
        self.version, self.version_of = classifier.version, classifier.version_of
        self.default_threshold = classifier.default_threshold
        self.rate, self.threshold_for = classifier.rate, classifier.threshold_for

    def score(self, messages: Sequence[str | MessageInContext]) -> list[Verdict]:
        """Classify with what the operator has taught."""
        return self._classifier.classify(messages, [self._adjustment] * len(messages))

    def remember(self, text: str, verdict: Verdict) -> None:
        """Keep a verdict for the engines that are about to ask."""
        self._verdicts[text] = verdict

    def classify(self, messages: Sequence[str | MessageInContext], _: object, /) -> list[Verdict]:
        """Answer an engine."""
        return [*map(self._verdict, messages)]

    def _verdict(self, message: str | MessageInContext) -> Verdict:
        key = message if isinstance(message, str) else (message.text, *message.earlier)
        if key not in self._verdicts:
            [self._verdicts[key]] = self.score([message])
        return self._verdicts[key]


class _ExportPlatform:
    """The part of a `Platform` that an engine in preview mode uses: it posts nothing."""

    name = "export"
    connected = True
    problems = ()

    def __init__(self, find: Finder) -> None:
        self.time = 0.0
        self.transcript = Transcript(anchors=1)
        self._find = find

    def now(self) -> None:
        """The engine's own clock already follows the export."""

    async def history(self, message: Message, limit: int = EARLIER_MESSAGES) -> History:
        """Look anchors up in the export, since a thread's opener can be of any age."""
        anchors = map(self._find, filter(None, (message.place.thread, message.reply_to)))
        return History(self.transcript.history(message, limit).recent, [*filter(None, anchors)])

    async def call_out_target(self, message: Message) -> None:
        """A call-out is a vote, and votes change no action."""


def run_configs(config: Config, presets: Iterable[str]) -> dict[str, Config]:
    """Return each run's config: both detectors on for everyone, and nothing posted."""
    changes = {"enabled": "both", "audience": Audience.EVERYONE, "mode": Mode.PREVIEW}
    base = config.model_copy(update={"defaults": config.defaults.model_copy(update=changes)})
    configs = {CONFIGURED: base}
    for preset in presets:
        sections = {"twss": base.twss, "sarcasm": base.sarcasm}
        update = {"threshold": preset}
        configs[preset] = base.model_copy(
            update={name: each.model_copy(update=update) for name, each in sections.items()}
        )
    return configs


async def replay_messages(
    messages: Iterable[ExportedMessage],
    find: Finder,
    configs: Mapping[str, Config],
    classifier: Classifier,
    adjustment: Adjustment | None,
) -> AsyncGenerator[Replayed, None]:
    """Take messages in order of time through one engine for each config."""
    cache, platform = _CachingClassifier(classifier, adjustment), _ExportPlatform(find)
    thresholds = [policy.configured_thresholds(classifier, each) for each in configs.values()]
    lowest = {detector: min(each[detector] for each in thresholds) for detector in Detector}
    async with _open_inboxes(configs, cache, platform) as inboxes:
        for batch in batches(messages, MESSAGES_PER_BATCH):
            texts = [each.text for each in batch if each.is_member]
            verdicts = iter(await asyncio.to_thread(cache.score, texts))
            for message in batch:
                platform.time = message.sent_at
                platform.transcript.add(message)
                if not message.is_member:
                    continue
                verdict = next(verdicts)
                fires = any(verdict.fires(*each) for each in lowest.items())
                if not fires and not says_under_18(message.text):
                    # The engines would pass over it and keep nothing, at the price of a thread hop.
                    yield Replayed(message, {})
                    continue
                cache.remember(message.text, verdict)
                outcomes = {run: await _handle(inbox, message) for run, inbox in inboxes.items()}
                yield Replayed(message, outcomes, _earlier(await platform.history(message)))


@asynccontextmanager
async def _open_inboxes(
    configs: Mapping[str, Config], cache: _CachingClassifier, platform: _ExportPlatform
) -> AsyncIterator[dict[str, PlatformInbox]]:
    """Give each engine a database that is thrown away. With learning off, it holds no text."""
    async with AsyncExitStack() as stack:
        folder = Path(stack.enter_context(TemporaryDirectory(prefix="twss-bot-replay-")))
        inboxes = {}
        for run, config in configs.items():
            scratch = config.model_copy(update={"database": str(folder / f"{run}.db")})
            opened = open_engine(scratch, cache, lambda: platform.time)
            engine = await stack.enter_async_context(opened)
            inboxes[run] = engine.inbox(cast(Platform, platform))
        yield inboxes


async def _handle(inbox: PlatformInbox, message: Message) -> Outcome:
    outcome = await inbox.handle_message(message)
    if outcome.silence in (Silence.ERROR, Silence.LATE):
        raise UserError("A message could not be replayed. The lines above give the cause.")
    return outcome


def _earlier(history: History) -> list[ExportedMessage]:
    """Pick the last few messages, and before them the thread's opener or the one replied to."""
    recent = [each for each in history.recent if each.text][-EARLIER_SHOWN:]
    anchors = [each for each in dict.fromkeys(history.anchors) if each not in recent]
    return cast(list[ExportedMessage], [*anchors, *recent])
