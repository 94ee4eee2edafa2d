import asyncio
import json
import re
import stat
import time

import pytest
from typer.testing import CliRunner

from bot.cli import app
from bot.config import load_config, load_secrets, saved_secrets_path
from bot.store import open_store
from bot.store.records import Change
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
        assert "twss-bot replay" in result.output and "mode preview" in result.output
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

        output = (await cli("doctor")).output

        assert "refused the request" in output and "twss-bot setup" not in output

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

    async def test_a_token_in_quotes_works(self, chat, monkeypatch):
        for name, value in chat.environment.items():
            monkeypatch.setenv(name, f'"{value}"')

        assert "All is well" in (await cli("doctor")).output

    @on("slack-socket")
    @pytest.mark.parametrize("private", [False, True])
    async def test_an_older_app_is_told_what_it_lacks(self, chat, tokens, private):
        assert "channel_deleted" not in (await cli("doctor")).output
        chat.scopes += ["groups:history"] * private
        chat.use_released_manifest()

        result = await cli("doctor")

        assert result.exit_code == 0
        assert "channel_deleted" in result.output and "setup --manifest" in result.output
        assert ("--private-channels" in result.output) == private

    @on("slack-socket")
    async def test_a_rate_limit_on_the_app_token_is_named(self, chat, tokens):
        chat.fail("connect", 429, retry_after=60)

        result = await cli("doctor")

        assert result.exit_code == 0 and "rate limit on apps.connections.open" in result.output
        assert chat.calls["connect"] == 1

    @on("discord", "slack-socket")
    async def test_a_wrong_clock_is_named(self, chat, tokens):
        chat.clock_ahead = -120

        output = (await cli("doctor")).output

        assert re.search(r"clock is 1\d\d seconds ahead", output) and "All is well" not in output

    @on("discord", "slack-socket")
    async def test_an_enabled_channel_that_it_cannot_hear_is_named(self, chat, tokens):
        unused = chat.add_channel()
        async with open_store(load_config().database_location) as store:
            change = Change(chat.admin.id, chat.channel.id, "enabled", time.time())
            await store.servers.change(f"{chat.name}:{chat.server.id}", change, {"twss": True})
        unused.denied = {"view"}
        assert "All is well" in (await cli("doctor")).output

        if chat.name == "slack":
            chat.channel.kind = "private"
        else:
            chat.channel.denied = {"history"}
        result = await cli("doctor")

        cause = {"slack": "is private", "discord": "lack Read Message History"}[chat.name]
        assert result.exit_code == 1 and cause in result.output

    @on("discord")
    @pytest.mark.parametrize(("hours_ago", "exit_code"), [(1, 1), (48, 0)])
    async def test_it_shows_what_the_running_bot_met(self, chat, tokens, hours_ago, exit_code):
        async with open_store(load_config().database_location) as store:
            at = time.time() - hours_ago * 3600
            await store.problems.report("discord:1", "2", "history", "I cannot read here.", at)

        result = await cli("doctor")

        assert "discord:1, channel 2: I cannot read here." in result.output
        assert result.exit_code == exit_code and "All is well" not in result.output

    @on("discord")
    async def test_commands_sent_to_another_address_are_a_problem(self, chat, tokens):
        chat.endpoint_url = "https://bot.invalid"

        result = await cli("doctor")

        assert result.exit_code == 1 and "Interactions Endpoint URL" in result.output

    @on("discord")
    async def test_an_unused_gpu_is_mentioned_and_fails_nothing(self, chat, tokens, monkeypatch):
        monkeypatch.setenv("TWSS_BOT_DEVICE", "cpu")
        monkeypatch.setattr("classifiers.bert.device.gpu_present", lambda: True)

        result = await cli("doctor")

        assert result.exit_code == 0 and "has a GPU, unused" in result.output

    async def test_it_finds_no_tokens_an_open_env_file_and_a_broken_database(self, tmp_path):
        (tmp_path / "broken.db").write_text("This is not a database. " * 50)
        (tmp_path / "config.toml").write_text(config_text(database="broken.db"))
        (tmp_path / ".env").touch()
        (tmp_path / ".env").chmod(0o644)

        result = await cli("doctor")

        assert "No token is set" in result.output and "chmod 600" in result.output
        assert "under Config, Database," in result.output
