"""Looking before speaking: fetching a candidate's conversation, and noticing minors."""

import asyncio
import logging
import math
from dataclasses import dataclass, field, replace
from functools import partial

from cachetools import LRUCache

from bot.engine.conversation import read_conversation
from bot.engine.limits import LOOK_UPS, RateLimiter
from bot.engine.problems import Ability, ProblemLog, cause_of
from bot.engine.scoring import MessageScorer, ScoredMessage
from bot.engine.sending import ActionSender
from bot.engine.states import StateCache
from bot.events import Message, Platform, PlatformError
from bot.monitoring.metrics import Metrics
from bot.policy import Clock, Silence
from bot.settings.scopes import ServerState, Settings
from bot.store import Store
from bot.store.retries import retry_on_store_error
from classifiers.guard.age import says_under_18
from classifiers.guard.conversation import EARLIER_MESSAGES

log = logging.getLogger(__name__)

HISTORY_SECONDS = 15.0


@dataclass(frozen=True)
class ConversationReader:
    """Reads the messages before a candidate. It keeps and logs nothing of them."""

    platform: Platform
    store: Store
    states: StateCache
    scorer: MessageScorer
    sender: ActionSender
    problems: ProblemLog
    limiter: RateLimiter
    metrics: Metrics
    clock: Clock
    _age_statements: LRUCache[tuple[str, str], bool] = field(
        default_factory=partial(LRUCache, 2_000), init=False
    )
    """By server and message id. In memory only, since an opt-out is stored with no reason."""

    async def review(
        self, server: str, message: Message, scored: ScoredMessage, seconds: float
    ) -> ScoredMessage | Silence:
        """Add the conversation's veto to a verdict, or say why it could not be read.

        The caller has just confirmed the cached state with the database, so opt-outs are current.
        """
        if not self.limiter.take(LOOK_UPS, message.author, self.clock()):
            self.metrics.limited.labels(LOOK_UPS.name).inc()
            return Silence.PASSED
        where = (server, message, Ability.HISTORY)
        try:
            async with asyncio.timeout(HISTORY_SECONDS):
                history = await self.platform.history(message, EARLIER_MESSAGES)
        except (PlatformError, TimeoutError) as error:
            self.metrics.errors.labels("history").inc()
            fields = {"server": server, "channel": message.place.channel, "cause": cause_of(error)}
            log.warning("earlier messages could not be read", extra=fields)
            await self.problems.failed(*where, error)
            return Silence.NO_HISTORY
        await self.problems.worked(*where)

        state = await self.states.get(server, seconds)
        conversation = read_conversation(
            message,
            history,
            opted_out=lambda member: state.consent.get(member) is False,
            stated_age=lambda earlier: (server, earlier) in self._age_statements,
        )
        for statement in conversation.age_statements:
            await self._opt_out(server, statement)
        if not conversation.in_context.earlier:
            return scored
        again = await self.scorer.score(
            server, message.author, state, conversation.in_context, seconds
        )
        if again is None:
            return Silence.LATE
        veto = again.verdict.veto or scored.verdict.veto
        return replace(scored, verdict=replace(scored.verdict, veto=veto))

    def led_to_action(self, message: Message) -> None:
        """Stop counting a look-up against its member: the cooldown and the cap limit those.

        One more is forgiven, so that only a member whose look-ups mostly lead nowhere is limited.
        """
        self.limiter.give_back(LOOK_UPS, message.author, 2)

    async def notice_minor(
        self, server: str, state: ServerState, settings: Settings, message: Message
    ) -> bool:
        """Opt out an author who says that they are under 18, even during a pause; True if so."""
        may_read = settings.detectors and state.consent.get(message.author) is not False
        if not (may_read and says_under_18(message.text)):
            return False
        await self._opt_out(server, message)
        return True

    async def _opt_out(self, server: str, statement: Message) -> None:
        """Store an ordinary opt-out, with no reason, however long the disk stays full."""
        self._age_statements[server, statement.id] = True
        member = statement.author
        set_consent = partial(self.store.servers.set_consent, server, member, opted_in=False)
        await retry_on_store_error(set_consent, math.inf)
        await self.states.reload(server)
        await self.sender.follow_opt_out(server, member)
