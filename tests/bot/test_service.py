import asyncio
import os
import signal
import time

import aiohttp
import pytest

from bot import service
from bot.config import Config, Secrets
from bot.events import Message
from bot.platforms.registry import connectors
from classifiers.errors import UserError
from tests.bot.community import MAIN
from tests.bot.stand_ins import JOKE, SAD, NotingPlatform, ScriptedClassifier


class Running(NotingPlatform):
    """Raises the given errors, one per run, and then stays up."""

    def __init__(self, name, *errors):
        super().__init__(name)
        self.errors = list(errors)
        self.connected = False
        self.inbox = asyncio.get_running_loop().create_future()

    async def run(self, inbox):
        if self.errors:
            raise self.errors.pop(0)
        self.connected = True
        self.inbox.set_result(inbox)
        try:
            await super().run(inbox)
        finally:
            self.connected = False

    async def say(self, text, id="1"):
        await (await self.inbox).handle(Message(MAIN, id, "ann", text, time.time()))


def serve(sqlite, *platforms, **config):
    config = Config(database=sqlite, defaults={"enabled": "both", "cooldown": 0}, **config)
    connect = [lambda each=each: each for each in platforms]
    return asyncio.create_task(service.serve(config, ScriptedClassifier(), connect))


async def terminate(serving):
    os.kill(os.getpid(), signal.SIGTERM)
    await serving


async def test_one_platform_giving_up_leaves_the_other_and_a_crash_is_retried(sqlite, monkeypatch):
    monkeypatch.setattr(service, "FIRST_RETRY", 0.01)
    slack = Running("slack", OSError(), RuntimeError())
    serving = serve(sqlite, Running("discord", UserError("Bad token.")), slack)
    await slack.say(JOKE)
    await terminate(serving)
    assert list(slack.replies) == ["1"] and not slack.connected


async def test_with_no_platform_left_the_bot_exits_saying_why(sqlite):
    with pytest.raises(UserError, match=r"^Bad token\.$"):
        await serve(sqlite, Running("discord", UserError("Bad token.")))


@pytest.mark.parametrize("stuck", [False, True])
async def test_sigterm_finishes_what_is_under_way_unless_it_is_stuck(sqlite, monkeypatch, stuck):
    monkeypatch.setattr(service, "DRAIN_SECONDS", 0.1 if stuck else 30)
    serving = serve(sqlite, slack := Running("slack"))
    slack.gate.clear()
    saying = asyncio.create_task(slack.say(JOKE))
    await slack.replying.wait()
    if not stuck:
        asyncio.get_running_loop().call_later(0.05, slack.gate.set)
    await terminate(serving)
    assert saying.done() and bool(slack.replies) is not stuck


async def test_health_and_metrics(sqlite, unused_tcp_port):
    slack, discord = Running("slack"), Running("discord", UserError("Bad token."))
    serving = serve(sqlite, slack, discord, metrics={"enabled": True, "port": unused_tcp_port})
    await slack.say(JOKE)
    await slack.say(SAD, "2")
    async with aiohttp.ClientSession(f"http://127.0.0.1:{unused_tcp_port}") as web:
        health = await web.get("/health")
        assert health.status == 200
        parts = {"slack": True, "discord": False, "database": True}
        assert await health.json() == {
            "status": "degraded",
            **parts,
            "problems": ["discord: Bad token."],
        }
        figures = await (await web.get("/metrics")).text()
        slack.connected = False
        assert (await web.get("/health")).status == 503
    await terminate(serving)
    for line in (
        'twss_actions_total{detector="twss",kind="reply",platform="slack"} 1.0',
        'twss_messages_total{outcome="passed",platform="slack"} 1.0',
        'twss_vetoes_total{reason="distress"} 1.0',
        'twss_latency_seconds_count{event="message"} 2.0',
        "twss_queue_depth 0.0",
        'twss_connected{platform="slack"} 1.0',
    ):
        assert line in figures


def test_no_token_points_to_setup():
    with pytest.raises(UserError, match="twss-bot setup"):
        connectors(Config(), Secrets())


async def test_ctrl_c_drains_where_the_loop_has_no_signal_handlers(sqlite, monkeypatch):
    def as_on_windows(*_):
        raise NotImplementedError

    monkeypatch.setattr(asyncio.get_running_loop(), "add_signal_handler", as_on_windows)
    before = signal.getsignal(signal.SIGINT)
    serving = serve(sqlite, slack := Running("slack"))
    slack.gate.clear()
    saying = asyncio.create_task(slack.say(JOKE))
    await slack.replying.wait()
    signal.raise_signal(signal.SIGINT)
    asyncio.get_running_loop().call_later(0.05, slack.gate.set)
    await asyncio.gather(serving, saying)
    assert list(slack.replies) == ["1"] and signal.getsignal(signal.SIGINT) is before
