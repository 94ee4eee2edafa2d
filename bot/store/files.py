"""SQLite databases as files: copying one whole, and making sure that no bot has it open."""

import shutil
import signal
import sqlite3
import tempfile
import threading
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path

from bot.store.database import LOCK_WAIT, sqlite_path
from classifiers.errors import UserError

_DRAFT_PREFIX = ".twss-bot-draft-"
_STOP_SIGNALS = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]


def database_file(location: str) -> Path:
    """Return the path of an SQLite database, which need not exist."""
    if path := sqlite_path(location):
        return path
    raise UserError("The database is PostgreSQL already. Use pg_dump and pg_restore on it.")


def existing_database(location: str) -> Path:
    """Return the path of an SQLite database that exists."""
    path = database_file(location)
    with explained("Cannot open the database"):
        if not path.is_file():
            raise UserError(f"There is no database at {path}. Check --config.")
    return path


def copy_database(source: Path, draft: Path) -> None:
    """Copy live rows only, and make sure that the result is a whole database of ours."""
    with closing(sqlite3.connect(source)) as database:
        # Python handles signals only while it runs Python code.
        database.set_progress_handler(lambda: 0, 10_000)
        database.execute("VACUUM INTO ?", (str(draft),))
    with closing(sqlite3.connect(draft)) as copy:
        tables = {name for (name,) in copy.execute("SELECT name FROM sqlite_master")}
        if not is_whole(copy) or not {"alembic_version", "actions", "consents"} <= tables:
            raise UserError(f"{source} is not a whole twss-bot database. Use another backup.")


def is_whole(database: sqlite3.Connection) -> bool:
    """Say whether every page and index passes SQLite's check."""
    try:
        return database.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
    except (sqlite3.DatabaseError, UnicodeError):
        return False


def connect_alone(path: Path) -> sqlite3.Connection:
    """Connect, even to a damaged file, unless a bot has it open."""
    connection = sqlite3.connect(path, timeout=LOCK_WAIT)
    try:
        connection.executescript("PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE; COMMIT")
    except (sqlite3.DatabaseError, UnicodeError) as error:
        if getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_BUSY:
            connection.close()
            raise UserError(f"{path} is in use. Stop the bot first.") from None
    return connection


@contextmanager
def draft_beside(target: Path) -> Iterator[Path]:
    """Lend a private file beside the target, so that the target appears whole or not at all.

    The draft holds members' text. It is deleted on a stop signal, or after a kill by the next call.
    """
    target.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    for folder in target.parent.glob(f"{_DRAFT_PREFIX}*"):
        with suppress(OSError, sqlite3.Error):
            _lock(folder).close()
            shutil.rmtree(folder)
    with (
        _stop_signals_as_ctrl_c(),
        tempfile.TemporaryDirectory(prefix=_DRAFT_PREFIX, dir=target.parent) as name,
        closing(_lock(Path(name))),
    ):
        draft = Path(name) / "draft.db"
        draft.touch(mode=0o600)
        yield draft


@contextmanager
def explained(failure: str) -> Iterator[None]:
    """Turn a failure of the file system or of SQLite into one line that starts with `failure`."""
    try:
        yield
    except (OSError, sqlite3.Error) as error:
        if getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_INTERRUPT:
            raise KeyboardInterrupt from None
        cause = getattr(error, "strerror", None) or error
        raise UserError(f"{failure}: {cause}. Check the path and the free disk space.") from None


def _lock(folder: Path) -> sqlite3.Connection:
    """Mark a draft's folder as in use, until the connection is closed or the process dies."""
    with ExitStack() as on_failure:
        lock = on_failure.enter_context(closing(sqlite3.connect(folder / "lock", timeout=0)))
        lock.execute("BEGIN EXCLUSIVE")
        on_failure.pop_all()
    return lock


@contextmanager
def _stop_signals_as_ctrl_c() -> Iterator[None]:
    with ExitStack() as undo:
        if threading.current_thread() is threading.main_thread():
            for number in _STOP_SIGNALS:
                if signal.getsignal(number) is signal.SIG_DFL:
                    signal.signal(number, signal.default_int_handler)
                    undo.callback(signal.signal, number, signal.SIG_DFL)
        yield
