import asyncio
import threading
from collections import Counter

import pytest

from bot.engine.queue import BATCH, BATCH_WORK, ScoringQueue
from bot.service import running
from tests.bot.stand_ins import JOKE, ScriptedClassifier


class Watched(ScriptedClassifier):
    def __init__(self):
        super().__init__()
        self.batches = []
        self.threads = set()

    def classify(self, texts, adjustments=None):
        self.batches.append(texts)
        self.threads.add(threading.current_thread())
        if "poison" in texts:
            raise RuntimeError(texts)
        return super().classify(texts, adjustments)


async def score_all(queue, *jobs):
    """Queue everything before the worker starts, as happens while it is busy."""
    tasks = [asyncio.create_task(job) for job in jobs]
    await asyncio.sleep(0)
    async with running(queue.run()):
        return await asyncio.gather(*tasks)


async def test_messages_are_scored_in_batches_off_the_event_loop():
    queue = ScoringQueue(classifier := Watched())
    verdicts = await score_all(queue, *(queue.score("s", str(n), 60) for n in range(BATCH + 1)))
    assert [verdict.sentence for verdict in verdicts] == [str(n) for n in range(BATCH + 1)]
    assert [len(batch) for batch in classifier.batches] == [BATCH, 1]
    assert threading.current_thread() not in classifier.threads


async def test_long_messages_make_small_batches():
    queue = ScoringQueue(classifier := Watched())
    await score_all(queue, *(queue.score("s", "x" * (BATCH_WORK // 3), 60) for _ in range(5)))
    assert [len(batch) for batch in classifier.batches] == [2, 2, 1]


async def test_under_overload_the_flooding_server_loses_its_oldest_and_others_lose_nothing():
    queue = ScoringQueue(classifier := Watched(), capacity=100)
    senders = ["early"] * 5 + ["flood"] * 1000 + ["late"] * 5
    verdicts = await score_all(queue, *(queue.score(name, name, 60) for name in senders))
    assert Counter(classifier.seen) == {"early": 5, "flood": 90, "late": 5}
    assert all(verdicts[-95:])
    assert Counter(classifier.batches[0])["late"] == 5


async def test_a_command_goes_before_a_full_queue():
    queue = ScoringQueue(classifier := Watched(), capacity=100)
    flood = (queue.score(str(n), "flood", 60) for n in range(200))
    await score_all(queue, *flood, queue.score("0", JOKE, 60, urgent=True))
    assert JOKE in classifier.batches[0]


async def test_a_message_whose_time_is_up_is_not_scored():
    queue = ScoringQueue(classifier := Watched())
    assert await score_all(queue, queue.score("s", JOKE, 0)) == [None]
    assert classifier.seen == []


async def test_a_message_that_breaks_the_classifier_costs_only_itself():
    queue = ScoringQueue(Watched())
    bad, good = await score_all(queue, *(queue.score("s", t, 60) for t in ("poison", JOKE)))
    assert (bad, good.twss) == (None, 0.999)


@pytest.mark.parametrize("urgent", [False, True])
@pytest.mark.parametrize("server", ["theirs", "ours"])
@pytest.mark.parametrize("costly", ["x" * 4000, "㈝" * 600], ids=["long", "swelling"])
async def test_one_member_s_costly_texts_hold_nobody_up(costly, server, urgent):
    queue = ScoringQueue(classifier := Watched(), capacity=100)
    flood = (queue.score(server, costly, 60, member="pest", urgent=urgent) for _ in range(200))
    others = (queue.score("ours", JOKE, 60, member=str(n)) for n in range(30))
    await score_all(queue, *flood, *others)
    assert classifier.seen[:31].count(JOKE) == 30


async def test_only_the_member_who_fills_half_of_the_queue_is_a_flood():
    queue = ScoringQueue(classifier=None, capacity=4)
    waiting = [asyncio.create_task(queue.score("s", "hi", 60, member=name)) for name in "aab"]
    await asyncio.sleep(0)
    floods = [queue.is_flooded_by(*path) for path in (("s", "a"), ("s", "b"), ("t", "a"))]
    assert floods == [True, False, False]
    for task in waiting:
        task.cancel()
