import pytest

from bot.commands import MEMBERS
from bot.commands.dispatch import is_consent_request
from bot.events import Command
from tests.bot.community import MAIN, SIDE, THREAD
from tests.bot.stand_ins import JOKE, PLAIN, SAD, SARCASM


async def test_test_scores_explains_and_stores_nothing(chat):
    answer = await chat.member(f"test {JOKE} <b")
    assert answer.startswith("I would reply to that")
    assert "Joke: yes (99.9% sure, and I need 99.01%)" in answer
    assert "a scripted line" in answer and "&lt;b" in answer
    assert "off here.\nIt sounds sarcastic" in await chat.member(f"test {SARCASM}")
    assert "off limits" in await chat.member(f"test {SAD}")
    assert await chat.rows("actions") == []


async def test_why_explains_the_last_action_and_the_silence_after_it(chat):
    assert "disabled" in await chat.member("why", place=SIDE)
    await chat.react(await chat.joke(), "👍")
    answer = await chat.member("why")
    assert all(part in answer for part in ("99.9%", "99.01%", "1 for", "a scripted line"))
    await chat.say(author="bob")
    assert "cooling down" in await chat.member("why")


async def test_why_keeps_a_thread_s_words_in_the_thread(chat):
    await chat.joke(place=THREAD)
    answer = await chat.member("why")
    assert "link/" in answer and "a scripted line" not in answer
    chat.platform.unreadable.add((THREAD.thread, "ann"))
    assert "link/" not in await chat.member("why")


@pytest.mark.parametrize("cooling", [False, True])
async def test_why_cannot_tell_an_opt_out_or_a_veto_from_a_low_score(chat, cooling):
    await chat.member("optout", "cy")
    await chat.admin("exclude <@dee>")
    messages = [(PLAIN, "ann"), (SAD, "ann"), (JOKE, "cy"), (JOKE, "dee")]
    if cooling:
        await chat.joke()
        messages.append((JOKE, "eve"))
    answers = set()
    for text, author in messages:
        await chat.say(text, author)
        answers.add(await chat.member("why", "bob") + await chat.admin("status"))
    assert (
        len(answers) == 1 and ("cooling down" if cooling else "I never say which") in answers.pop()
    )


async def test_an_opt_out_outlasts_forget_and_a_restart_until_optin(any_chat):
    await any_chat.member("opt-out")
    assert "still opted out" in await any_chat.member("forget")
    await any_chat.restart()
    assert not await any_chat.replies_to()
    assert "ann" not in await any_chat.admin("log")
    await any_chat.member("optin")
    assert await any_chat.replies_to()


async def test_a_bare_command_lists_the_subcommands(chat):
    answer = await chat.member("")
    assert all(f"/twss {each.name}" in answer for each in MEMBERS.subcommands)
    assert "/twss-admin threshold" in await chat.admin("")


@pytest.mark.parametrize(
    "line",
    ["opt out", "Opt  Out", "opt_out", "opt–out", "opt me out", "optout!", "opt out please"],
)
async def test_every_way_to_say_opt_out_opts_out_and_takes_the_reply_back(chat, line):
    reply = await chat.joke()
    assert is_consent_request(Command(MAIN, "ann", "twss", line))
    assert "I took back" in await chat.member(line)
    assert [row.opted_in for row in await chat.rows("consents")] == [False]
    assert chat.platform.deleted == [reply]


async def test_a_doubtful_request_changes_nothing_and_offers_the_opt_out(chat):
    for line in ("opt", "opt ot", "optoit", "otp out", "optin off", "opt in no", "unoptin", "stop"):
        answer = await chat.member(line)
        assert "optout" in answer.partition("•")[0] and "Nothing was changed" in answer
    assert "/twss optout" in await chat.admin("opt out")
    assert await chat.rows("consents") == []


async def test_an_optin_that_changes_nothing_writes_nothing(chat):
    await chat.member("opt in")
    before = await chat.rows("servers")
    assert "already" in await chat.member("optin")
    assert await chat.rows("servers") == before
