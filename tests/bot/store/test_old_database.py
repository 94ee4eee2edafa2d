"""A database that the first schema wrote. Later migrations must carry all of it along."""

import shutil
from pathlib import Path

from tests.bot.community import Community
from tests.bot.stand_ins import JOKE, SARCASM, WEAK_JOKE

WRITTEN_AT = 1_800_000_000


async def test_it_opens_whole(sqlite):
    shutil.copyfile(Path(__file__).with_name("schema-0001.db"), sqlite)
    chat = Community(sqlite)
    chat.now = WRITTEN_AT + 30
    async with chat:
        await chat.store.check()
        assert [row.text for row in await chat.rows("texts")] == [JOKE, SARCASM, WEAK_JOKE]
        assert await chat.votes() == [("bob", -1), ("bob", 1), ("bob", 1), ("dee", -1)]
        assert [row.status for row in await chat.rows("models")] == ["withdrawn"]
        assert len((await chat.admin("log")).splitlines()) == 6
        status = await chat.admin("status")
        assert all(part in status for part in ("threshold: 95%", "Cap: off", "Learning: on"))
        assert await chat.inbox.known_servers("another bot") == []

        [reply] = [row.reply for row in await chat.rows("actions") if row.reply]
        await chat.react(reply, "👎", "dee", added=False)
        assert "1 joke, 100% approval" in await chat.member("stats")
        assert not await chat.replies_to(author="new")
        chat.now += 60
        assert not await chat.replies_to(author="cy")
        await chat.joke(author="new")
        assert list(chat.platform.replies.values()) == ["Heh."]
