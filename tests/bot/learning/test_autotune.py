import random

import pytest

from bot.learning.autotune import next_threshold
from bot.learning.labels import labels_of
from bot.policy import DAY
from tests.bot.community import SIDE, Community
from tests.bot.learning.feedback import agreed, mixed, put, run_schedule

NORMAL = 100 / 101
SERVER = "discord:s1"


@pytest.fixture
async def chat(database):
    async with Community(database, "discord").enabled() as community:
        yield community


async def next_day(chat):
    chat.now += DAY
    await run_schedule(chat)
    state = await chat.engine.states.reload(SERVER)
    return state.overrides.get("", {}).get("twss_threshold")


async def test_votes_move_the_threshold_only_once_an_admin_allows_it(chat):
    await put(chat.store, mixed(server=SERVER))
    assert await next_day(chat) is None
    await chat.admin("autotune on")
    assert await next_day(chat) == await next_day(chat) == 0.9935
    assert (await chat.admin("log")).count("joke threshold 99.35%") == 1
    await put(chat.store, [agreed(True, threshold=0.9935, server=SERVER) for _ in range(5)])
    await put(chat.store, [agreed(True, server=SERVER) for _ in range(30)])
    assert await next_day(chat) is None


async def test_a_channel_with_its_own_threshold_has_no_say(chat):
    await chat.admin("autotune on")
    await chat.admin("threshold eager", SIDE)
    await put(chat.store, mixed(server=SERVER, channel="side"))
    assert await next_day(chat) is None


def test_it_does_not_mute_a_bot_that_no_threshold_would_help():
    labels = labels_of([agreed(n % 2, 0.991 + n / 5000) for n in range(40)])
    assert next_threshold(labels, NORMAL, NORMAL, 0.8) == NORMAL


def test_it_steps_down_where_nobody_could_vote_and_waits_for_votes_there():
    labels = labels_of([agreed(True, 0.9995, threshold=0.999) for _ in range(20)])
    assert next_threshold(labels, 0.999, NORMAL, 0.8) == 0.998
    assert next_threshold(labels, 0.998, NORMAL, 0.8) == 0.998
    assert next_threshold(labels, 0.999, 0.999, 0.8) == 0.999


@pytest.mark.parametrize("seed", range(3))
def test_noisy_votes_keep_it_near_the_right_threshold(seed):
    """Members like 90% of what scores over 99.7%, and 30% of the rest."""
    chance, threshold, messages, thresholds = random.Random(seed), NORMAL, [], []
    for _ in range(60):
        for score in (1 - 10 ** -chance.uniform(2, 4) for _ in range(8)):
            if score > threshold:
                liked = chance.random() < (0.9 if score > 0.997 else 0.3)
                messages.append(agreed(liked, score, threshold=threshold))
        threshold = next_threshold(labels_of(messages[-150:]), threshold, NORMAL, 0.85)
        thresholds.append(threshold)
    assert 0.993 < sorted(thresholds[20:])[20] < 0.9993


def test_it_does_not_give_up_most_liked_jokes_to_reach_its_aim():
    messages = [agreed(n % 2, 0.992) for n in range(40)] + [agreed(True) for _ in range(12)]
    assert next_threshold(labels_of(messages), NORMAL, NORMAL, 0.8) == NORMAL
    assert next_threshold(labels_of(messages[20:]), NORMAL, NORMAL, 0.8) > NORMAL
