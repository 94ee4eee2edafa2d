"""The short run of the fault harness; benchmarks/faults.py is the long one."""

import sqlite3
from contextlib import closing

from tests.bot.processes.storm import open_storm


async def test_the_promises_outlive_kills_under_traffic(tmp_path):
    async with open_storm(tmp_path, seed=0) as storm:
        for _ in range(2):
            await storm.kill_once()
        breaches = await storm.finish()
    assert not any(breaches.values()), breaches
    ledger = storm.ledger

    # The audit has teeth: there was something of each kind to lose, and it notices the loss.
    with closing(sqlite3.connect(storm.bot.database, isolation_level=None)) as database:
        for table in ("consents", "settings", "votes", "actions"):
            database.execute(f"DELETE FROM {table}")
    ledger.actions[min(ledger.off_limits)] += 2
    assert all((await ledger.audit(storm.bot.database)).values())
