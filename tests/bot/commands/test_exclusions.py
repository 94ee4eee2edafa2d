import asyncio
from dataclasses import replace

import pytest

from bot.events import Command, PlatformError
from tests.bot.community import ELSEWHERE, MAIN, SIDE, Community
from tests.bot.stand_ins import JOKE


async def test_a_member_is_excluded_on_one_server_until_that_is_undone(any_chat):
    await any_chat.admin("enable", ELSEWHERE)
    await any_chat.admin("exclude <@ann>", SIDE)
    await any_chat.member("optin")
    for line in ("reset everywhere", "enable"):
        await any_chat.admin(line)
    await any_chat.restart()
    assert not await any_chat.replies_to()
    assert await any_chat.replies_to(place=ELSEWHERE)
    assert "Member: <@ann>" in await any_chat.admin("exclude list")
    await any_chat.admin("include <@ann>")
    assert await any_chat.replies_to()
    assert "<@boss>: unexclude <@ann>" in await any_chat.admin("log")


async def test_undoing_an_exclusion_neither_ends_nor_shows_an_opt_out(chat):
    await chat.member("optout")
    answers = {(await chat.admin(f"unexclude <@{m}>")).replace(m, "") for m in ("ann", "bob")}
    assert len(answers) == 1
    assert "Nothing is excluded" in await chat.admin("exclusions")
    assert not await chat.replies_to()


async def test_rewritten_mentions_are_told_apart_by_their_whole_name(chat):
    mentions = {"@al": "U1", "@al.b": "U2"}
    line = "exclude @al.b, @al"
    await chat.inbox.answer(Command(MAIN, "boss", "twss-admin", line, True, mentions=mentions))
    assert (await chat.admin("exclusions")).splitlines()[1:] == [
        "• Member: <@U2>",
        "• Member: <@U1>",
    ]


async def test_a_role_is_excluded_on_discord(sqlite):
    async with Community(sqlite, "discord").enabled() as chat:
        await chat.admin("exclude role 123456789012345678")
        await chat.inbox.handle(replace(chat.message(), roles=frozenset({"123456789012345678"})))
        assert not chat.platform.replies
        assert await chat.replies_to()


async def test_a_flag_stores_nothing_while_roles_cannot_be_looked_up(sqlite):
    async with Community(sqlite, "discord").enabled() as chat:
        await chat.admin("exclude role 123456789012345678")
        chat.platform.failure = PlatformError("HTTP 500")
        await chat.flag(chat.message())
        assert await chat.rows("actions") == []


async def test_words_and_phrases_are_excluded_and_undone(chat):
    await chat.admin("cooldown 0")
    await chat.admin('exclude words Acme "big deal" <b')
    assert not await chat.replies_to(f"ACME's box? {JOKE}")
    assert not await chat.replies_to(f"Big deal. {JOKE}")
    assert await chat.replies_to(f"A deal. {JOKE}")
    assert "ruled out a word" in await chat.member(f"test acme {JOKE}")
    assert "Already" in await chat.admin("exclude ACME everywhere")
    assert '"&lt;b"' in await chat.admin("exclusions")
    await chat.admin("unexclude Big Deal")
    assert await chat.replies_to(f"Big deal. {JOKE}")


@pytest.mark.parametrize(
    "target",
    [
        "@bob",
        "member bob",
        "123456789012345678",
        "<@&1>",
        "<#side>",
        "remove acme",
        "acme off",
        "<@ann> undo",
        "...",
        "x" * 41,
        "words",
    ],
)
async def test_a_doubtful_target_is_refused(chat, target):
    assert "Nothing was changed" in await chat.admin(f"exclude {target}")
    assert "Nothing is excluded" in await chat.admin("exclusions")


async def test_exclusions_made_at_once_are_all_kept_and_listed_up_to_the_limit(chat):
    batches = [[f"w{batch}x{n}" for n in range(50)] for batch in range(4)]
    await asyncio.gather(*(chat.admin(f"exclude {' '.join(words)}") for words in batches))
    assert "200 words at most" in await chat.admin("exclude another")
    pages = "".join([await chat.admin(f"exclusions {page}") for page in range(1, 11)])
    assert all(f'"{word}"' in pages for words in batches for word in words)
