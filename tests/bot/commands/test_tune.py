import pytest

from bot.policy import ActionKind
from classifiers.verdict import Detector
from tests.bot.community import SIDE, Community
from tests.bot.learning.feedback import agreed, mixed, put


async def test_it_proposes_the_lowest_threshold_and_sets_it_only_when_confirmed(any_chat):
    await put(any_chat.store, mixed())
    answer = await any_chat.admin("tune")
    assert answer.startswith("I should make fewer jokes.")
    assert "liked 16 of 26 jokes" in answer and "99.35%" in answer
    assert "skipped 6 that they disliked and 0 that they liked, for 80% liked" in answer
    assert "99.35%" not in await any_chat.admin("status")
    await any_chat.admin(answer.split("`")[1].removeprefix("/twss-admin "))
    assert "99.35%" in await any_chat.admin("status")
    assert "99.35%" not in await any_chat.admin("status", SIDE)
    assert (await any_chat.admin("tune")).startswith("Nothing needs changing")


@pytest.mark.parametrize("target", ["100%", "100", "1", "1,0", "100 %"])
async def test_the_target_and_the_detector_may_be_given(chat, target):
    await put(chat.store, mixed(detector=Detector.SARCASM, kind=ActionKind.REACTION))
    assert "judged 0 jokes" in await chat.admin(f"tune {target}")
    answer = await chat.admin(f"tune {target} sarcasm everywhere apply")
    assert "less often everywhere" in answer and "99.55%" in answer


@pytest.mark.parametrize("target", ["0", "101%", "most", "-5"])
async def test_a_senseless_target_is_refused(chat, target):
    assert "between 10% and 100%" in await chat.admin(f"tune {target}")


async def test_reported_misses_other_servers_and_other_models_do_not_count(chat):
    others = mixed(kind=ActionKind.FLAGGED) + mixed(server="slack:s2")
    await put(chat.store, others + mixed(model_version="older") + mixed(learned_model=3))
    answer = await chat.admin("tune apply")
    assert "Too few votes" in answer and "left out 52 from before" in answer


async def test_votes_from_under_a_high_threshold_do_not_vouch_for_a_low_one(chat):
    eager = [agreed(False, 0.95, threshold=0.9) for _ in range(10)]
    await put(chat.store, eager + [agreed(True) for _ in range(90)])
    answer = await chat.admin("tune")
    assert answer.startswith("Nothing needs changing")


async def test_it_never_goes_below_where_anyone_could_vote(chat):
    await put(chat.store, [agreed(True) for _ in range(20)])
    answer = await chat.admin("tune")
    assert answer.startswith("Nothing needs changing") and "nobody can vote" in answer


async def test_it_does_not_mute_the_bot_when_no_threshold_will_do(chat):
    await put(chat.store, [agreed(n % 2, 0.991 + n / 5000) for n in range(40)])
    assert "would not get 80%" in await chat.admin("tune apply")
    assert "threshold" not in await chat.admin("log")


@pytest.mark.parametrize(
    ("platform", "config", "first", "advised"),
    [
        ("slack", {}, "status", True),
        ("slack", {}, "learning on", False),
        ("discord", {}, "status", False),
        ("slack", {"twss": {"model": "paper"}}, "status", False),
    ],
)
async def test_learning_is_advised_only_where_it_would_help(
    sqlite, platform, config, first, advised
):
    async with Community(sqlite, platform, **config) as chat:
        await put(chat.store, [agreed(n % 2, server=f"{platform}:s1") for n in range(40)])
        await chat.admin(first)
        answer = await chat.admin("tune")
        assert ("`/twss-admin learning on`" in answer) == advised
        assert "Nothing needs changing" in await chat.admin(answer.split("`")[1].split(" ", 1)[1])


@pytest.mark.parametrize(
    ("hours", "first", "advised"),
    [(24, "status", True), (24, "autotune on", False), (0, "status", False)],
)
async def test_autotune_is_advised_only_where_it_can_be_turned_on(sqlite, hours, first, advised):
    async with Community(sqlite, retrain={"every_hours": hours}) as chat:
        await put(chat.store, mixed())
        await chat.admin(first)
        assert ("autotune on" in await chat.admin("tune")) == advised
