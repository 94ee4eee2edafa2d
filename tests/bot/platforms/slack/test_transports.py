import asyncio
import io
import json
import socket

import pytest

from bot import events
from bot.platforms.slack import transports
from classifiers.errors import UserError
from tests.bot.platforms.rig import Recorder, adapter_for, eventually, wired
from tests.loopback.slack_delivery import signed


@pytest.mark.parametrize("kind", ["slack-socket"])
class TestSocketMode:
    async def test_a_bad_app_token_fails_at_once(self, chat):
        with pytest.raises(UserError, match=r"SLACK_APP_TOKEN was refused.*connections:write"):
            await adapter_for(chat, {"slack_app_token": "xapp-another"}).run(Recorder())

    async def test_a_start_asks_for_one_socket(self, wire, chat):
        assert chat.calls["connect"] == 1

    async def test_a_rate_limit_at_the_start_is_named_and_waited_out(self, chat):
        chat.fail("connect", 429, retry_after=1)
        platform = adapter_for(chat)
        task = asyncio.create_task(platform.run(Recorder()))

        (problem,) = await eventually(lambda: platform.problems)
        await eventually(lambda: platform.connected)

        assert "rate limit on apps.connections.open" in problem
        assert (chat.calls["connect"], platform.problems) == (2, [])
        task.cancel()
        await asyncio.gather(task, return_exceptions=True)

    def test_swapped_tokens_are_noticed(self, chat):
        swapped = {"slack_bot_token": chat.app_token, "slack_app_token": chat.token}

        with pytest.raises(UserError, match=r"SLACK_BOT_TOKEN is not the right kind.*xoxb-"):
            adapter_for(chat, swapped)

    async def test_it_reconnects_when_asked(self, wire, chat):
        await chat.delivery.ask_to_reconnect()

        await wire.hear("Anyone there?")

        assert len(await wire.received(events.Message)) == 1

    async def test_an_app_token_revoked_while_running_stops_the_platform(self, wire, chat):
        chat.app_token = None
        await chat.delivery.ask_to_reconnect()

        with pytest.raises(UserError, match="SLACK_APP_TOKEN"):
            await asyncio.wait_for(wire.task, 10)

    async def test_a_socket_that_stays_down_ends_the_run_for_a_fresh_try(self, chat, monkeypatch):
        monkeypatch.setattr(transports, "PING_SECONDS", 0.2)
        async with wired(chat) as wire:
            chat.fail("connect", 503, times=100)
            await chat.drop_connections()
            monkeypatch.setattr(transports, "OFFLINE_SECONDS", 0.3)

            with pytest.raises(events.PlatformError, match="stayed down"):
                await asyncio.wait_for(wire.task, 10)
            assert not wire.platform.connected


@pytest.mark.parametrize("kind", ["slack-http"])
class TestSignedHttp:
    @staticmethod
    def body(chat, text="Good morning"):
        event = chat.compose(text).payload
        return json.dumps({"type": "event_callback", "team_id": chat.server.id, "event": event})

    async def test_only_a_recent_and_correct_signature_is_accepted(self, wire, chat):
        body = self.body(chat)
        refused = [
            {},
            signed(body, "another secret"),
            signed(body + " ", chat.secret),
            signed(body, chat.secret, age=400),
            signed(body, chat.secret, age=-400),
            signed(body, chat.secret) | {"X-Slack-Request-Timestamp": "soon"},
        ]

        assert [(await chat.delivery.post(body, h))[0] for h in refused] == [401] * len(refused)
        assert not await wire.received(events.Message)
        assert (await chat.delivery.post(body, signed(body, chat.secret)))[0] == 200
        assert len(await wire.received(events.Message)) == 1

    async def test_rubbish_is_refused_and_not_logged(self, wire, chat, caplog):
        broken = '{"confidential'

        assert (await chat.delivery.post(b"\xff\xfe", signed("", chat.secret)))[0] == 401
        assert (await chat.delivery.post(broken, {}))[0] == 401
        assert (await chat.delivery.post(broken, signed(broken, chat.secret)))[0] == 400
        assert "confidential" not in caplog.text

    async def test_the_longest_message_fits_and_an_oversized_request_does_not(self, wire, chat):
        await wire.hear("🙃" * 40_000)
        body = self.body(chat, "a" * transports.MAX_REQUEST_BYTES)

        status, _ = await chat.delivery.post(io.BytesIO(body.encode()), signed(body, chat.secret))

        assert status == 413
        assert len(await wire.received(events.Message)) == 1

    async def test_it_binds_to_loopback_only(self, chat, monkeypatch):
        hosts, bind = [], socket.socket.bind
        monkeypatch.setattr(socket.socket, "bind", lambda s, to: (hosts.append(to[0]), bind(s, to)))

        async with wired(chat):
            assert hosts == ["127.0.0.1"]

    async def test_a_port_in_use_is_one_line_that_says_what_to_do(self, wire, chat):
        with pytest.raises(UserError, match=r"Change slack\.host or slack\.port"):
            await adapter_for(chat).run(Recorder())

    def test_it_never_listens_without_a_secret(self, chat):
        with pytest.raises(UserError, match="SLACK_SIGNING_SECRET is not set"):
            adapter_for(chat, {"slack_signing_secret": None})
