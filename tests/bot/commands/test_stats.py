from bot.events import Deleted
from bot.policy import DAY
from tests.bot.community import ELSEWHERE, MAIN, SIDE, THREAD
from tests.bot.stand_ins import PLAIN


async def voted_joke(chat, up, down=0, **options):
    chat.now += 400
    reply = await chat.joke(**options)
    for number, emoji in enumerate("👍" * up + "👎" * down):
        await chat.react(reply, emoji, f"voter{number}")
    return reply


async def test_stats_give_a_verdict_then_totals_the_trend_and_readable_channels(any_chat):
    for place in (SIDE, ELSEWHERE):
        await any_chat.admin("enable", place)
    await voted_joke(any_chat, 2, 3, place=SIDE)
    any_chat.now += 8 * DAY
    await any_chat.joke(place=ELSEWHERE)
    await voted_joke(any_chat, 4, 1)
    await voted_joke(any_chat, 0)
    await any_chat.flag(any_chat.message(PLAIN))
    assert (await any_chat.member("stats")).splitlines() == [
        "Members are divided about me.",
        "In the last 30 days:",
        "• 3 jokes, 60% approval (6 for, 4 against)",
        "• 0 sarcasm marks",
        "• 1 missed joke reported",
        "The trend: this week I spoke up more often than the week before, "
        "and members liked it more.",
        "• This week: 2 times, 80% approval (4 for, 1 against)",
        "• The week before: 1 time, 40% approval (2 for, 3 against)",
        "• 2 weeks before: 0 times",
        "• 3 weeks before: 0 times",
        "Where I spoke up most, of the channels that you can read:",
        "• <#main>: 2 times, 80% approval (4 for, 1 against)",
        "• <#side>: 1 time, 40% approval (2 for, 3 against)",
    ]
    any_chat.platform.unreadable.add(("side", "ann"))
    assert "side" not in await any_chat.member("stats")


async def test_the_author_alone_gives_no_verdict(any_chat):
    await any_chat.react(await any_chat.joke(), "👍", "ann")
    assert "approval" not in await any_chat.member("stats")
    assert "No votes yet" in await any_chat.member("why")
    assert "no favourites" in await any_chat.member("best")


async def test_best_ranks_the_month_s_liked_jokes_that_are_still_there(any_chat):
    await voted_joke(any_chat, 4)
    any_chat.now += 31 * DAY
    second, first = await voted_joke(any_chat, 2, 1), await voted_joke(any_chat, 2)
    await voted_joke(any_chat, 1, 1)
    await any_chat.inbox.handle(Deleted(MAIN.server, (await voted_joke(any_chat, 3),)))
    await voted_joke(any_chat, 3, author="cy")
    any_chat.now += DAY
    await any_chat.member("optout", "cy")
    lines = (await any_chat.member("best")).splitlines()[1:]
    assert [line.split()[:2] for line in lines] == [
        ["1.", f"link/{first}"],
        ["2.", f"link/{second}"],
    ]


async def test_best_is_the_same_with_or_without_jokes_that_the_asker_may_not_read(chat):
    await chat.admin("enable", SIDE)
    chat.platform.unreadable |= {("side", "bob"), ("t1", "bob")}
    await voted_joke(chat, 1)
    chat.now += 2 * DAY
    before = await chat.member("best", "bob")
    for place in (SIDE, THREAD):
        hidden = await voted_joke(chat, 2, place=place)
    assert await chat.member("best", "bob") == before
    assert hidden in await chat.member("best", "cy")
