import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest

from bot.store import open_store
from tests.bot.community import Community

_EMPTY_IT = """
    SELECT pg_terminate_backend(pid) FROM pg_stat_activity
    WHERE datname = current_database() AND pid <> pg_backend_pid();
    DROP SCHEMA public CASCADE;
    CREATE SCHEMA public
"""


@pytest.fixture(scope="session")
def postgres_server():
    """A real PostgreSQL on a private socket; yields a function that makes an empty database."""
    pytest.importorskip("asyncpg")
    found = shutil.which("initdb") or max(
        Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=""
    )
    if not found:
        pytest.skip("PostgreSQL is not installed")
    # PostgreSQL refuses to run as root.
    user = "nobody" if os.geteuid() == 0 else None
    with tempfile.TemporaryDirectory(prefix="twss-pg-", dir="/tmp") as folder:
        if user:
            shutil.chown(folder, user)

        def run(program, *arguments):
            command = [Path(found).resolve().with_name(program), *arguments]
            subprocess.run(command, user=user, cwd=folder, check=True, capture_output=True)

        def create(name=None):
            """Make a new database, or empty the named one: each is 300 files to delete."""
            login = ("-h", folder, "-p", "5432", "-U", "twss")
            if name in made:
                run("psql", *login, "-c", _EMPTY_IT, name)
            else:
                made.add(name := name or f"test{len(made)}")
                run("createdb", *login, name)
            return f"postgresql://twss@/{name}?host={folder}&port=5432"

        made = set()
        run("initdb", "-D", "data", "-U", "twss", "-A", "trust", "-E", "UTF8", "--no-sync")
        options = f"-k {folder} -p 5432 -c listen_addresses= -c fsync=off"
        run("pg_ctl", "-D", "data", "-l", "log", "-o", options, "-w", "start")
        yield create
        run("pg_ctl", "-D", "data", "-m", "immediate", "stop")


@pytest.fixture
def postgres(postgres_server):
    return postgres_server("reused")


@pytest.fixture
def sqlite(tmp_path):
    return str(tmp_path / "twss-bot.db")


@pytest.fixture(params=["sqlite", "postgres"])
def database(request):
    """The location of an empty database, of each kind."""
    return request.getfixturevalue(request.param)


@pytest.fixture
async def store(database):
    async with open_store(database) as store:
        yield store


@pytest.fixture
async def chat(sqlite):
    """A server on SQLite, with jokes enabled in its main channel."""
    async with Community(sqlite).enabled() as community:
        yield community


@pytest.fixture
async def any_chat(database):
    """The same, on each kind of database."""
    async with Community(database).enabled() as community:
        yield community
