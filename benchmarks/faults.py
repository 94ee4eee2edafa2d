"""Kill the bot under traffic, again and again, then audit its promises. Exits 1 on a breach."""

import sys

from tqdm import trange

from benchmarks.traffic import main
from tests.bot.processes.storm import open_storm
from training.tables import Table


async def measure(folder, options):
    async with open_storm(folder, options.seed) as storm:
        for _ in trange(options.kills, desc="kill -9"):
            await storm.kill_once()
        breaches = await storm.finish()
    ledger, deeds = storm.ledger, storm.crowds[0].done + storm.crowds[1].done
    at_stake = {
        "Kills": storm.kills,
        "Messages": deeds["say"],
        "Redeliveries": deeds["redeliver"],
        "Broken calls": deeds["break_a_call"],
        "Actions": len(ledger.actions),
        "Opt-outs": len(ledger.opt_outs),
        "Messages after one": len(ledger.off_limits),
        "Settings": len(ledger.settings),
        "Votes": len(ledger.votes),
    }
    return [
        Table("faults", f"Seed {options.seed}", list(at_stake), [list(at_stake.values())]),
        Table("breaches", "The audit", ["Breach", "Count"], list(breaches.items())),
    ]


if __name__ == "__main__":
    _, audit = main(measure, __doc__, kills=100, seed=0)
    sys.exit(any(count for _, count in audit.rows))
