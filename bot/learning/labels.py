"""Votes into labels, by a rule that no one member or small clique can bend."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import permutations

from bot.policy import has_one_member
from bot.store.learning import MessageVotes

MIN_LABELS = 20
"""Neither a threshold nor a model is learned from fewer."""
QUORUM = 2
"""Members on the winning side."""
MAJORITY = 2
"""The winning side must weigh this many times the other."""
VOICES = 10
"""Nobody weighs more than one part in this many of a server's votes, given as many voters."""
ACQUAINTANCE = 5
"""Two members are compared once they have voted on this many of the same messages."""
MEMBERS_COMPARED = 150

Circles = dict[str, set[str]]


@dataclass(frozen=True, slots=True)
class Label(MessageVotes):
    """What a server decided about one message."""

    wanted: bool
    weight: float
    """At most 1, and less where it rests on members who vote far more than the others."""


def labels_of(polls: Sequence[MessageVotes]) -> list[Label]:
    """Return a label for each of one server's polls that is decided."""
    voices = _voices(polls)
    labels = []
    for poll in polls:
        up, down = (
            [
                voices[member]
                for member, value in poll.votes.items()
                if value == side and member in voices
            ]
            for side in (1, -1)
        )
        quorum = 1 if has_one_member(poll.action.server) else QUORUM
        for wanted, winners, losers in ((True, up, down), (False, down, up)):
            if len(winners) >= quorum and sum(winners) >= MAJORITY * sum(losers):
                labels.append(
                    Label(
                        poll.action,
                        poll.detector,
                        poll.votes,
                        wanted,
                        min(1.0, sum(winners) / quorum),
                    )
                )
    return labels


def _voices(polls: Sequence[MessageVotes]) -> dict[str, float]:
    """Return the weight of each vote of each member who counts."""
    cast = Counter(member for poll in polls for member in poll.votes)
    for member in _contrarians(polls, [member for member, _ in cast.most_common(MEMBERS_COMPARED)]):
        del cast[member]
    most = cast.total() / max(1, min(VOICES, len(cast)))
    return {member: min(1.0, most / count) for member, count in cast.items()}


def _contrarians(polls: Sequence[MessageVotes], members: Sequence[str]) -> list[str]:
    """Find members who mostly vote against most others. Each other counts once, however busy."""
    allies, opponents = _relations(polls, members)
    left = set(members)

    def isolation(member: str) -> int:
        against = len(opponents[member] & left)
        return against - MAJORITY * len(allies[member] & left) if against >= QUORUM else 0

    # The most isolated go first, since a clique makes each of its victims look contrary too.
    while left and (most := max(map(isolation, left))) > 0:
        left -= {member for member in left if isolation(member) == most}
    return [member for member in members if member not in left]


def _relations(polls: Sequence[MessageVotes], members: Sequence[str]) -> tuple[Circles, Circles]:
    """Return whom each member mostly votes with, and whom against."""
    sides: dict[str, dict[int, set[int]]] = {member: defaultdict(set) for member in members}
    for number, poll in enumerate(polls):
        for member in poll.votes.keys() & sides.keys():
            sides[member][poll.votes[member]].add(number)
    bits = {member: (_bits(side[1]), _bits(side[-1])) for member, side in sides.items()}
    allies: Circles = defaultdict(set)
    opponents: Circles = defaultdict(set)
    for (member, (up, down)), (other, (their_up, their_down)) in permutations(bits.items(), 2):
        same = (up & their_up | down & their_down).bit_count()
        opposite = (up & their_down | down & their_up).bit_count()
        if same + opposite >= ACQUAINTANCE and same != opposite:
            (allies if same > opposite else opponents)[member].add(other)
    return allies, opponents


def _bits(numbers: set[int]) -> int:
    return sum(1 << number for number in numbers)
