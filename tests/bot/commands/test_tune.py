import pytest

from bot.policy import ActionKind
from classifiers.verdict import Detector
from tests.bot.community import SIDE
from tests.bot.learning.lessons import agreed, put


def mixed(**changes):
    """Ten disliked actions that score below sixteen liked ones."""
    disliked = [agreed(False, 0.991 + n / 2000, **changes) for n in range(10)]
    return disliked + [agreed(True, 0.998, **changes) for _ in range(16)]


async def test_it_proposes_the_lowest_threshold_and_sets_it_only_when_confirmed(any_chat):
    await put(any_chat.store, mixed())
    answer = await any_chat.admin("tune")
    assert "liked 16 of 26 jokes" in answer and "80% approval is 99.35%" in answer
    assert "dropped 6 that they disliked and 0 that they liked, for 80% approval" in answer
    assert "99.35%" not in await any_chat.admin("status")
    await any_chat.admin(answer.split("`")[1].removeprefix("/twss-admin "))
    assert "99.35%" in await any_chat.admin("status")
    assert "99.35%" not in await any_chat.admin("status", SIDE)
    assert "here already" in await any_chat.admin("tune")


@pytest.mark.parametrize("target", ["100%", "100", "1", "1,0", "100 %"])
async def test_the_target_and_the_detector_may_be_given(chat, target):
    await put(chat.store, mixed(detector=Detector.SARCASM, kind=ActionKind.REACTION))
    assert "judged 0 jokes" in await chat.admin(f"tune {target}")
    answer = await chat.admin(f"tune {target} sarcasm everywhere apply")
    assert "sarcasm threshold everywhere is now 99.55%" in answer


@pytest.mark.parametrize("target", ["0", "101%", "most", "-5"])
async def test_a_senseless_target_is_refused(chat, target):
    assert "between 10% and 100%" in await chat.admin(f"tune {target}")


async def test_reported_misses_other_servers_and_other_models_do_not_count(chat):
    others = mixed(kind=ActionKind.FLAGGED) + mixed(server="slack:s2")
    await put(chat.store, others + mixed(model_version="older") + mixed(learned_model=3))
    answer = await chat.admin("tune apply")
    assert "Too few votes" in answer and "left out 52 that another model scored" in answer


async def test_votes_from_under_a_high_threshold_do_not_vouch_for_a_low_one(chat):
    eager = [agreed(False, 0.95, threshold=0.9) for _ in range(10)]
    await put(chat.store, eager + [agreed(True) for _ in range(90)])
    answer = await chat.admin("tune")
    assert "approval is 99%" in answer


async def test_it_never_goes_below_where_anyone_could_vote(chat):
    await put(chat.store, [agreed(True) for _ in range(20)])
    answer = await chat.admin("tune")
    assert "approval is 99%" in answer and "Nobody could vote below it" in answer


async def test_it_does_not_mute_the_bot_when_no_threshold_will_do(chat):
    await put(chat.store, [agreed(n % 2, 0.991 + n / 5000) for n in range(40)])
    assert "No threshold reaches 80%" in await chat.admin("tune apply")
    assert "threshold" not in await chat.admin("log")
