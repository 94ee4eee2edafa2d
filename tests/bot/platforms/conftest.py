import pytest

from tests.bot.platforms.rig import Bot, wired
from tests.loopback import KINDS, fake


@pytest.fixture(autouse=True)
def short_waits(monkeypatch):
    monkeypatch.setattr("bot.platforms.catch_up.PAUSE_SECONDS", 0)
    monkeypatch.setattr("bot.platforms.slack.platform.UNINSTALL_NOTICE_SECONDS", 0.05)


@pytest.fixture(params=KINDS)
def kind(request):
    return request.param


@pytest.fixture
async def chat(kind):
    async with fake(kind) as server:
        yield server


@pytest.fixture
async def wire(chat):
    async with wired(chat) as connected:
        yield connected


@pytest.fixture
async def bot(chat, classifier, tmp_path):
    """The bundled models, with jokes enabled in the first channel and no cooldown."""
    async with Bot(chat, classifier, tmp_path, defaults={"cooldown": 0}) as started:
        await started.admin("enable")
        yield started
