"""Looking into the store."""

from bot.store.schema import metadata


async def stored_rows(store, table):
    async with store.database.read() as connection:
        return list(await connection.execute(metadata.tables[table].select()))


async def stored_votes(store):
    return sorted((row.member, row.value) for row in await stored_rows(store, "votes"))
