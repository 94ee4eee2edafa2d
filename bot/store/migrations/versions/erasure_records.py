"""Tables for lasting problems, past erasures, models' contributors and the trusted time."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    """Create the tables, and fill in what the stored rows imply."""
    op.create_table(
        "problems",
        *(sa.Column(name, sa.Text, primary_key=True) for name in ("server", "channel", "kind")),
        sa.Column("cause", sa.Text, nullable=False),
        sa.Column("since", sa.Double, nullable=False),
        sa.Column("at", sa.Double, nullable=False),
        sa.Column("times", sa.Integer, nullable=False),
    )
    op.create_table(
        "erasures",
        *(sa.Column(name, sa.Text, primary_key=True) for name in ("server_hash", "kind", "hash")),
        sa.Column("at", sa.Double, nullable=False),
    )
    op.create_table(
        "contributors",
        *(sa.Column(name, sa.Text, primary_key=True) for name in ("server", "member")),
    )
    op.create_table(
        "times",
        sa.Column("name", sa.Text, primary_key=True),
        sa.Column("at", sa.Double, nullable=False),
    )
    # Nothing says whom the stored models learned from, so any member's `forget` erases them.
    op.execute(
        "INSERT INTO contributors (server, member) SELECT DISTINCT server, '*' FROM models "
        "WHERE blob IS NOT NULL AND server <> '*'"
    )
    op.execute(
        "INSERT INTO times (name, at) SELECT 'trusted', created_at FROM "
        "(SELECT created_at FROM actions UNION ALL SELECT created_at FROM changes) AS dated "
        "ORDER BY created_at DESC LIMIT 1"
    )
