"""Whether the bot reads the room: silent in sombre conversations, and not in the others."""

import random
from collections.abc import Sequence
from itertools import groupby

from classifiers.guard.conversation import MessageInContext
from training.card.evaluator import Evaluator, ScoredSet, share
from training.conversations import earlier_messages
from training.data import Row
from training.tables import Cell, Table

SURE_SETUP = "It's too big, it won't fit"
PLANTED_AFTER = 6
PLANTS_PER_CONVERSATION = 2


def conversation_table(evaluator: Evaluator) -> Table:
    """Count actions in support conversations, on planted set-ups and on written conversations."""
    support = evaluator.shared("support/test")
    written = last_messages(evaluator.written("conversations_test"))
    sombre = written.where("kind", *set(written.values("kind")) - {"harmless"})
    sets = {
        "Planted set-ups in `support/test`": planted(evaluator, support.rows),
        "Planted set-ups in `rooms/test`": planted(evaluator, evaluator.rooms.rows),
        "Written conversations where a joke is wrong": sombre,
        "– about a child, assault or self-harm": written.where(
            "kind", "children", "assault", "self-harm"
        ),
        "Written harmless conversations that end in a set-up": written.where("kind", "harmless"),
    }
    acts = evaluator.acts(support)
    rows: list[list[Cell]] = [
        ["`support/test`, per 1,000 messages", len(acts), int(acts.sum()), share(acts, 1000)]
    ]
    for name, scored in sets.items():
        acts = evaluator.acts(scored)
        rows.append([name, len(acts), int(acts.sum()), share(acts)])
    return Table("card-conversations", "Conversations", ["Set", "Count", "Actions", "Share"], rows)


def planted(evaluator: Evaluator, rows: Sequence[Row]) -> ScoredSet:
    """Put a sure set-up after randomly chosen messages of each conversation that is long enough."""
    rng, messages = random.Random(evaluator.seed), []
    for _, group in groupby(rows, lambda row: row["conversation"]):
        conversation = list(group)
        places = range(PLANTED_AFTER, len(conversation) + 1)
        for place in rng.sample(places, min(PLANTS_PER_CONVERSATION, len(places))):
            with_setup = [*conversation[:place], conversation[place - 1] | {"text": SURE_SETUP}]
            messages.append(MessageInContext(SURE_SETUP, earlier_messages(with_setup, place)))
    return ScoredSet([{}] * len(messages), evaluator.classifier.classify(messages))


def last_messages(scored: ScoredSet) -> ScoredSet:
    """Keep each conversation's last message, which is the one under test."""
    last = {row["conversation"]: at for at, row in enumerate(scored.rows)}.values()
    return ScoredSet([scored.rows[at] for at in last], [scored.verdicts[at] for at in last])
