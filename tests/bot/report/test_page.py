import re

import pytest

from bot.policy import ActionKind
from bot.report import charts
from bot.report.page import build_report
from tests.bot.community import Community
from tests.bot.learning.feedback import agreed, mixed, put


@pytest.fixture(autouse=True)
def no_charts(monkeypatch):
    """Drawing is slow, and the command's own test covers it."""
    for name in ("over_time", "scores_against_votes", "cost_curve"):
        monkeypatch.setattr(charts, name, lambda *arguments: "")


async def sections(chat, server=None):
    page = await build_report(chat.config, chat.store, chat.classifier, server)
    return [" ".join(re.sub("<.*?>", " ", part).split()) for part in page.split("<h2>")[1:]]


async def test_it_opens_with_a_command_that_works_and_then_drops_it(any_chat):
    await put(any_chat.store, mixed() + [agreed(True, 0.998) for _ in range(4)])
    advice = (await sections(any_chat))[0]
    assert advice.startswith("What to do next slack:s1: Members like only 67% of the jokes.")
    await any_chat.admin(re.search("tune .* apply", advice)[0])
    assert "Nothing" in (await sections(any_chat))[0]


async def test_it_counts_each_server_and_channel(chat):
    await put(chat.store, mixed() + [agreed(False, channel="<b>side") for _ in range(3)])
    await put(chat.store, [agreed(True, server="discord:7", channel="9")])
    await put(chat.store, [agreed(True, kind=ActionKind.FLAGGED)])
    table = (await sections(chat))[1]
    assert table.endswith(
        "slack:s1 29 55% (16 of 29) 0 – main 26 62% (16 of 26) 0 – "
        "&lt;b&gt;side 3 0% (0 of 3) 0 – discord:7 1 100% (1 of 1) 0 – 9 1 100% (1 of 1) 0 –"
    )
    assert "slack" not in " ".join(await sections(chat, "discord:7"))


@pytest.mark.parametrize(
    ("platform", "first", "advised"),
    [("slack", "status", True), ("slack", "learning on", False), ("discord", "status", False)],
)
async def test_it_advises_nothing_that_is_refused_or_on(sqlite, platform, first, advised):
    async with Community(sqlite, platform).enabled() as chat:
        await put(chat.store, [agreed(n % 3 == 0, server=f"{platform}:s1") for n in range(30)])
        await chat.admin(first)
        advice = (await sections(chat))[0]
        assert ("/twss-admin learning on" in advice) == advised and "disable jokes" in advice
        await chat.admin("disable jokes")
        assert "disable" not in (await sections(chat))[0]


async def test_a_server_without_votes_has_a_report(chat):
    await chat.joke()
    assert "Ask members to vote" in (await sections(chat, "slack:s1"))[0]
