import pytest
from emoji_data_python import emoji_data

from bot.config import FeedbackConfig
from bot.engine.emoji import VoteEmoji, canonical
from bot.engine.flags import is_call_out
from classifiers.errors import UserError


@pytest.mark.parametrize(
    ("emoji", "spellings"),
    [
        ("👍", ["👍🏿", "👍\ufe0f", "+1", "thumbsup", ":+1::skin-tone-3:", "+1::skin-tone-6"]),
        ("👎", ["-1", "thumbsdown"]),
        ("🤣", ["rolling_on_the_floor_laughing"]),
        ("🙄", ["face_with_rolling_eyes"]),
        ("😆", ["laughing"]),
        ("😏", ["smirk"]),
        ("🤦", ["face_palm", "facepalm", "face_palm::skin-tone-4"]),
        ("🥰", ["smiling_face_with_3_hearts"]),
        ("123", ["123", "<a:dance:123>"]),
    ],
)
def test_every_spelling_of_an_emoji_is_the_same_emoji(emoji, spellings):
    assert {canonical(spelling) for spelling in spellings} == {emoji}


@pytest.mark.parametrize(
    "text",
    ["TWSS", "thats what she said", "<@U1> *that's what she said* lol", "That is what she said."],
)
def test_call_outs(text):
    assert is_call_out(text)


@pytest.mark.parametrize(
    "text", ["That's what she said about the budget", "who runs the twss bot?", "`twss`", ""]
)
def test_talk_that_only_contains_the_words_is_no_call_out(text):
    assert not is_call_out(text)


def test_an_emoji_cannot_vote_both_ways():
    with pytest.raises(UserError, match="both"):
        VoteEmoji(FeedbackConfig(up=["👍"], down=["+1"]))


def test_each_of_slack_s_names_matches_the_emoji_that_an_operator_would_paste():
    pairs = [(name, each.char) for each in emoji_data for name in each.short_names]
    assert len(pairs) > 1900
    assert [name for name, pasted in pairs if canonical(name) != canonical(pasted)] == []
