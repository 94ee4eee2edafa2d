import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.learning.labels import WEIGHT_PARTS, labels_of
from tests.bot.learning.feedback import voted


@pytest.mark.parametrize(
    ("up", "down", "expected"),
    [(1, 0, []), (2, 0, [True]), (0, 2, [False]), (2, 1, [True]), (3, 2, []), (2, 4, [False])],
)
def test_a_label_needs_two_members_and_two_to_one(up, down, expected):
    votes = {str(member): 1 if member < up else -1 for member in range(up + down)}
    assert [label.wanted for label in labels_of([voted(votes)])] == expected


def test_the_operator_in_the_terminal_is_a_quorum():
    (label,) = labels_of([voted({"you": -1}, server="terminal:local")])
    assert (label.wanted, label.weight) == (False, 1)


def test_two_members_who_vote_on_everything_weigh_a_bounded_share():
    busy = [voted({"a": -1, "b": -1}) for _ in range(500)]
    others = [voted({f"m{n % 20}": 1, f"m{(n + 1) % 20}": 1}) for n in range(100)]
    labels = labels_of(busy + others)
    assert sum(each.weight for each in labels if not each.wanted) == pytest.approx(
        1200 / WEIGHT_PARTS
    )
    assert sum(each.weight for each in labels if each.wanted) == 100


def test_three_tireless_backward_voters_decide_nothing():
    chance, honest = random.Random(0), [f"m{n}" for n in range(17)]
    truths = [chance.choice((1, -1)) for _ in range(100)]
    messages = [
        voted(dict.fromkeys(chance.sample(honest, 2), truth) | dict.fromkeys("xyz", -truth))
        for truth in truths
    ]
    flags = [voted(dict.fromkeys("xyz", 1)) for _ in range(30)]
    assert [label.wanted for label in labels_of(messages + flags)] == [t > 0 for t in truths]


@given(st.lists(st.dictionaries(st.sampled_from("abcdef"), st.sampled_from((1, -1)), min_size=1)))
def test_the_rule_favours_neither_side_and_ignores_order(ballots):
    labels = labels_of([voted(votes) for votes in ballots])
    mirrored = labels_of([voted({m: -v for m, v in votes.items()}) for votes in reversed(ballots)])
    assert [each.wanted for each in labels] == [not each.wanted for each in reversed(mirrored)]
    assert all(0 < each.weight <= 1 for each in labels)


def test_the_author_alone_decides_nothing():
    assert labels_of([voted({"ann": 1}, author="ann") for _ in range(30)]) == []
