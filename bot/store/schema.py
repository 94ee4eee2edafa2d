"""The tables. A server is `platform:id`, and times are seconds since the epoch."""

from typing import Any

from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    Double,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
)

metadata = MetaData()

PAGE_SIZE = 4096

_ID = BigInteger().with_variant(Integer, "sqlite")


def _required(name: str, kind: Any = Text) -> Column[Any]:
    return Column(name, kind, nullable=False)


def _key(*names: str) -> list[Column[Any]]:
    return [Column(name, Text, primary_key=True) for name in names]


def _padding(context: Any) -> bytes | None:
    return bytes(PAGE_SIZE) if context.dialect.name == "sqlite" else None


def _action() -> Column[Any]:
    return Column("action", _ID, ForeignKey("actions.id", ondelete="CASCADE"), primary_key=True)


servers = Table(
    "servers",
    metadata,
    *_key("server"),
    _required("revision"),
    _required("changed_at", Double),
    Index("servers_by_change", "changed_at"),
)

settings = Table("settings", metadata, *_key("server", "scope", "key"), _required("value", JSON))

consents = Table("consents", metadata, *_key("server", "member"), _required("opted_in", Boolean))

accounts = Table("accounts", metadata, *_key("platform"), _required("account"))

greetings = Table("greetings", metadata, *_key("server", "channel"))

changes = Table(
    "changes",
    metadata,
    Column("id", _ID, primary_key=True),
    _required("server"),
    _required("member"),
    _required("scope"),
    _required("description"),
    _required("created_at", Double),
    Index("changes_by_server", "server", "id"),
)

actions = Table(
    "actions",
    metadata,
    Column("id", _ID, primary_key=True),
    _required("server"),
    _required("channel"),
    Column("thread", Text),
    _required("message"),
    Column("author", Text),
    _required("detector"),
    _required("kind"),
    _required("status"),
    Column("reply", Text),
    _required("twss", Double),
    _required("sarcasm", Double),
    _required("threshold", Double),
    _required("model_version"),
    Column("learned_model", _ID),
    _required("created_at", Double),
    # This index is the promise of at most one action per message.
    Index("actions_by_message", "server", "message", unique=True),
    Index("actions_by_reply", "server", "reply", unique=True),
    Index("actions_by_channel", "server", "channel", "created_at"),
    Index("actions_by_author", "server", "author", "created_at"),
    Index("actions_by_server", "server", "created_at"),
    Index("actions_by_age", "created_at"),
    sqlite_autoincrement=True,
)

texts = Table(
    "texts",
    metadata,
    _action(),
    _required("server"),
    # SQLite leaves stray copies when it moves rows between pages, even with secure_delete. A page
    # of padding pushes the text onto overflow pages, which never move and are zeroed when freed.
    Column("padding", LargeBinary, default=_padding),
    _required("text"),
    Index("texts_by_server", "server"),
)

# Every emoji, flag and call-out that a member has given. A withdrawn one stays, inactive, so that
# a late or repeated event cannot bring it back.
signals = Table(
    "signals",
    metadata,
    _action(),
    *_key("member", "detector", "source"),
    _required("emoji"),
    _required("value", Integer),
    _required("active", Boolean),
    _required("at", Double),
    Index("signals_by_member", "member"),
)

# One per member: the value, +1 or -1, of their newest active signal.
votes = Table(
    "votes",
    metadata,
    _action(),
    *_key("member", "detector"),
    _required("value", Integer),
    _required("at", Double),
)

models = Table(
    "models",
    metadata,
    Column("id", _ID, primary_key=True),
    _required("server"),
    _required("base_version"),
    _required("status"),
    _required("figures", JSON),
    _required("created_at", Double),
    Column("blob", LargeBinary),
    Index("models_by_server", "server", "status"),
    sqlite_autoincrement=True,
)

ANY_MEMBER = "*"
"""The contributor to a model that was stored before contributors were recorded."""

# The members whose text or votes a server's stored models learned from. These rows outlive the
# text and votes, so that `forget` still finds the models.
contributors = Table("contributors", metadata, *_key("server", "member"))

erasures = Table(
    "erasures", metadata, *_key("server_hash", "kind", "hash"), _required("at", Double)
)

problems = Table(
    "problems",
    metadata,
    *_key("server", "channel", "kind"),
    _required("cause"),
    _required("since", Double),
    _required("at", Double),
    _required("times", Integer),
)

# Clock readings, which keep a wrong clock from expiring anything.
times = Table("times", metadata, *_key("name"), _required("at", Double))
