from bot.commands.switches import TRIALS
from classifiers.verdict import Detector
from tests.bot.community import Community
from tests.bot.stand_ins import PLAIN


async def test_the_lines_that_enable_suggests_really_work(sqlite, classifier):
    async with Community(sqlite, classifier=classifier) as chat:
        await chat.admin("enable both")
        await chat.say(PLAIN)
        joke, sarcasm = [await chat.say(TRIALS[detector]) for detector in Detector]
        assert list(chat.platform.replies) == [joke.id]
        assert chat.platform.reactions[2:] == [(sarcasm.id, "🙃")]
        assert "Joke: yes" in await chat.member(f"test {joke.text}")
