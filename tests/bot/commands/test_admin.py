import asyncio

from bot.events import Command
from tests.bot.community import ELSEWHERE, MAIN, SIDE, THREAD, Community
from tests.bot.stand_ins import WEAK_JOKE


async def test_only_admins_get_anywhere(chat):
    for text in ("disable", "status", "log"):
        answer = await chat.inbox.answer(Command(MAIN, "ann", "twss-admin", text))
        assert answer.startswith("Only admins")
    assert await chat.replies_to()


async def test_a_mistake_gets_help_and_changes_nothing(chat):
    before = await chat.rows("settings"), await chat.rows("changes")
    for line, help_ in {
        "treshold 0.9": "Did you mean threshold?",
        "threshold": "value is missing",
        "threshold 99": "100:1",
        "threshold 0.9 everywher": "Usage: `/twss-admin threshold VALUE",
        "disable everywher": "Did you mean everywhere?",
        "disable thread": "not a thread",
        "enable jokes sarcasm": "only one detector",
        "cap 0": "off for no limit",
        "mode <!channel>": '"&lt;!channel>"',
        "x" * 40_000: "/twss-admin enable",
    }.items():
        answer = await chat.admin(line)
        assert help_ in answer and "Nothing was changed" in answer and len(answer) < 2000
    assert (await chat.rows("settings"), await chat.rows("changes")) == before


async def test_enable_checks_the_channel_and_prepares_the_first_trial(chat):
    chat.platform.problem = "Invite me first."
    assert await chat.admin("enable", SIDE) == "Invite me first. Nothing was changed."
    assert not await chat.replies_to(place=SIDE)
    chat.platform.problem = None
    await chat.admin("pause")
    await chat.admin("audience opted-in everywhere")
    answer = await chat.admin("enable", SIDE)
    assert all(part in answer for part in ("5 minutes", "Try it", "paused", "/twss optin"))


async def test_settings_stack_persist_and_say_where_they_come_from(any_chat):
    for line in ("threshold 100:1 everywhere", "cap off", "cooldown 1m", "mode react thread"):
        await any_chat.admin(line, THREAD)
    await any_chat.restart()
    status = await any_chat.admin("status", THREAD)
    for line in (
        "Joke threshold: about 4 jokes per 1,000 messages (when I am over 99.01% sure) [server]",
        "Cap: off, so there is no daily limit [server]",
        "Cooldown: 1 minute [this channel]",
        "Mode: react [this thread]",
        "Audience: everyone [default]",
    ):
        assert line in status
    assert "Cooldown: 5 minutes [default]" in await any_chat.admin("status", SIDE)
    assert "[server]" not in await any_chat.admin("status", ELSEWHERE)
    message = await any_chat.say(place=THREAD)
    assert any_chat.platform.reactions == [(message.id, "😏")]


async def test_a_threshold_takes_effect_at_once_and_gives_its_rate(chat):
    assert not await chat.replies_to(WEAK_JOKE)
    assert "more often in <#main>: about 40 jokes per 1,000" in await chat.admin("threshold 90%")
    assert await chat.replies_to(WEAK_JOKE)
    assert "less often in <#main>: rare, about 1 sarcasm mark per" in await chat.admin(
        "threshold sarcasm rare"
    )


async def test_native_options_work_like_a_typed_line(chat):
    options = {"text": "Love is <everywhere>", "scope": "everywhere"}
    await chat.inbox.answer(Command(MAIN, "boss", "twss-admin", "reply", True, options))
    await chat.joke()
    assert list(chat.platform.replies.values()) == ["Love is &lt;everywhere>"]
    assert '<@boss>: reply "Love is &lt;everywhere>" everywhere' in await chat.admin("log")


async def test_disable_everywhere_spares_no_channel_but_enable_everywhere_spares_a_disabled_one(
    chat,
):
    await chat.admin("disable everywhere", SIDE)
    assert not await chat.replies_to()
    await chat.admin("disable", SIDE)
    assert "still hold in <#side>" in await chat.admin("enable everywhere")
    assert not await chat.replies_to(place=SIDE)
    assert await chat.replies_to()


async def test_an_opted_in_audience(chat):
    await chat.admin("audience opted-in")
    assert not await chat.replies_to()
    await chat.member("optin")
    assert await chat.replies_to()


async def test_a_timed_pause_ends_by_itself(chat):
    await chat.admin("pause 2h", SIDE)
    assert not await chat.replies_to()
    chat.now += 7200
    assert await chat.replies_to()


async def test_reset_drops_settings_but_never_opt_outs(chat):
    for line in ("cooldown 0", "mode preview", "cap 5", "learning on", "reset mode"):
        await chat.admin(line)
    await chat.member("optout", "cy")
    assert await chat.replies_to()
    await chat.admin("reset")
    assert {row.key for row in await chat.rows("settings")} == {"cap", "learning"}
    assert "text is erased" in await chat.admin("reset everywhere")
    assert await chat.rows("settings") == await chat.rows("texts") == []
    assert len(await chat.rows("consents")) == 1


async def test_a_long_answer_is_cut_between_lines(chat):
    for _ in range(6):
        await chat.admin("reply " + "<" * 200)
    answer = await chat.admin("log")
    assert len(answer) <= 2000 and answer.endswith("in <#main>\n…")


async def test_the_help_fits_in_one_answer(chat):
    assert (await chat.admin("help")).endswith("`everywhere`.")
    assert "`/twss-admin reset`" in await chat.admin("x" * 100)


async def test_preview_says_so_when_nothing_is_on(chat):
    assert "nothing to preview" not in await chat.admin("mode preview")
    assert "nothing to preview" in await chat.admin("mode preview", SIDE)
    assert "nothing to preview" in await chat.admin("status", SIDE)


async def test_wordings_take_turns_and_start_from_the_inherited_ones(any_chat):
    await any_chat.admin("cooldown 0")
    await any_chat.admin("reply One everywhere")
    gif = "https://example.com/" + "x" * 300
    for line in ("add Two", f"add {gif}", "add Gone", "remove gone"):
        await any_chat.admin(f"wordings {line}")
    await any_chat.restart()
    for _ in range(4):
        await any_chat.joke()
    assert list(any_chat.platform.replies.values()) == ["One", "Two", gif, "One"]
    assert (await any_chat.admin("wordings everywhere")).splitlines()[1] == '1. "One"'
    assert '2. "Two"' in await any_chat.admin("reply Only")
    assert "Two" not in await any_chat.admin("wordings")


async def test_there_are_one_to_ten_wordings(chat):
    assert "only wording" in await chat.admin("wordings remove 1")
    await asyncio.gather(*(chat.admin(f"wordings add Line {n}") for n in range(9)))
    for line, cause in {
        "add One more": "10 wordings at most",
        "add Line 3": "already",
        "remove 11": "from 1 to 10",
        "remove": "missing",
        "remov 1": "Did you mean remove or add?",
    }.items():
        assert cause in await chat.admin(f"wordings {line}")
    assert "and 9 others" in await chat.admin("status")


async def test_learning_on_promises_the_retraining_that_is_configured(sqlite):
    async with Community(sqlite) as chat:
        assert "every day" in await chat.admin("learning on")
    async with Community(sqlite, retrain={"every_hours": 0}) as chat:
        assert "turned automatic learning off" in await chat.admin("learning on")
        assert "Nothing was changed" in await chat.admin("autotune on")


async def test_where_learning_is_refused_autotune_is_offered_until_it_is_on(sqlite):
    async with Community(sqlite, "discord") as chat:
        assert "/twss-admin autotune on" in await chat.admin("learning on")
        await chat.admin("autotune 90% on", SIDE)
        assert "Autotune: on, aiming for members to like 90%" in await chat.admin("status")
        assert "/twss-admin autotune on" not in await chat.admin("learning on")
        await chat.admin("autotune off")
        assert await chat.rows("settings") == []
