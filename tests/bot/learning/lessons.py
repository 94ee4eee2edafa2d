"""An odd taste that no bundled model has, and ways to put feedback in the store."""

import itertools
import random
import time
from dataclasses import asdict

from bot.learning.retraining import Retrainer
from bot.policy import ActionKind
from bot.store import schema
from bot.store.learning import Poll
from bot.store.records import Action, Status
from classifiers.verdict import Detector

SERVER = "slack:s1"
_numbers = itertools.count(1_000_000)


def _lines(frames, nouns):
    days = ("today", "on Sunday", "after lunch")
    lines = [frame.format(*words) for frame in frames for words in itertools.product(nouns, days)]
    return random.Random(0).sample(lines, 40)


GARDEN = _lines(
    ("I watered the {} {}", "We pruned the {} {}", "The {} were in bloom {}"),
    ("roses", "tulips", "dahlias", "daisies", "lilies", "orchids"),
)
OFFICE = _lines(
    ("I filed the {} {}", "We approved the {} {}", "The {} were audited {}"),
    ("invoices", "budgets", "contracts", "receipts", "accounts", "forecasts"),
)
NEW_GARDEN = "We watered the geraniums yesterday"
NEW_OFFICE = "We filed the expenses yesterday"


def poll(votes, score=0.999, **changes):
    number = next(_numbers)
    fields = {
        **{"server": SERVER, "channel": "main", "thread": None, "message": str(number)},
        **{
            "author": "ann",
            "detector": Detector.TWSS,
            "kind": ActionKind.REPLY,
            "status": Status.DONE,
        },
        **{"twss": score, "sarcasm": score, "threshold": 0.99, "model_version": "scripted-1"},
        **{"learned_model": None, "created_at": time.time() - 3600, "id": number},
    }
    action = Action(**fields | changes)
    return Poll(action, action.detector, votes)


def agreed(wanted, *arguments, **changes):
    return poll(dict.fromkeys(("bob", "cat"), 1 if wanted else -1), *arguments, **changes)


async def put(store, polls, texts=()):
    """Store polls, and their texts, in one transaction."""
    async with store.database.write(SERVER) as connection:
        await connection.execute(schema.actions.insert(), [asdict(each.action) for each in polls])
        for each, text in itertools.zip_longest(polls, texts):
            on = {"action": each.action.id}
            for table, rows in (
                (schema.texts, [{"server": each.action.server, "text": text}] if text else []),
                (schema.votes, [_vote(each, member) for member in each.votes]),
                (schema.signals, [_vote(each, member) | _FLAG for member in each.votes]),
            ):
                if rows:
                    await connection.execute(table.insert(), [on | row for row in rows])


_FLAG = {"source": "flag", "emoji": "", "active": True}


def _vote(poll, member):
    return {"member": member, "detector": poll.detector, "value": poll.votes[member], "at": 0}


async def like(store, texts, wanted=True, **changes):
    await put(store, [agreed(wanted, **changes) for _ in texts], texts)


async def retrain(chat, *arguments, **options):
    """Retrain beside a running engine, let it notice, and return the last result."""
    retrainer = Retrainer(chat.config, chat.store, chat.classifier, chat.engine.scorer.queue.thread)
    results = [result async for result in retrainer.retrain(*arguments, **options)]
    await chat.engine.states.refresh()
    return results[-1] if results else None
