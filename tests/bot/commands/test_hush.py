import pytest

from tests.bot.community import SIDE, THREAD, Community


@pytest.mark.parametrize(("line", "seconds"), [("", 3600), ("10", 600), ("90s", 90), ("1d", 3600)])
async def test_a_hush_covers_one_channel_and_ends_by_itself(chat, line, seconds):
    await chat.admin("enable", SIDE)
    await chat.member(f"hush {line}", "cy", THREAD)
    assert await chat.replies_to(author="bob", place=SIDE)
    await chat.restart()
    chat.now += seconds - 1
    assert not await chat.replies_to()
    assert not await chat.replies_to(place=THREAD)
    chat.now += 1
    assert await chat.replies_to()


async def test_a_member_cannot_shorten_or_end_a_hush(chat):
    await chat.member("hush")
    for line in ("hush 1s", "hush 0", "hush off", "hush end", "unhush"):
        await chat.member(line, "bob")
    chat.now += 3000
    assert not await chat.replies_to()


async def test_only_the_log_names_who_hushed_and_hushes_push_no_change_out_of_it(any_chat):
    for _ in range(13):
        any_chat.now += 10
        await any_chat.member("hush 5s", "cy")
    why = await any_chat.member("why")
    assert "hushed" in why and "cy" not in why
    log = await any_chat.admin("log")
    assert "<@cy>: hush for 5 seconds in <#main>" in log and "enable jokes" in log


@pytest.mark.parametrize(
    ("line", "place"),
    [("hush end", THREAD), ("unhush", THREAD), ("resume", THREAD), ("hush end everywhere", SIDE)],
)
async def test_an_admin_ends_a_hush(chat, line, place):
    await chat.member("hush")
    assert "has ended" in await chat.admin(line, place)
    assert await chat.replies_to()


async def test_forbidding_ends_a_hush_for_good_and_refuses_the_next(chat):
    await chat.admin("hush allow")
    await chat.member("hush")
    await chat.admin("hush forbid everywhere", SIDE)
    assert "do not allow" in await chat.member("hush")
    await chat.admin("hush allow")
    assert await chat.replies_to()
    assert "keep quiet" in await chat.member("hush")


async def test_the_operator_can_forbid_it_by_default(sqlite):
    async with Community(sqlite, defaults={"hush_allowed": False}).enabled() as chat:
        assert "do not allow" in await chat.member("hush")
        assert await chat.replies_to()
