"""A classifier with exact scores, and a platform that only takes notes."""

import asyncio
from dataclasses import replace

from bot.events import History, MemberKind, PlatformError
from classifiers.guard.conversation import MessageInContext
from classifiers.text import MAX_MESSAGE_CHARS, prepare
from classifiers.verdict import Detector, Reason, Verdict, Veto

JOKE = "It's too big, it won't fit"
WEAK_JOKE = "Just push it in a bit further"
SARCASM = "Oh great, another meeting"
BOTH = "Oh great, it's stuck in there again"
PLAIN = "The meeting moved to Tuesday"
SAD = "Since the funeral it has been so hard every night"

_SCRIPT = {
    JOKE: (0.999, 0.1, None),
    WEAK_JOKE: (0.95, 0.1, None),
    SARCASM: (0.01, 0.95, None),
    BOTH: (0.999, 0.95, None),
    SAD: (0.999, 0.95, Veto.DISTRESS),
}
_STANDARD = {Detector.TWSS: 100 / 101, Detector.SARCASM: 0.9}


class ScriptedClassifier:
    """Cleans a message for real, then scores it by the scripted line that it holds."""

    version = "scripted-1"

    def __init__(self):
        self.seen = []
        self.adjustments = []

    def classify(self, messages, adjustments=None):
        self.seen += messages
        self.adjustments += adjustments or []
        return [self._verdict(message) for message in messages]

    def version_of(self, detector):
        return self.version

    def default_threshold(self, detector):
        return _STANDARD[detector]

    def rate(self, detector, threshold):
        return 4 * (1 - threshold) / (1 - _STANDARD[detector])

    def threshold_for(self, detector, rate):
        return 1 - rate * (1 - _STANDARD[detector]) / 4

    def _verdict(self, raw):
        if isinstance(raw, MessageInContext):
            verdict = self._verdict(raw.text)
            is_sombre = any(self._verdict(each.text).veto is Veto.DISTRESS for each in raw.earlier)
            return replace(verdict, veto=Veto.CONVERSATION) if is_sombre else verdict
        if len(raw) > MAX_MESSAGE_CHARS:
            return Verdict(0.0, 0.0, Veto.TOO_LONG)
        text = prepare(raw)
        for line, scores in reversed(_SCRIPT.items()):
            if prepare(line) in text:
                return Verdict(*scores, sentence=raw, reasons=(Reason("a scripted line", 2.0),))
        return Verdict(0.01, 0.1, sentence=raw) if text else Verdict(0.0, 0.0)


class NotingPlatform:
    """Keeps what the engine asked for. `gate` holds replies up; `failure` makes calls fail."""

    connected = True
    problems = ()

    def __init__(self, name="slack"):
        self.name = name
        self.replies = {}
        self.reactions = []
        self.posts = []
        self.deleted = []
        self.previous = None
        self.earlier = History()  # or the PlatformError to raise
        self.look_ups = 0
        self.member_kinds = {}
        self.unreadable = set()  # (channel or thread, member)
        self.time = None
        self.problem = None
        self.failure: PlatformError | None = None
        self.replying = asyncio.Event()
        self.gate = asyncio.Event()
        self.gate.set()

    async def run(self, inbox):
        await asyncio.Event().wait()

    def now(self):
        return self.time

    def escape(self, text):
        return text.replace("<", "&lt;")

    def mention_member(self, member):
        return f"<@{member}>"

    def mention_channel(self, channel):
        return f"<#{channel}>"

    def link(self, place, message):
        return f"link/{message}"

    async def why_cannot_post(self, place):
        return self.problem

    async def reply(self, message, text):
        self.replying.set()
        await self.gate.wait()
        if self.failure:
            raise self.failure
        assert message.id not in self.replies
        self.replies[message.id] = self.escape(text)
        return f"re-{message.id}"

    async def post(self, place, text):
        self.posts.append((place, text))

    async def delete(self, place, message):
        self.deleted.append(message)

    async def react(self, place, message, emoji):
        self.reactions.append((message, emoji))

    async def unreact(self, place, message, emoji):
        if (message, emoji) in self.reactions:
            self.reactions.remove((message, emoji))

    async def call_out_target(self, message):
        return self.previous

    async def history(self, message, limit):
        self.look_ups += 1
        if isinstance(self.earlier, PlatformError):
            raise self.earlier
        return self.earlier

    async def member_kind(self, server, member):
        return self.member_kinds.get(member, MemberKind.MEMBER)

    async def roles_of(self, server, member):
        if self.failure:
            raise self.failure
        return frozenset()

    async def can_read(self, place, member):
        return (place.thread or place.channel, member) not in self.unreadable
