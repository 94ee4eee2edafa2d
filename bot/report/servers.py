"""What the report knows of one server."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Self

from bot.learning.cache import ModelCache
from bot.learning.labels import Label, labels_of
from bot.learning.tuning import on_actions
from bot.policy import SHOWN
from bot.settings.scopes import ServerState
from bot.store import Store
from classifiers.verdict import Detector


@dataclass
class Reception:
    """One detector's replies or reactions somewhere, and members' verdicts on them."""

    daily: Counter[int] = field(default_factory=Counter)
    """Actions, by day since the epoch."""
    labels: list[Label] = field(default_factory=list)

    @classmethod
    def total(cls, parts: Iterable[Self]) -> Self:
        """Add up several channels or servers."""
        total = cls()
        for part in parts:
            total.daily.update(part.daily)
            total.labels += part.labels
        return total

    @property
    def liked(self) -> int:
        """How many of the judged actions members liked."""
        return sum(label.wanted for label in self.labels)


@dataclass
class ServerReport:
    """A server's settings, and how each detector is received in each channel."""

    name: str
    state: ServerState
    channels: dict[str, dict[Detector, Reception]]
    current: dict[Detector, list[Label]]
    """The labels on what the models in use have done."""
    charted: dict[Detector, list[Label]]
    """Those of the newest models that were voted on, unless an upgrade has replaced them."""
    previews: int

    @classmethod
    async def read(cls, store: Store, models: ModelCache, name: str) -> Self:
        """Read one server."""
        state = (await store.servers.load([name]))[name]
        channels: dict[str, dict[Detector, Reception]] = defaultdict(
            lambda: {detector: Reception() for detector in Detector}
        )
        previews = 0
        for count in await store.learning.daily(name):
            if count.kind in SHOWN:
                channels[count.channel][count.detector].daily[count.day] += count.actions
            else:
                previews += count.actions
        labels = labels_of(await store.learning.votes(name))
        current, charted = {}, {}
        for detector, in_use in (await models.for_server(state)).versions.items():
            own = on_actions(labels, detector)
            for label in own:
                channels[label.action.channel][detector].labels.append(label)
            newest = own[-1].action.scored_by if own else in_use
            is_upgraded = not newest.version.startswith(in_use.version.partition("+")[0])
            current[detector] = on_actions(own, detector, in_use)
            charted[detector] = on_actions(own, detector, in_use if is_upgraded else newest)
        return cls(name, state, dict(channels), current, charted, previews)

    def reception(self, detector: Detector) -> Reception:
        """Add up the server's channels."""
        return Reception.total(channel[detector] for channel in self.channels.values())
