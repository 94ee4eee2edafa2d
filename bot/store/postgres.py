"""Connecting to PostgreSQL, directly or through PgBouncer, from a URL as hosts hand it out."""

import asyncio
import logging
import re
import ssl
from pathlib import Path
from typing import Any
from urllib.parse import quote, urlencode

from sqlalchemy import URL, event
from sqlalchemy.exc import InvalidatePoolError
from sqlalchemy.ext.asyncio import AsyncEngine, create_async_engine

from classifiers.errors import UserError

log = logging.getLogger(__name__)

PING_WAIT = 1.5
"""Seconds in which a connection must answer before it is lent."""
CONNECT_WAIT = 4.0
STATEMENT_WAIT = 30.0

# Options for other clients. asyncpg would pass them to the server, which refuses them.
_IGNORED = {
    *("keepalives", "keepalives_idle", "keepalives_interval", "keepalives_count"),
    *("tcp_user_timeout", "gssencmode", "sslsni", "sslcompression", "load_balance_hosts"),
    *("fallback_application_name", "client_encoding", "prepared_statement_cache_size"),
    *("pgbouncer", "connection_limit", "pool_timeout", "pool_mode", "schema", "supa"),
}
_SSL_MODES = {"true": "require", "false": "disable"}


def driver_errors() -> tuple[type[Exception], ...]:
    """List what asyncpg raises while connecting, which SQLAlchemy does not wrap."""
    try:
        import asyncpg
    except ImportError:
        raise UserError("PostgreSQL needs asyncpg. Install `twss-bot[postgres]`.") from None
    return asyncpg.PostgresError, asyncpg.InterfaceError, asyncpg.InternalClientError


def create_engine(url: URL, **options: Any) -> AsyncEngine:
    """Make a pool whose connections keep no state between transactions, as PgBouncer needs."""
    arguments = connect_arguments(url) | {
        "command_timeout": STATEMENT_WAIT,
        "statement_cache_size": 0,
        "prepared_statement_cache_size": 0,
        "prepared_statement_name_func": lambda: "",
    }
    engine = create_async_engine("postgresql+asyncpg://", connect_args=arguments, **options)
    event.listen(engine.sync_engine, "checkout", lambda connection, *_: connection.run_async(_ping))
    # Closing a connection politely waits for the server, which may be frozen.
    event.listen(engine.sync_engine, "close", lambda each, _: each.driver_connection.terminate())
    return engine


def connect_arguments(url: URL) -> dict[str, Any]:
    """Turn a URL in libpq's spelling into arguments for `asyncpg.connect`."""
    query = {
        key: ",".join(values) if key in ("host", "port") else values[-1]
        for key, values in url.normalized_query.items()
        if key not in _IGNORED
    }
    arguments: dict[str, Any] = {
        "host": None if "host" in query else url.host,
        "port": None if "port" in query else url.port,
        "user": url.username,
        "password": url.password,
        "database": url.database or None,
        "timeout": _whole_number(query, "connect_timeout") or CONNECT_WAIT,
    }
    ports = query.get("port", str(url.port or 0)).split(",")
    ports += re.findall(r"(?:^|,)[^/:,[]+:([^,]*)", query.get("host", ""))
    if not all(port.isdecimal() and int(port) < 2**16 for port in ports):
        raise UserError("In the database URL, the port must be a number below 65536.")
    if mode := query.pop("ssl", None):
        query.setdefault("sslmode", _SSL_MODES.get(mode, mode))
    for key in ("sslrootcert", "sslcert", "sslkey", "sslcrl"):
        if (name := query.get(key, "system")) != "system" and query.get("sslmode") != "disable":
            query[key] = str(path := Path(name).expanduser())
            if not path.is_file():
                raise UserError(f"The database URL's `{key}` is {path}, which is not a file.")
    if query.get("sslrootcert") == "system":
        arguments["ssl"] = context = ssl.create_default_context()
        if "sslcert" in query:
            context.load_cert_chain(query["sslcert"], query.get("sslkey"), query.get("sslpassword"))
    verified = "ssl" in arguments or query.get("sslmode") == "verify-full"
    if query.pop("channel_binding", None) == "require" and not verified:
        log.warning(
            "The database driver has no channel binding. To verify the server instead, "
            "put sslrootcert=system in the database URL."
        )
    return arguments | {"dsn": f"postgresql://?{urlencode(query, quote_via=quote)}"}


def _whole_number(query: dict[str, str], key: str) -> int:
    if not (value := query.pop(key, "0")).isdecimal():
        raise UserError(f"In the database URL, `{key}` must be a whole number.")
    return int(value)


async def _ping(connection: Any) -> None:
    """Have the pool replace its connections unless this one answers soon."""
    try:
        async with asyncio.timeout(PING_WAIT):
            await connection.execute("SELECT 1")
    except BaseException as error:
        # Closing it politely would wait for the same server again.
        connection.terminate()
        if isinstance(error, Exception):
            raise InvalidatePoolError from None
        raise
