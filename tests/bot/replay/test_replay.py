import json
import re
import tempfile
from html.parser import HTMLParser
from pathlib import Path

import pytest
from typer.testing import CliRunner

from bot.cli import app
from tests.bot.replay.exports import MONDAY, discord, discord_csv, discord_file, save, slack
from tests.bot.stand_ins import JOKE, PLAIN, SAD, SARCASM, ScriptedClassifier

HOUR, DAY = 3600, 86_400


@pytest.fixture
def replay(tmp_path, monkeypatch):
    monkeypatch.setattr("bot.config.load_classifier", lambda config: ScriptedClassifier())
    monkeypatch.setattr("bot.monitoring.logs.configure_logging", lambda config: None)

    def run(files, *options, config=""):
        (tmp_path / "config.toml").write_text(config)
        export = str(save(tmp_path / "export", files))
        arguments = ["replay", export, "--config", str(tmp_path / "config.toml"), *options]
        return CliRunner().invoke(app, arguments, catch_exceptions=False).stdout

    return run


def actions(output):
    return [json.loads(line)["action"] for line in output.splitlines()]


def test_the_bundled_models_replay_an_export_and_store_nothing(
    replay, classifier, tmp_path, monkeypatch
):
    monkeypatch.setattr("bot.config.load_classifier", lambda config: classifier)
    (scratch := tmp_path / "scratch").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(scratch))
    news = "My dad died this morning and the funeral is on Friday"
    said = [discord(0, JOKE), discord(HOUR, news), discord(HOUR + 60, JOKE, "2")]
    output = replay({"a.json": discord_file(said)}, "--json")
    assert [*map(json.loads, output.splitlines())] == [
        {"channel": "general", "time": MONDAY, "text": JOKE, "action": "reply"},
        {"channel": "general", "time": MONDAY + HOUR, "text": news, "action": "none"},
        {"channel": "general", "time": MONDAY + HOUR + 60, "text": JOKE, "action": "none"},
    ]
    assert [*scratch.iterdir(), *Path.home().iterdir()] == []


def test_the_cooldown_and_the_cap_follow_the_messages_clock_across_channels(replay):
    files = {
        "a/2024-05-13.json": [
            slack(DAY + 1, JOKE),
            slack(2 * HOUR, JOKE),  # The cap is used up.
            slack(60, JOKE, "U2"),  # The channel is cooling down.
            slack(0, JOKE),
        ],
        "b/2024-05-13.json": [
            slack(120, JOKE),  # The member is cooling down.
            slack(180, SARCASM),
            slack(HOUR, JOKE),
        ],
    }
    config = "[defaults]\ncap = 2"
    assert actions(replay(files, "--json", config=config)) == [
        *["reply", "none", "none", "react"],
        *["reply", "none", "reply"],
    ]
    assert "2 for the cooldown (5 minutes), and 1 for the daily cap (2)" in replay(
        files, config=config
    )


def test_bots_and_thread_openers_are_context_and_minors_are_left_alone(replay):
    files = {
        "a/2024-05-13.json": [slack(0, SAD, bot_id="B1"), slack(1, JOKE)],
        "b/2024-05-13.json": [slack(2, JOKE, bot_id="B1"), slack(3, "I'm 14 btw", "U2")],
        "c/2024-05-13.json": [slack(HOUR, JOKE, "U2"), slack(HOUR + 1, JOKE, "U3")],
        "d/2024-05-13.json": [
            slack(DAY, SAD),
            slack(DAY + 1, JOKE, thread_ts=slack(DAY, "")["ts"]),
        ],
    }
    assert actions(replay(files, "--json")) == ["none", "none", "none", "reply", "none", "none"]


def test_overlapping_exports_count_each_message_once(replay):
    rows = [("1", "13-May-24 12:00 PM", "lol")] * 2 + [("1", "13-May-24 12:01 PM", JOKE)]
    files = {"general/1.csv": discord_csv(rows[:2]), "general/2.csv": discord_csv(rows, ";")}
    assert actions(replay(files, "--json")) == ["none", "none", "reply"]


@pytest.mark.parametrize(
    ("setting", "action"),
    [
        ('mode = "react"', "react"),
        ('mode = "preview"', "reply"),
        ('audience = "opted-in"', "reply"),
    ],
)
def test_the_mode_decides_the_action_and_everyone_takes_part(replay, setting, action):
    files = {"a.json": discord_file([discord(0, JOKE)])}
    assert actions(replay(files, "--json", config=f"[defaults]\n{setting}")) == [action]


def test_the_summary_counts_and_quotes(replay):
    said = [discord(0, "one\x1b[2J [bold]two"), discord(1, JOKE), discord(7 * DAY, SARCASM)]
    output = replay({"a.json": discord_file(said)}, config="[twss]\nthreshold = 0.9999")
    rows = [line.split() for line in output.splitlines()]
    assert "In 3 messages, the bot would have made 0 jokes and 1 sarcasm mark." in output
    for row in ("#general 3 0 1", "2024-05-13 2 0 0", "2024-05-20 1 0 1"):
        assert row.split() in rows
    for row in ("rare 1 0 1 1", "configured 0 1 0 0", "eager 1 1 1 0"):
        assert row.split() in rows
    assert output.endswith(
        "#general, 2024-05-20 12:00 UTC, not with rare\n"
        f"  name1: one [2J [bold]two\n  name1: {JOKE}\n> name1: {SARCASM}\n"
        "  twss-bot: reacts with 🙃\n"
    )


def test_members_text_stays_text_in_the_report(replay, tmp_path):
    markup = '</p><script>alert(1)</script><img src="x">&amp;'
    author = {"id": "1", "name": markup}
    said = [discord(0, markup, author=author), discord(1, PLAIN), discord(2, JOKE)]
    replay({"a.json": discord_file(said, name=markup)}, "--report", str(tmp_path / "a.html"))
    tags, texts = set(), []
    parser = HTMLParser()
    parser.handle_starttag = lambda tag, attributes: tags.add(tag)
    parser.handle_data = texts.append
    parser.feed((tmp_path / "a.html").read_text("utf-8"))
    assert not tags & {"script", "img"}
    assert len(re.findall(re.escape(markup), "".join(texts))) == 4
    assert texts.index(PLAIN) < texts.index(JOKE) < texts.index("That's what she said")
