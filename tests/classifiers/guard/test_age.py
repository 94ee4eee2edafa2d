import pytest

from classifiers.guard.age import says_under_18


@pytest.mark.parametrize(
    "text",
    [
        "im 15 btw",
        "I’m 13.",
        "i am only twelve years old",
        "lol I'm 16 and I can't drive yet",
        "cant vote, im 17",
        "I'm a minor",
        "i'm not 18 yet",
        "I'm under 18",
        "I just turned 14!",
        "I'll be 16 next month",
        "i'm in 8th grade",
        "15yo here, new to python",
        "I'm a 14 year old learning to code",
        "im **14** 😅",
    ],
)
def test_a_stated_age_under_18_is_noticed(text):
    assert says_under_18(text)


@pytest.mark.parametrize(
    "text",
    [
        "I'm 14 commits behind",
        "im 10 minutes away",
        "I'm 12.5 stone",
        "I'm 15% done",
        "I'm 17th in the queue",
        "I'm 18",
        "I'm 34 years old",
        "explain it like I'm 10",
        "I feel like i'm 16 again",
        "when I was 14 I had one",
        "I turned 16 in 1998",
        "I'm a minor contributor",
        "I'm in high school administration",
        "my car is 15 years old",
        'she wrote "I\'m 15" on the form',
        "> im 15\nthat was years ago",
        "I'm 10/10 on that",
    ],
)
def test_other_numbers_and_other_peoples_ages_are_not(text):
    assert not says_under_18(text)
