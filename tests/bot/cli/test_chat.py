import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from typer.testing import CliRunner

from bot.cli import app
from tests.bot.platforms.rig import JOKE as REAL_JOKE
from tests.bot.stand_ins import JOKE, PLAIN, SARCASM, ScriptedClassifier

ROOT = Path(__file__).parents[3]
WITH_STAND_IN = (
    "import bot.cli, bot.engine.queue, tests.bot.stand_ins as stand_ins;"
    "bot.config.load_classifier = lambda config: stand_ins.ScriptedClassifier();"
    "bot.cli.main()"
)


@pytest.fixture
def talk(monkeypatch):
    monkeypatch.setattr("bot.config.load_classifier", lambda config: ScriptedClassifier())
    monkeypatch.setattr("bot.monitoring.logs.configure_logging", lambda config: None)

    def talk(*lines):
        result = CliRunner().invoke(app, ["chat"], "\n".join(lines), catch_exceptions=False)
        assert result.exit_code == 0
        return result.stdout

    return talk


def test_piped_lines_are_answered_in_order_without_a_cooldown(talk):
    said = talk(f"\ufeff{JOKE}\r", PLAIN, "", SARCASM, JOKE)
    assert said.splitlines() == ["That's what she said", "🙃", "That's what she said"]


def test_votes_and_settings_outlast_the_run(talk):
    assert "nothing to vote on" in talk("+1", "/twss-admin reply [bold]Heh", JOKE)
    said = talk("-1", "+1", SARCASM, "-1", "/twss stats", JOKE)
    assert "1 joke, 100% approval (1 for, 0 against)" in said
    assert "1 sarcasm mark, 0% approval" in said and said.endswith("[bold]Heh\n")


def test_earlier_lines_are_the_conversation(classifier, talk, monkeypatch):
    monkeypatch.setattr("bot.config.load_classifier", lambda config: classifier)

    said = talk(REAL_JOKE, "My dad died this morning", "I'm so sorry for your loss", REAL_JOKE)

    assert said.splitlines() == ["That's what she said"]


def test_ctrl_c_leaves_quietly_while_a_line_is_awaited():
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    command = [
        sys.executable,
        "-c",
        WITH_STAND_IN,
        "chat",
        "--config",
        ROOT / "config.example.toml",
    ]
    # Windows gives redirected output this encoding, which cannot hold the 🙃.
    env = os.environ | {"PYTHONIOENCODING": "cp1252"}
    with subprocess.Popen(command, cwd=ROOT, text=True, env=env, **pipes) as process:
        print(SARCASM, JOKE, sep="\n", file=process.stdin, flush=True)
        assert process.stdout.readline().strip()
        assert process.stdout.readline() == "That's what she said\n"
        process.send_signal(signal.SIGINT)
        assert (process.wait(10), process.stderr.read()) == (130, "")


def test_help_imports_nothing_heavy():
    code = "import sys, bot.cli; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"numpy", "pydantic", "sqlalchemy", "aiohttp", "torch"} & set(loaded)


def test_a_user_s_error_is_one_line():
    command = [sys.executable, "-m", "bot", "chat", "--config", "absent.toml"]
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.returncode == 1
    assert result.stderr.splitlines() == [
        "twss-bot: Cannot read absent.toml: No such file or directory. Check --config."
    ]
