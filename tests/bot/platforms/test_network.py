"""Proxies, certificates and clocks. These also pin our use of aiohttp's `update_proxy`."""

import base64
import shutil
import ssl
import subprocess

import pytest
from aiohttp import web

from bot.events import PlatformError
from classifiers.errors import UserError
from tests.bot.platforms.rig import JOKE, Bot, Recorder, adapter_for, wired
from tests.loopback import NOWHERE
from tests.loopback.proxy import FakeProxy

on_sockets = pytest.mark.parametrize("kind", ["discord", "slack-socket"])


@pytest.fixture
async def proxy(chat):
    async with FakeProxy(chat) as running:
        yield running


async def converse(chat):
    async with wired(chat) as wire:
        _, heard = await wire.hear("Good morning")
        await wire.platform.reply(heard, "Hello")
        await chat.command("/twss why")


async def failure_to_start(chat, **settings):
    platform = adapter_for(chat, **settings)
    with pytest.raises(PlatformError) as failure:
        await platform.run(Recorder())
    assert platform.problems == [str(failure.value)]
    return str(failure.value)


@on_sockets
@pytest.mark.parametrize("name", ["HTTPS_PROXY", "http_proxy"])
async def test_every_request_goes_through_the_proxy(chat, proxy, monkeypatch, name):
    monkeypatch.setenv(name, f"http://bot:p%40ss@{proxy.address}")
    monkeypatch.setenv("NO_PROXY", "elsewhere.invalid")

    await converse(chat)

    sockets = [line for line in proxy.requests if line.startswith(("GET /gateway", "GET /socket"))]
    assert (len(sockets), len(proxy.requests)) == (1, chat.calls.total() + 1)
    assert proxy.credentials == {base64.b64encode(b"bot:p@ss")}


@on_sockets
@pytest.mark.parametrize("exempt", ["127.0.0.1", "localhost, 127.0.0.1", "*"])
async def test_no_proxy_is_honoured(chat, proxy, monkeypatch, exempt):
    monkeypatch.setenv("HTTPS_PROXY", proxy.address)
    monkeypatch.setenv("no_proxy", exempt)

    await converse(chat)

    assert chat.posts and not proxy.requests


@pytest.mark.parametrize("kind", ["discord"])
async def test_no_proxy_is_decided_host_by_host(chat, proxy, monkeypatch):
    monkeypatch.setenv("HTTPS_PROXY", proxy.address)
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    api_url = chat.settings["api_url"].replace("127.0.0.1", "localhost")

    async with wired(chat, discord={"api_url": api_url}):
        assert len(proxy.requests) == chat.calls.total() > 0


@on_sockets
async def test_a_dead_proxy_is_named_and_its_password_is_not(chat, monkeypatch):
    monkeypatch.setenv("HTTPS_PROXY", "http://bot:hunter2@127.0.0.1:1")

    cause = await failure_to_start(chat)

    assert "HTTPS_PROXY" in cause and "hunter2" not in cause


@on_sockets
async def test_a_proxy_of_another_kind_is_one_line(chat, monkeypatch):
    monkeypatch.setenv("HTTPS_PROXY", "socks5://127.0.0.1:1")

    with pytest.raises(UserError, match="HTTPS_PROXY must be an address like"):
        await adapter_for(chat).run(Recorder())


@on_sockets
async def test_a_closed_port_is_blamed_on_the_network(chat):
    assert "no connection" in await failure_to_start(chat, **NOWHERE)


@on_sockets
@pytest.mark.skipif(not shutil.which("openssl"), reason="openssl is not installed")
async def test_an_unknown_certificate_is_not_blamed_on_the_network(chat):
    command = "openssl req -x509 -newkey ed25519 -nodes -subj /CN=x -keyout key -out certificate"
    subprocess.run(command.split(), check=True, capture_output=True)  # noqa: ASYNC221
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain("certificate", "key")
    runner = web.AppRunner(web.Application())
    await runner.setup()
    await web.TCPSite(runner, "127.0.0.1", 0, ssl_context=context).start()
    address = {"api_url": f"https://127.0.0.1:{runner.addresses[0][1]}/api/"}

    cause = await failure_to_start(chat, **{chat.name: address})
    await runner.cleanup()

    assert "root certificates" in cause


@pytest.mark.parametrize("seconds", [-400, 400])
async def test_a_wrong_clock_here_stops_nothing(chat, classifier, tmp_path, seconds):
    chat.clock_ahead = seconds

    async with Bot(chat, classifier, tmp_path, defaults={"enabled": "jokes"}) as bot:
        assert not await bot.replies(JOKE, age=90)
        assert await bot.replies(JOKE)
