from bot.commands import MEMBERS
from tests.bot.community import ELSEWHERE, SIDE, THREAD
from tests.bot.stand_ins import JOKE, PLAIN, SAD, SARCASM


async def test_test_scores_explains_and_stores_nothing(chat):
    answer = await chat.member(f"test {JOKE} <b")
    assert "Joke: yes (score 99.9%, needs 99.01%)" in answer
    assert "a scripted line" in answer and "&lt;b" in answer
    assert "off here" in await chat.member(f"test {SARCASM}")
    assert "guard" in await chat.member(f"test {SAD}")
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
    assert "a scripted line" not in await chat.member("why")


async def test_why_cannot_tell_an_opt_out_or_a_veto_from_a_low_score(chat):
    await chat.member("optout", "cy")
    answers = set()
    for text, author in ((PLAIN, "ann"), (SAD, "ann"), (JOKE, "cy")):
        await chat.say(text, author)
        answers.add(await chat.member("why", "bob"))
    assert len(answers) == 1 and "below the threshold" in answers.pop()


async def test_stats_count_this_server_and_name_nobody(any_chat):
    await any_chat.admin("enable", ELSEWHERE)
    await any_chat.joke(place=ELSEWHERE)
    reply = await any_chat.joke()
    for member, emoji in {"bob": "👍", "cy": "😂", "dee": "👍", "eve": "👎"}.items():
        await any_chat.react(reply, emoji, member)
    await any_chat.flag(any_chat.message(PLAIN))
    assert (await any_chat.member("stats")).splitlines() == [
        "In the last 30 days:",
        "• 1 joke, 75% approval (3 for, 1 against)",
        "• 0 sarcasm marks, no votes yet",
        "• 1 missed joke reported",
    ]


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
