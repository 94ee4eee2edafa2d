import asyncio
import json
import stat

import pytest
from typer.testing import CliRunner

from bot.cli import app
from bot.config import load_secrets, saved_secrets_path
from classifiers.errors import UserError
from tests.loopback import KINDS, config_text, fake


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME"):
        monkeypatch.setenv(name, str(tmp_path / "home"))
    (tmp_path / "config.toml").write_text(config_text())


@pytest.fixture(params=KINDS)
async def chat(request, home, tmp_path):
    async with fake(request.param) as server:
        (tmp_path / "config.toml").write_text(config_text(server))
        yield server


def on(*kinds):
    return pytest.mark.parametrize("chat", kinds, indirect=True)


async def cli(*arguments, typing=()):
    """Run a command on a thread, so that the fake platform can answer it."""
    typed = "".join(f"{line}\n" for line in typing)
    return await asyncio.to_thread(CliRunner().invoke, app, arguments, input=typed)


def answers(chat):
    address = ["https://bot.invalid"] if chat.settings.get("mode") == "http" else []
    return [chat.name.title(), *address, *chat.environment.values()]


def saved():
    secrets = load_secrets().model_dump()
    return {name.upper(): value.get_secret_value() for name, value in secrets.items() if value}


class TestSetup:
    async def test_it_gives_the_link_and_saves_unechoed_tokens_for_the_owner_alone(self, chat):
        result = await cli("setup", typing=answers(chat))

        assert result.exit_code == 0, result.output
        link = {"discord": f"client_id={chat.bot.id}", "slack": "manifest_json="}[chat.name]
        assert link in result.output and "twss-bot run" in result.output
        assert not [token for token in chat.environment.values() if token in result.output]
        assert saved() == chat.environment
        assert stat.S_IMODE(saved_secrets_path().stat().st_mode) == 0o600

    @on("discord")
    async def test_a_refused_token_is_asked_for_again_and_other_tokens_are_kept(self, chat):
        saved_secrets_path().parent.mkdir(parents=True)
        saved_secrets_path().write_text("DISCORD_TOKEN=old\nSLACK_BOT_TOKEN=xoxb-kept")
        saved_secrets_path().chmod(0o644)

        result = await cli("setup", "discord", typing=["wrong", f' "{chat.token}" '])

        assert "Discord refused" in result.output
        assert saved() == {"DISCORD_TOKEN": chat.token, "SLACK_BOT_TOKEN": "xoxb-kept"}
        assert stat.S_IMODE(saved_secrets_path().stat().st_mode) == 0o600

    @on("slack-socket")
    async def test_refused_tokens_are_never_saved(self, chat):
        result = await cli("setup", "slack", typing=[chat.token, "xapp-wrong"] * 3)

        assert isinstance(result.exception, UserError)
        assert "SLACK_APP_TOKEN was refused" in result.output
        assert not saved_secrets_path().exists()

    @on("discord")
    async def test_a_missing_intent_is_reported_and_the_token_kept(self, chat):
        chat.message_content_enabled = False

        result = await cli("setup", typing=answers(chat))

        assert result.exit_code == 1 and "Turn on Message Content Intent" in result.output
        assert saved() == chat.environment

    @on("discord")
    async def test_it_notices_a_token_that_would_win_over_the_saved_one(self, chat, monkeypatch):
        monkeypatch.setenv("DISCORD_TOKEN", "older")

        result = await cli("setup", typing=answers(chat))

        assert result.exit_code == 1 and "Another DISCORD_TOKEN" in result.output

    async def test_the_manifest_can_be_printed_alone(self):
        result = await cli("setup", "--manifest", "--private-channels")

        assert "groups:history" in json.loads(result.stdout)["oauth_config"]["scopes"]["bot"]

    @on("slack-http")
    async def test_an_address_must_be_https(self, chat):
        result = await cli("setup", "--url", "http://bot.invalid")

        assert "HTTPS" in str(result.exception)


class TestDoctor:
    @pytest.fixture(autouse=True)
    def models_loaded_once(self, classifier, monkeypatch):
        monkeypatch.setattr("bot.config.load_classifier", lambda config: classifier)

    @pytest.fixture
    def tokens(self, chat, monkeypatch):
        for name, value in chat.environment.items():
            monkeypatch.setenv(name, value)

    async def test_a_sound_install_passes_without_touching_the_chat(self, chat, tokens, classifier):
        result = await cli("doctor")

        assert result.exit_code == 0, result.output
        assert classifier.version in result.output and "All is well" in result.output
        assert not chat.calls["post"] and not chat.calls["sync"]

    async def test_a_bad_token_is_one_problem_and_the_rest_is_still_checked(self, chat, tokens):
        chat.valid_token = "another"

        result = await cli("doctor")

        assert result.exit_code == 1
        assert result.output.count("FIX ") == 2  # the problem, and the closing advice
        assert "twss-bot setup" in result.output and "loads and runs" in result.output
        assert chat.token not in result.output

    async def test_an_outage_is_not_blamed_on_the_token(self, chat, tokens):
        chat.fail("login", 503)

        assert "Cannot reach" in (await cli("doctor")).output

    @on("slack-socket")
    async def test_it_names_a_missing_scope(self, chat, tokens):
        chat.scopes.remove("users:read")

        result = await cli("doctor")

        assert result.exit_code == 1 and "lacks the scopes users:read" in result.output

    @on("discord")
    async def test_it_names_a_missing_permission_or_invitation(self, chat, tokens):
        chat.permissions &= ~(1 << 38)
        assert "does not grant Send Messages in Threads" in (await cli("doctor")).output

        chat.server.installed = False
        assert "in no server yet" in (await cli("doctor")).output

    async def test_it_finds_no_tokens_an_open_env_file_and_a_broken_database(self, tmp_path):
        (tmp_path / "broken.db").write_text("This is not a database. " * 50)
        (tmp_path / "config.toml").write_text(config_text(database="broken.db"))
        (tmp_path / ".env").touch()
        (tmp_path / ".env").chmod(0o644)

        result = await cli("doctor")

        assert "No token is set" in result.output and "chmod 600" in result.output
        assert "under Config, Database," in result.output
