"""Turns votes into labels, by a rule that no one member or small group can decide."""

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
WEIGHT_PARTS = 10
"""Nobody weighs more than one part in this many of a server's votes, given as many voters."""
LEAST_SHARED = 5
"""Two members are compared once they have voted on this many of the same messages."""
MEMBERS_COMPARED = 150


@dataclass(frozen=True, slots=True)
class Label(MessageVotes):
    """Votes on a message that decide whether the detector should have acted."""

    wanted: bool
    weight: float
    """At most 1, and less where it rests on members who vote far more than the others."""


def labels_of(messages: Sequence[MessageVotes]) -> list[Label]:
    """Return a label for each of one server's messages on which members agree."""
    weights = _vote_weights(messages)
    labels = []
    for each in messages:
        counted = [(value, weights[name]) for name, value in each.votes.items() if name in weights]
        up, down = ([weight for value, weight in counted if value == side] for side in (1, -1))
        quorum = 1 if has_one_member(each.action.server) else QUORUM
        for wanted, winners, losers in ((True, up, down), (False, down, up)):
            if len(winners) >= quorum and sum(winners) >= MAJORITY * sum(losers):
                weight = min(1.0, sum(winners) / quorum)
                labels.append(Label(each.action, each.detector, each.votes, wanted, weight))
    return labels


def _vote_weights(messages: Sequence[MessageVotes]) -> dict[str, float]:
    """Return the weight of one vote of each member who counts."""
    cast = Counter(member for each in messages for member in each.votes)
    busiest = [member for member, _ in cast.most_common(MEMBERS_COMPARED)]
    for member in _contrarians(messages, busiest):
        del cast[member]
    most = cast.total() / max(1, min(WEIGHT_PARTS, len(cast)))
    return {member: min(1.0, most / count) for member, count in cast.items()}


def _contrarians(messages: Sequence[MessageVotes], members: Sequence[str]) -> set[str]:
    """Find members who mostly vote against most others. Each other counts once, however busy.

    Without this, three backward voters in twenty undo nearly all learning in the benchmark.
    """
    agrees, disagrees = _compare_members(messages, members)
    left = set(members)

    def isolation(member: str) -> int:
        against = len(disagrees[member] & left)
        return against - MAJORITY * len(agrees[member] & left) if against >= QUORUM else 0

    # The most isolated go first, since such a group makes honest members look contrary too.
    while left and (most := max(map(isolation, left))) > 0:
        left -= {member for member in left if isolation(member) == most}
    return set(members) - left


def _compare_members(
    messages: Sequence[MessageVotes], members: Sequence[str]
) -> tuple[dict[str, set[str]], dict[str, set[str]]]:
    """Return whom each member mostly votes with, and whom against."""
    # For each member and side, a bit set of the messages.
    sides = {member: {1: 0, -1: 0} for member in members}
    for number, each in enumerate(messages):
        for member in each.votes.keys() & sides.keys():
            sides[member][each.votes[member]] |= 1 << number
    agrees: dict[str, set[str]] = defaultdict(set)
    disagrees: dict[str, set[str]] = defaultdict(set)
    for (member, own), (other, theirs) in permutations(sides.items(), 2):
        same = (own[1] & theirs[1] | own[-1] & theirs[-1]).bit_count()
        opposite = (own[1] & theirs[-1] | own[-1] & theirs[1]).bit_count()
        if same + opposite >= LEAST_SHARED and same != opposite:
            (agrees if same > opposite else disagrees)[member].add(other)
    return agrees, disagrees
