"""Hosted databases' URLs, PgBouncer, and a server that stops answering."""

import asyncio
import os
import shutil
import socket
import ssl
import subprocess
import tempfile
from contextlib import asynccontextmanager, suppress
from pathlib import Path

import pytest
from sqlalchemy import make_url

from bot.store import StoreError, open_store
from bot.store.postgres import connect_arguments
from classifiers.errors import UserError
from tests.bot.community import Community
from tests.bot.store.test_erasure import populate


async def setting(store, name):
    async with store.database.read() as connection:
        return (await connection.exec_driver_sql(f"SHOW {name}")).scalar()


@pytest.fixture
def pgbouncer(postgres):
    """The URL of a real PgBouncer that hands each transaction to another connection."""
    program = shutil.which("pgbouncer") or shutil.which("/usr/sbin/pgbouncer")
    if not program:
        pytest.skip("PgBouncer is not installed")
    url = make_url(postgres)
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    with tempfile.TemporaryDirectory(prefix="twss-pgbouncer-") as folder:
        Path(folder).chmod(0o755)
        Path(folder, "users").write_text('"twss" "p@ss/word"\n')
        Path(folder, "pgbouncer.ini").write_text(
            f"[databases]\nbot = host={url.query['host']} dbname={url.database}\n"
            f"[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = {port}\nunix_socket_dir =\n"
            "auth_type = scram-sha-256\nauth_file = users\npool_mode = transaction\n"
            "default_pool_size = 3\nserver_round_robin = 1\n"
            "log_connections = 0\nlog_disconnections = 0\n"
        )
        user = "nobody" if os.geteuid() == 0 else None
        command = [program, "pgbouncer.ini"]
        with subprocess.Popen(command, cwd=folder, user=user, stderr=subprocess.PIPE) as process:
            try:
                assert any(b"process up" in line for line in process.stderr)
                yield f"postgres://twss:p%40ss%2Fword@127.0.0.1:{port}/bot?pgbouncer=true"
            finally:
                process.terminate()


@asynccontextmanager
async def freezable(postgres):
    """Yield the URL of a relay to the server, and an event that it passes data only while set."""
    url, thawed, relays = make_url(postgres), asyncio.Event(), []
    thawed.set()

    async def pump(reader, writer):
        with suppress(OSError):
            while data := await reader.read(65536):
                await thawed.wait()
                writer.write(data)
        writer.close()

    async def relay(reader, writer):
        relays.append(asyncio.current_task())
        there = await asyncio.open_unix_connection(f"{url.query['host']}/.s.PGSQL.5432")
        await asyncio.gather(pump(reader, there[1]), pump(there[0], writer))

    async with await asyncio.start_server(relay, "127.0.0.1", 0) as server:
        port = server.sockets[0].getsockname()[1]
        yield f"postgresql://twss@127.0.0.1:{port}/{url.database}", thawed
        thawed.set()
        await asyncio.wait(relays, timeout=5)


async def test_a_hosted_databases_url_works_and_its_options_apply(postgres, tmp_path, caplog):
    options = (
        f"&sslmode=disable&sslrootcert={tmp_path}/ca.pem&channel_binding=require&connect_timeout=9"
        "&application_name=twss+bot&options=-c%20work_mem%3D7MB&keepalives=1&gssencmode=disable"
        "&target_session_attrs=read-write"
    )
    async with open_store(postgres + options) as store:
        await store.check()
        assert await setting(store, "application_name") == "twss bot"
        assert await setting(store, "work_mem") == "7MB"
    assert "no channel binding" in caplog.text


@pytest.mark.parametrize("option", ["sslmode=require", "ssl=require", "ssl=true"])
async def test_a_demand_for_tls_is_never_dropped(postgres, option):
    async with freezable(postgres) as (url, _):
        with pytest.raises(StoreError, match="rejected SSL"):
            async with open_store(f"{url}?{option}"):
                pass


def test_the_systems_root_certificates_verify_the_server():
    context = connect_arguments(make_url("postgresql://u@h/db?sslrootcert=system"))["ssl"]
    assert context.check_hostname and context.verify_mode == ssl.CERT_REQUIRED


@pytest.mark.parametrize(
    ("option", "cause"),
    [
        ("colour=blue", "colour"),
        ("sslmode=maybe", "sslmode"),
        ("connect_timeout=soon", "connect_timeout"),
        ("port=five", "port"),
        ("port=99999", "port"),
        ("host=127.0.0.1:five", "port"),
        ("target_session_attrs=standby", "standby"),
        ("sslmode=verify-full&sslrootcert=missing.pem", "missing.pem"),
    ],
)
async def test_a_bad_option_is_named_without_the_password(postgres, option, cause):
    url = postgres.replace("twss@", "twss:hunter2@").replace("&port=5432", "")
    with pytest.raises(UserError, match=cause) as raised:
        async with open_store(f"{url}&{option}"):
            pass
    assert "hunter2" not in str(raised.value)


async def test_everything_works_through_pgbouncer(pgbouncer):
    async with Community(pgbouncer) as chat, open_store(pgbouncer) as other:
        await populate(chat)
        loads = [store.servers.load(["slack:s1"]) for store in (chat.store, other) * 20]
        changes = [other.servers.changed_since(0) for _ in range(20)]
        results = await asyncio.gather(*loads, *changes)
        assert all("slack:s1" in result for result in results)
        assert "1 stored message and 1 vote" in await chat.member("forget")
        assert await setting(other, "lock_timeout") == "0"


async def test_a_writer_waits_only_briefly_for_another(postgres, monkeypatch):
    monkeypatch.setattr("bot.store.database.LOCK_WAIT", 0.05)
    async with open_store(postgres) as store, store.database.write("slack:s1"):
        with pytest.raises(StoreError, match="lock timeout"):
            await store.servers.set_consent("slack:s1", "ann", False)


async def test_a_frozen_server_fails_calls_long_before_a_statement_would(postgres, monkeypatch):
    async with freezable(postgres) as (url, thawed), open_store(url) as store:
        await asyncio.gather(*(store.servers.load(["s"]) for _ in range(3)))
        thawed.clear()
        monkeypatch.setattr("bot.store.postgres.PING_WAIT", 0.1)
        async with asyncio.timeout(20):
            with pytest.raises(TimeoutError):
                await asyncio.wait_for(store.servers.load(["s"]), 0.05)
            with pytest.raises(StoreError, match="does not answer"):
                await store.probe_write()
        monkeypatch.setattr("bot.store.postgres.PING_WAIT", 5)
        assert store.database.write_failure
        thawed.set()
        await store.probe_write()
        assert store.database.write_failure is None


async def test_closing_neither_waits_for_a_frozen_server_nor_logs_an_error(postgres, caplog):
    async with freezable(postgres) as (url, thawed), asyncio.timeout(20), open_store(url) as store:
        await asyncio.gather(*(store.servers.load(["s"]) for _ in range(3)))
        thawed.clear()
    assert not caplog.records


async def test_lost_connections_are_replaced(postgres):
    async with Community(postgres).enabled() as chat, open_store(postgres) as other:
        async with other.database.read() as connection:
            await connection.exec_driver_sql(
                "SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity "
                "WHERE datname = current_database() AND pid <> pg_backend_pid()"
            )
        assert await chat.replies_to()
