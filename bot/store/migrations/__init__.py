"""Brings a database, new or old, up to today's schema."""

from pathlib import Path

from alembic import command
from alembic.config import Config
from alembic.util import CommandError
from sqlalchemy import Connection

from classifiers.errors import UserError


def upgrade(connection: Connection) -> None:
    """Run the missing migrations inside the caller's transaction."""
    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(Path(__file__).parent).replace("%", "%%"))
    try:
        command.upgrade(config, "head")
    except CommandError:
        raise UserError(
            "The database was written by a newer twss-bot or by another program. "
            "Upgrade twss-bot, or check the `database` setting."
        ) from None
