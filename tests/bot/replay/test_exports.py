import random
import tracemalloc
from contextlib import suppress

import pytest

from bot.replay.dates import DateOrder
from bot.replay.exports import open_export
from classifiers.errors import UserError
from tests.bot.replay.exports import MONDAY, discord, discord_csv, discord_file, save, slack

DAY = "general/2024-05-13.json"
SLACK = {
    "users.json": [
        {"id": "U1", "name": "one", "profile": {"display_name": "", "real_name": "Member One"}},
        {"id": "U2", "name": "helper", "is_bot": True},
    ],
    "channels.json": [{"id": "C1", "name": "general"}, {"name": "partners", "is_ext_shared": True}],
    "mpims.json": [{"id": "G1", "name": "old-group"}],
    "integration_logs.json": [{"change_type": "added"}],
    DAY: [
        slack(0, "<@U1> a &lt; b", thread_ts=f"{MONDAY:.6f}"),
        slack(1, "has joined", subtype="channel_join"),
        slack(2, "by a bot's user", "U2"),
        slack(3, "", None, subtype="bot_message", attachments=[{"text": "by a webhook"}]),
        slack(4, "in a thread", thread_ts=f"{MONDAY:.6f}", attachments=None),
    ],
    "café/2024-05-13.json": [slack(5, None, files=[{}])],
    "general/attachments/F1-broken.json": "{",
    "__MACOSX/general/._2024-05-13.json": "\0",
    **{
        f"{name}/2024-05-13.json": [slack(6, "private")]
        for name in ("D0123ABCD", "mpdm-a--b-1", "old-group", "partners")
    },
}


def read(path, order=None):
    with open_export(path, order) as export:
        return [message for messages in export for message in messages], export.contents


@pytest.mark.parametrize(("name", "top"), [("a", ""), ("a.zip", ""), ("a.zip", "My export/")])
def test_a_slack_export_reads_alike_as_a_folder_and_as_an_archive(tmp_path, name, top):
    messages, contents = read(save(tmp_path / name, {top + at: it for at, it in SLACK.items()}))
    assert [(m.channel_name, m.text, m.is_member) for m in messages] == [
        ("café", "", True),
        ("general", "<@U1> a &lt; b", True),
        ("general", "by a bot's user", False),
        ("general", "by a webhook", False),
        ("general", "in a thread", True),
    ]
    opener, reply = messages[1], messages[-1]
    assert (opener.author_name, opener.display_text) == ("Member One", "@Member One a < b")
    assert (opener.place.thread, reply.place.thread) == (None, opener.id)
    assert (contents.private, contents.unknown) == (4, [])


def test_a_dump_gives_its_nested_replies_and_no_dm(tmp_path):
    reply = slack(9, "reply", thread_ts=f"{MONDAY:.6f}")
    opener = slack(0, "opener", slackdump_thread_replies=[reply])
    files = {
        "C1.json": {"channel_id": "C1", "name": "general", "messages": [opener]},
        "C1/F1-attached.json": "{",
        "C2.json": {"channel_id": "C2", "name": "empty", "messages": None},
        "D0123ABCD.json": {"channel_id": "D0123ABCD", "name": "", "messages": [slack(1, "dm")]},
    }
    messages, _ = read(save(tmp_path, files))
    assert [(m.channel_name, m.text) for m in messages] == [
        ("general", "opener"),
        ("general", "reply"),
    ]


def test_discord_json_marks_bots_threads_replies_and_dms(tmp_path):
    opener = discord(0, "opener")
    said = [
        opener,
        discord(1, "Pinned a message.", type="ChannelPinnedMessage"),
        discord(2, "", is_bot=True, embeds=[{"title": "News", "description": None}]),
        discord(3, "reply", type="Reply", reference={"messageId": opener["id"]}),
    ]
    thread = {"id": opener["id"], "type": "GuildPublicThread", "categoryId": "10"}
    files = {
        "a.json": dict(reversed(discord_file(said).items())),
        "a.csv": discord_csv([("1", "2024-05-13", "the same export again")]),
        "a.json_Files/attached.json": "{",
        "b.json": discord_file([discord(4, "threaded")], **thread, category="general", name="t"),
        "c.json": discord_file([discord(5, "private")], type="DirectGroupTextChat"),
        "notes.csv": "a,b\n1,2\n",
    }
    (opened, news, reply, threaded), contents = read(save(tmp_path, files))
    assert (opened.sent_at, opened.author_name) == (MONDAY, "name1")
    assert (news.text, news.is_member) == ("News", False)
    assert reply.reply_to == threaded.place.thread == opened.id
    assert (threaded.place.channel, threaded.channel_name) == ("10", "general")
    assert (contents.private, contents.unknown) == (1, [str(tmp_path / "notes.csv")])


@pytest.mark.parametrize(
    ("date", "separator"),
    [
        ("2024-05-13T14:00:00.0000000+02:00", ","),
        ("13-May-24 12:00 PM", ";"),
        ("5/13/2024 12:00\u202fPM", ","),
        ("13.05.2024 12:00", ";"),
    ],
)
def test_csv_reads_alike_from_every_version_and_locale(tmp_path, date, separator):
    rows = [("1", date, 'two\n"lines"; here'), ("2", date, "Joined the server.")]
    [message], _ = read(save(tmp_path, {"a.csv": discord_csv(rows, separator)}))
    assert (message.author, message.sent_at, message.text) == ("1", MONDAY, rows[0][2])


@pytest.mark.parametrize(
    ("name", "channels"),
    [
        ("Club - Chat - general [10] (after 2024-01-01) [part 2].csv", ["general"]),
        ("Club - general [10].csv", ["general"]),
        ("general [part 2].csv", ["general"]),
        ("general/2.csv", ["general"]),
        ("Direct Messages - someone [11].csv", []),
    ],
)
def test_a_csv_files_name_gives_its_channel(tmp_path, name, channels):
    messages, _ = read(save(tmp_path, {name: discord_csv([("1", "2024-05-13", "hi")])}) / name)
    assert [message.channel_name for message in messages] == channels


def test_a_date_that_reads_two_ways_is_never_guessed(tmp_path):
    rows = [("1", "06/05/2024 12:00", "a"), ("1", "13/05/2024 12:00", "b")]
    save(tmp_path, {"both.csv": discord_csv(rows), "one.csv": discord_csv(rows[:1])})
    week_before = MONDAY - 7 * 86_400
    assert read(tmp_path / "both.csv")[0][0].sent_at == week_before
    assert read(tmp_path / "one.csv", DateOrder.DAY_FIRST)[0][0].sent_at == week_before
    with pytest.raises(UserError, match=r"one\.csv, line 2: .*06/05/2024.*--dates"):
        read(tmp_path / "one.csv")


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        (DAY, '[{"ts": "1", "text": "cut', "cut short"),
        (DAY, "", "empty"),
        (DAY, {"error": "ratelimited"}, "not a list"),
        (DAY, [{"text": "a"}], "message 1, .* 'ts' is missing"),
        (DAY, [slack(0, "a"), slack(1, ["b"])], "message 2, .* wrong kind"),
        (DAY, [slack(0, "a", ts="1e99")], "wrong kind"),
        ("users.json", [1], "wrong kind"),
        ("a.json", discord_file([discord(0, "a", timestamp="soon")]), "wrong kind"),
        ("a.json", discord_file([discord(0, "a", author=None)]), "wrong kind"),
        ("a.csv", discord_csv([("1", "5", "a")]), "line 2: '5' is not a date"),
        ("a.csv", discord_csv([("1", "2024-05-13", "cut short")])[:-9], "quotation marks"),
    ],
)
def test_a_damaged_file_is_named(tmp_path, name, content, cause):
    with pytest.raises(UserError, match=f"{name}.*{cause}"):
        read(save(tmp_path / "export.zip", {name: content}))


def test_what_is_no_export_says_so(tmp_path):
    with pytest.raises(UserError, match="is not a Slack export"):
        read(save(tmp_path, {"package.json": {"name": "x"}}))
    with pytest.raises(UserError, match=r"gone\.zip cannot be read: No such file"):
        read(tmp_path / "gone.zip")


def test_any_damage_to_an_archive_gives_a_message_or_whole_texts(tmp_path):
    path = save(tmp_path / "a.zip", {name: SLACK[name] for name in ("users.json", DAY)})
    whole, texts, chance = path.read_bytes(), {m.text for m in read(path)[0]}, random.Random(0)
    for at in chance.sample(range(len(whole)), 200):
        path.write_bytes(whole[:at] + chance.randbytes(1) + whole[at + 1 :])
        with suppress(UserError):
            assert {message.text for message in read(path)[0]} <= texts


def test_an_archive_that_swells_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr("bot.replay.files.ALWAYS_UNPACKED", 1_000_000)
    with pytest.raises(UserError, match="would unpack to 2 MB, past the limit of 200 times"):
        read(save(tmp_path / "a.zip", {DAY: "[" + " " * 2_000_000 + "]"}))


def test_a_big_file_is_streamed(tmp_path):
    save(tmp_path, {"a.json": discord_file([discord(at, "word " * 4_000) for at in range(1_000)])})
    tracemalloc.start()
    try:
        with open_export(tmp_path, None) as export:
            assert sum(1 for messages in export for _ in messages) == 1_000
        assert tracemalloc.get_traced_memory()[1] < 5_000_000
    finally:
        tracemalloc.stop()
