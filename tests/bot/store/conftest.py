import pytest

from tests.bot.community import Community
from tests.bot.store.test_erasure import populate


@pytest.fixture
async def filled(sqlite):
    """A closed SQLite database that holds two servers' text, votes and models."""
    async with Community(sqlite) as chat:
        await populate(chat)
    return sqlite
