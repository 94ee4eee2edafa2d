"""The first schema."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None

ID = sa.BigInteger().with_variant(sa.Integer, "sqlite")


def upgrade() -> None:
    """Create every table."""
    op.create_table("servers", *_key("server"), *_not_null(revision=sa.Text, changed_at=sa.Double))
    op.create_table("settings", *_key("server", "scope", "key"), *_not_null(value=sa.JSON))
    op.create_table("consents", *_key("server", "member"), *_not_null(opted_in=sa.Boolean))
    op.create_table("accounts", *_key("platform"), *_not_null(account=sa.Text))
    op.create_table("greetings", *_key("server", "channel"))
    op.create_table(
        "changes",
        sa.Column("id", ID, primary_key=True),
        *_not_null(server=sa.Text, member=sa.Text, scope=sa.Text, description=sa.Text),
        *_not_null(created_at=sa.Double),
    )
    op.create_table(
        "actions",
        sa.Column("id", ID, primary_key=True),
        *_not_null(server=sa.Text, channel=sa.Text, message=sa.Text),
        *_not_null(detector=sa.Text, kind=sa.Text, status=sa.Text, model_version=sa.Text),
        *_not_null(twss=sa.Double, sarcasm=sa.Double, threshold=sa.Double, created_at=sa.Double),
        *(sa.Column(name, sa.Text) for name in ("thread", "author", "reply")),
        sa.Column("learned_model", ID),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "texts",
        _action(),
        sa.Column("padding", sa.LargeBinary),
        *_not_null(server=sa.Text, text=sa.Text),
    )
    op.create_table(
        "signals",
        _action(),
        *_key("member", "detector", "source"),
        *_not_null(emoji=sa.Text, value=sa.Integer, active=sa.Boolean, at=sa.Double),
    )
    op.create_table(
        "votes", _action(), *_key("member", "detector"), *_not_null(value=sa.Integer, at=sa.Double)
    )
    op.create_table(
        "models",
        sa.Column("id", ID, primary_key=True),
        *_not_null(server=sa.Text, base_version=sa.Text, status=sa.Text),
        *_not_null(figures=sa.JSON, created_at=sa.Double),
        sa.Column("blob", sa.LargeBinary),
        sqlite_autoincrement=True,
    )
    op.create_index("servers_by_change", "servers", ["changed_at"])
    op.create_index("changes_by_server", "changes", ["server", "id"])
    op.create_index("actions_by_message", "actions", ["server", "message"], unique=True)
    op.create_index("actions_by_reply", "actions", ["server", "reply"], unique=True)
    op.create_index("actions_by_channel", "actions", ["server", "channel", "created_at"])
    op.create_index("actions_by_author", "actions", ["server", "author", "created_at"])
    op.create_index("actions_by_server", "actions", ["server", "created_at"])
    op.create_index("actions_by_age", "actions", ["created_at"])
    op.create_index("texts_by_server", "texts", ["server"])
    op.create_index("signals_by_member", "signals", ["member"])
    op.create_index("models_by_server", "models", ["server", "status"])


def _key(*names: str) -> list[sa.Column[Any]]:
    return [sa.Column(name, sa.Text, primary_key=True) for name in names]


def _not_null(**kinds: Any) -> list[sa.Column[Any]]:
    return [sa.Column(name, kind, nullable=False) for name, kind in kinds.items()]


def _action() -> sa.Column[Any]:
    parent = sa.ForeignKey("actions.id", ondelete="CASCADE")
    return sa.Column("action", ID, parent, primary_key=True)
