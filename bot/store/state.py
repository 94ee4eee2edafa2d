"""Reading servers' state. It takes one query, because every cache miss pays for it."""

import json
from collections import defaultdict
from collections.abc import Collection
from typing import Any

from sqlalchemy import Select, Table, Text, bindparam, case, cast, literal, select, union_all
from sqlalchemy.ext.asyncio import AsyncConnection

from bot.settings.scopes import OPERATOR, ServerState
from bot.store.records import ModelStatus
from bot.store.schema import consents, models, servers, settings


def _part(table: Table, *columns: Any) -> Select[Any]:
    """Select the table's name, the server and three strings, as every part of the union must."""
    strings = [cast(column, Text) for column in (*columns, "", "")[:3]]
    wanted = table.c.server.in_(bindparam("names", expanding=True))
    return select(literal(table.name), table.c.server, *strings).where(wanted)


_QUERY = union_all(
    _part(servers, servers.c.revision),
    _part(settings, settings.c.scope, settings.c.key, settings.c.value),
    _part(consents, consents.c.member, case((consents.c.opted_in, "in"), else_="out")),
    _part(models, models.c.id).where(models.c.status == ModelStatus.ACTIVE),
)


async def read_states(
    connection: AsyncConnection, names: Collection[str]
) -> dict[str, ServerState]:
    """Return each named server's state; one that has nothing stored gets the empty state."""
    revisions: dict[str, str] = {}
    overrides: dict[str, dict[str, dict[str, Any]]] = defaultdict(dict)
    consent: dict[str, dict[str, bool]] = defaultdict(dict)
    model: dict[str, int] = {}
    for row in await connection.execute(_QUERY, {"names": [*names, OPERATOR]}):
        match tuple(row):
            case "servers", server, revision, _, _:
                revisions[server] = revision
            case "settings", server, scope, key, value:
                overrides[server].setdefault(scope, {})[key] = json.loads(value)[0]
            case "consents", server, member, choice, _:
                consent[server][member] = choice == "in"
            case "models", server, number, _, _:
                model[server] = int(number)
    shared = model.get(OPERATOR)
    return {
        name: ServerState(
            revisions.get(name, ""), overrides[name], consent[name], model.get(name), shared
        )
        for name in names
    }
