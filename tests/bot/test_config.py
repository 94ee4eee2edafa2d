import re
import tomllib
from pathlib import Path

import pytest

from bot.config import Config, load_config, load_secrets, saved_secrets_path
from classifiers.errors import UserError

EXAMPLE = Path(__file__).parents[2] / "config.example.toml"


def load(text):
    Path("config.toml").write_text(text, encoding="utf-8")
    return load_config()


def test_the_example_shows_every_key_and_the_true_defaults():
    example = EXAMPLE.read_text(encoding="utf-8")
    everything = re.sub(r"(?m)^# (?=\w+ = )", "", example)
    assert load(re.sub(r"(?m)^.*# e\.g\.$", "", everything)) == Config()
    assert load(everything).discord.shard_ids == [0, 1]
    shown = tomllib.loads(everything)
    for key, value in Config().model_dump().items():
        assert key in shown and (not isinstance(value, dict) or value.keys() == shown[key].keys())


def test_the_file_takes_what_commands_take_and_the_environment_wins(monkeypatch):
    monkeypatch.setenv("TWSS_BOT_SLACK__PORT", "81")
    config = load(
        '\ufefftwss.threshold = "99%"\r\nslack = {mode = "http", port = 80}\r\n'
        '[defaults]\r\ncooldown = "2m"\r\ncap = "off"\r\n'
    )
    assert (config.twss.threshold, config.defaults.cooldown, config.defaults.cap) == (
        0.99,
        120,
        None,
    )
    assert (config.slack.mode, config.slack.port) == ("http", 81)


def test_paths_are_relative_to_the_file(tmp_path):
    (file := tmp_path / "etc" / "bot.toml").parent.mkdir()
    file.write_text('data_dir = "data"')
    assert load_config(file).database_location == str(tmp_path / "etc/data/twss-bot.db")


@pytest.mark.parametrize(
    ("text", "advice"),
    [
        ('devise = "cpu"', "unknown key devise. Did you mean device?"),
        ("[slack]\nprot = 1", "Did you mean slack.port?"),
        ('[slack]\ndevice = "cpu"', "Did you mean device?"),
        ("cooldown = 5", "Did you mean defaults.cooldown?"),
        ('discord.token = "hunter2"', "twss-bot setup"),
        ('_env_file = "hunter2"', "unknown key _env_file"),
        ('slack.mode = "web"', "'socket' or 'http'"),
        ('device = "gpu"', "auto, cpu, cuda"),
        ("twss.threshold = 99", "twss.threshold: a threshold lies between"),
        ("discord.shards = [0, 1]", "shard_count"),
        ("device = cpu", "line 1"),
        ('data_dir = "~nobody-at-all/data"', "a path that cannot be used"),
        pytest.param("#" * 100_001, "over 100,000 characters", id="too long"),
        ("device =\xa0'cpu'", "non-breaking spaces"),
        ("defaults.reply = []", "1 to 10 strings"),
        pytest.param("a = " + "[" * 5000 + "]" * 5000, "nested too deeply", id="nested arrays"),
        pytest.param("device" + ".a" * 40_000 + " = 1", "nested too deeply", id="nested keys"),
        pytest.param("retention_days = " + "9" * 5000, "config.toml", id="endless number"),
    ],
)
def test_a_mistake_is_one_line_that_says_what_to_do(text, advice):
    with pytest.raises(UserError) as raised:
        load(text)
    message = str(raised.value)
    assert advice in message and "\n" not in message and "hunter2" not in message


def test_a_missing_file_is_an_error():
    with pytest.raises(UserError, match="No such file"):
        load_config(Path("absent.toml"))


def test_secrets_come_from_the_environment_then_here_then_the_saved_file(monkeypatch):
    saved_secrets_path().parent.mkdir(parents=True)
    saved_secrets_path().write_text("DISCORD_TOKEN=a\nSLACK_BOT_TOKEN=a\nSLACK_APP_TOKEN=a\n")
    Path(".env").write_text(
        '\ufeffSLACK_BOT_TOKEN="b"\r\nSLACK_APP_TOKEN=b\r\nDISCORD_TOKEN=\r\nOTHER=1', "utf-8"
    )
    monkeypatch.setenv("SLACK_APP_TOKEN", "c\n")
    found = [value and value.get_secret_value() for _, value in load_secrets()]
    assert found == ["a", "b", "c", None]


@pytest.mark.parametrize("value", ['"abc"', "'abc'", ' "abc" \r', "“abc”"])
def test_a_token_in_quotes_works(monkeypatch, value):
    monkeypatch.setenv("DISCORD_TOKEN", value)
    monkeypatch.setenv("SLACK_BOT_TOKEN", '""')
    secrets = load_secrets()
    assert (secrets.discord_token.get_secret_value(), secrets.slack_bot_token) == ("abc", None)


def test_the_reply_is_one_wording_or_a_list():
    assert load('defaults.reply = "Heh"').default_settings().wordings == ("Heh",)
    assert load('defaults.reply = ["Heh", "Oh"]').default_settings().wordings == ("Heh", "Oh")
