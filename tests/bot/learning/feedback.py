"""An odd taste that no bundled model has, and ways to put feedback in the store."""

import gzip
import itertools
import random
import time
from dataclasses import asdict
from pathlib import Path

from bot.learning.retraining import Retrainer
from bot.learning.schedule import learning_jobs
from bot.policy import ActionKind
from bot.store import schema
from bot.store.learning import MessageVotes
from bot.store.records import Action, Status
from classifiers.verdict import Detector

SERVER = "slack:s1"
UNPACED = {"enabled": "jokes", "cooldown": 0, "cap": "off"}
_FLAG = {"source": "flag", "emoji": "", "active": True, "at": 0}
_numbers = itertools.count(1_000_000)


def _lines(frames, nouns):
    """Return lines to teach, and similar ones that are never taught."""
    days = ("today", "on Sunday", "after lunch")
    lines = [frame.format(*words) for frame in frames for words in itertools.product(nouns, days)]
    taught = random.Random(0).sample(lines, 40)
    return taught, [line for line in lines if line not in taught][::2]


GARDEN, NEW_GARDEN = _lines(
    ("I watered the {} {}", "We pruned the {} {}", "The {} were in bloom {}"),
    ("roses", "tulips", "dahlias", "daisies", "lilies", "orchids"),
)
OFFICE, NEW_OFFICE = _lines(
    ("I filed the {} {}", "We approved the {} {}", "The {} were audited {}"),
    ("invoices", "budgets", "contracts", "receipts", "accounts", "forecasts"),
)


def voted(votes, score=0.999, **changes):
    number = next(_numbers)
    fields = {
        **{"server": SERVER, "channel": "main", "thread": None, "message": str(number)},
        **{
            "author": "ann",
            "detector": Detector.TWSS,
            "kind": ActionKind.REPLY,
            "status": Status.DONE,
        },
        **{"twss": score, "sarcasm": score, "threshold": 100 / 101, "model_version": "scripted-1"},
        **{"learned_model": None, "created_at": time.time() - 3600, "id": number},
    }
    action = Action(**fields | changes)
    return MessageVotes(action, action.detector, votes)


def agreed(wanted, *arguments, **changes):
    return voted(dict.fromkeys(("bob", "cat"), 1 if wanted else -1), *arguments, **changes)


async def put(store, messages, texts=()):
    """Store messages' actions, votes and texts in one transaction."""
    votes = [
        {"action": each.action.id, "member": member, "detector": each.detector, "value": value}
        for each in messages
        for member, value in each.votes.items()
    ]
    tables = {
        schema.actions: [asdict(each.action) for each in messages],
        schema.texts: [
            {"action": each.action.id, "server": each.action.server, "text": text}
            for each, text in zip(messages, texts, strict=False)
            if text
        ],
        schema.votes: [vote | {"at": 0} for vote in votes],
        schema.signals: [vote | _FLAG for vote in votes],
    }
    async with store.database.write(SERVER) as connection:
        for table, rows in tables.items():
            if rows:
                await connection.execute(table.insert(), rows)


def mixed(**changes):
    """Ten disliked actions that score below sixteen liked ones."""
    disliked = [agreed(False, 0.991 + n / 2000, **changes) for n in range(10)]
    return disliked + [agreed(True, 0.998, **changes) for _ in range(16)]


async def like(store, texts, wanted=True, **changes):
    await put(store, [agreed(wanted, **changes) for _ in texts], texts)


async def retrain(chat, *arguments, **options):
    """Retrain beside a running engine, let it notice, and return the last result."""
    retrainer = Retrainer(chat.config, chat.store, chat.classifier, chat.engine.scorer.queue.thread)
    results = [result async for result in retrainer.retrain(*arguments, **options)]
    await chat.engine.states.refresh()
    return results[-1] if results else None


async def run_schedule(chat):
    """Do what `run` does at start-up, on the community's clock; return the number of new models."""
    before, thread = len(await chat.rows("models")), chat.engine.scorer.queue.thread
    for _, job in learning_jobs(chat.config, chat.store, chat.classifier, thread, lambda: chat.now):
        await job()
    await chat.engine.states.refresh()
    return len(await chat.rows("models")) - before


async def has_learned(chat, lines, **options):
    """Say whether any of the lines gets a reply. Which of them do depends on the bundled models."""
    return any([await chat.replies_to(line, "eve", **options) for line in lines])


def write_release_database(location):
    """Release 0.1.0 wrote it: the operator taught OFFICE, and two servers taught GARDEN.

    The second server's messages were then deleted.
    """
    packed = Path(__file__).with_name("release-0.1.db.gz").read_bytes()
    Path(location).write_bytes(gzip.decompress(packed))
