from bot.events import Command
from tests.bot.community import ELSEWHERE, MAIN, SIDE, THREAD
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
        "Joke threshold: 99.01%, about 4 replies per 1,000 messages [server]",
        "Cap: off [server]",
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
    assert "about 40 replies per 1,000" in await chat.admin("threshold 90%")
    assert await chat.replies_to(WEAK_JOKE)
    assert "about 1 reactions per 1,000" in await chat.admin("threshold sarcasm rare")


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
    for _ in range(4):
        await chat.admin("reply " + "<" * 200)
    answer = await chat.admin("log")
    assert len(answer) <= 2000 and answer.endswith("in <#main>\n…")
