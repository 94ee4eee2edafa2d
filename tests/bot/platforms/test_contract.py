"""One behaviour on every platform, with the bundled models and a real database."""

import contextlib
import io
import re

import pytest
from rich.console import Console

from bot.commands import GROUPS
from bot.config import Config
from bot.platforms.terminal import TerminalPlatform
from bot.service import open_engine
from tests.bot.platforms.rig import JOKE, PLAIN, PUNCHLINE, Bot
from tests.bot.votes import stored_votes
from tests.loopback import KINDS, fake

DEFAULTS = {"cooldown": 0}


class OnNetwork(Bot):
    """An admin on Discord or Slack. `enter` takes what the terminal would."""

    async def enter(self, line):
        """Return what the bot shows in answer to a message, a command or a vote."""
        chat = self.chat
        if line.startswith("/"):
            answer = await chat.command(line, chat.admin)
            assert answer.private
            return answer.text
        if line in ("👍", "👎", "❌"):
            await chat.react(chat.posts[-1], line, chat.admin)
            await self.settle()
            return "(taken back)" if chat.posts[-1].deleted else ""
        said = await chat.say(line, chat.admin)
        await self.settle()
        assert not chat.refusals
        return "".join([reply.text for reply in chat.replies_to(said)] + [*said.emoji_of(chat.bot)])

    async def overhear(self, line):
        await self.chat.say(line, self.chat.member)

    async def vote_values(self):
        return [value for _, value in await self.votes()]


class InTerminal:
    def __init__(self, classifier, data_dir):
        self._classifier, self._config = classifier, Config(data_dir=data_dir, defaults=DEFAULTS)

    async def __aenter__(self):
        self._opened = open_engine(self._config, self._classifier)
        self._engine = await self._opened.__aenter__()
        self._console = Console(file=io.StringIO(), record=True)
        self._platform = TerminalPlatform(input, self._console)
        self._inbox = self._engine.inbox(self._platform)
        return self

    async def __aexit__(self, *_):
        await self._opened.__aexit__(None, None, None)

    async def restart(self):
        await self.__aexit__()
        await self.__aenter__()

    async def enter(self, line):
        await self._platform.enter(self._inbox, line)
        return self._console.export_text().strip()

    overhear = enter

    async def vote_values(self):
        return [value for _, value in await stored_votes(self._engine.store)]


@pytest.fixture(params=[*KINDS, "terminal"])
async def user(request, classifier, tmp_path):
    async with contextlib.AsyncExitStack() as stack:
        if request.param == "terminal":
            driver = InTerminal(classifier, tmp_path)
        else:
            chat = await stack.enter_async_context(fake(request.param))
            driver = OnNetwork(chat, classifier, tmp_path, defaults=DEFAULTS)
        yield await stack.enter_async_context(driver)


async def test_message_reply_vote_threshold_and_restart(user):
    assert await user.enter(JOKE) == ""
    await user.enter("/twss-admin enable")
    assert await user.enter(PLAIN) == ""
    assert await user.enter(JOKE) == PUNCHLINE
    await user.enter("👍")
    assert await user.vote_values() == [1]

    assert "1,000" in await user.enter("/twss-admin threshold 0.99999999")
    assert await user.enter(JOKE) == ""
    await user.restart()

    assert await user.enter(JOKE) == ""
    assert await user.vote_values() == [1]
    await user.enter("/twss-admin threshold 100:1")
    assert await user.enter(JOKE) == PUNCHLINE
    await user.enter("/twss-admin disable")
    assert await user.enter(JOKE) == ""


async def test_the_lines_that_enable_offers_do_work(user):
    joke, sarcasm = re.findall(r"Try it: `(.+)`", await user.enter("/twss-admin enable both"))

    assert await user.enter(joke) == PUNCHLINE
    assert await user.enter(sarcasm) == "🙃"


@pytest.mark.parametrize("limit", ["cooldown 5m", "cap 1"])
async def test_the_pace_holds_across_a_restart(user, limit):
    await user.enter("/twss-admin enable")
    await user.enter(f"/twss-admin {limit}")
    assert await user.enter(JOKE) == PUNCHLINE

    await user.restart()

    assert await user.enter(JOKE) == ""
    assert re.search("cooling down|daily cap", await user.enter("/twss why"))


async def test_modes_wording_and_pause(user):
    await user.enter("/twss-admin enable everywhere")
    await user.enter("/twss-admin reply Phrasing, please")
    assert await user.enter(JOKE) == "Phrasing, please"
    await user.enter("/twss-admin mode react")
    assert await user.enter(JOKE) == "😏"
    await user.enter("/twss-admin mode preview")
    assert await user.enter(JOKE) == ""
    assert "would have acted 1 time" in await user.enter("/twss-admin status")

    await user.enter("/twss-admin reset")
    await user.enter("/twss-admin pause")
    assert await user.enter(JOKE) == ""
    await user.enter("/twss-admin resume")
    assert await user.enter(JOKE) == PUNCHLINE
    assert "mode preview" in await user.enter("/twss-admin log")


async def test_consent_outlasts_forgetting_and_restarting(user):
    await user.enter("/twss-admin enable")
    await user.enter("/twss-admin audience opted-in")
    assert await user.enter(JOKE) == ""
    await user.enter("/twss optin")
    assert await user.enter(JOKE) == PUNCHLINE
    await user.enter("👍")
    await user.enter("/twss-admin audience everyone")

    await user.enter("/twss optout")
    await user.enter("/twss forget")
    await user.restart()

    assert await user.enter(JOKE) == ""
    assert await user.vote_values() == []


async def test_the_author_takes_a_reply_back_which_is_a_vote_against(user):
    await user.enter("/twss-admin enable")
    await user.enter(JOKE)

    assert await user.enter("❌") == "(taken back)"
    assert await user.vote_values() == [-1]


async def test_making_the_joke_ourselves_is_a_vote_and_gets_no_answer(user):
    await user.enter("/twss-admin enable")
    await user.overhear(PLAIN)

    assert await user.enter("that's what she said") == ""
    assert await user.vote_values() == [1]


async def test_a_trial_is_explained_and_a_mistyped_value_changes_nothing(user):
    await user.enter("/twss-admin enable")
    before = await user.enter("/twss-admin status")

    assert "Joke: yes" in await user.enter(f"/twss test {JOKE}")
    assert "Joke: no" in await user.enter(f"/twss test {PLAIN}")
    assert "Nothing was changed" in await user.enter("/twss-admin threshold lots")
    assert await user.enter("/twss-admin status") == before


async def test_every_declared_command_is_reachable(user):
    for group in GROUPS:
        for subcommand in group.subcommands:
            required = [option for option in subcommand.options if option.required]
            values = [(*each.choices, *each.suggestions, "Some words")[0] for each in required]

            answer = await user.enter(" ".join([f"/{group.name}", subcommand.name, *values]))

            assert answer
            assert not re.search("Usage:|went wrong", answer), subcommand.name
