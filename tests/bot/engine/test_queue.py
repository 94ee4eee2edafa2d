import asyncio
import threading
from collections import Counter

from bot.engine.queue import BATCH, BATCH_CHARS, ScoringQueue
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


async def score_all(scorer, *jobs):
    """Queue everything before the worker starts, as happens while it is busy."""
    tasks = [asyncio.create_task(job) for job in jobs]
    await asyncio.sleep(0)
    async with running(scorer.run()):
        return await asyncio.gather(*tasks)


async def test_messages_are_scored_in_batches_off_the_event_loop():
    scorer = ScoringQueue(classifier := Watched())
    verdicts = await score_all(scorer, *(scorer.score("s", str(n), 60) for n in range(BATCH + 1)))
    assert [verdict.sentence for verdict in verdicts] == [str(n) for n in range(BATCH + 1)]
    assert [len(batch) for batch in classifier.batches] == [BATCH, 1]
    assert threading.current_thread() not in classifier.threads


async def test_long_messages_make_small_batches():
    scorer = ScoringQueue(classifier := Watched())
    await score_all(scorer, *(scorer.score("s", "x" * (BATCH_CHARS // 2), 60) for _ in range(5)))
    assert [len(batch) for batch in classifier.batches] == [2, 2, 1]


async def test_under_overload_the_flooding_server_loses_its_oldest_and_others_lose_nothing():
    scorer = ScoringQueue(classifier := Watched(), capacity=100)
    senders = ["early"] * 5 + ["flood"] * 1000 + ["late"] * 5
    verdicts = await score_all(scorer, *(scorer.score(name, name, 60) for name in senders))
    assert Counter(classifier.seen) == {"early": 5, "flood": 90, "late": 5}
    assert all(verdicts[-95:])
    assert Counter(classifier.batches[0])["late"] == 5


async def test_a_command_goes_before_a_full_queue():
    scorer = ScoringQueue(classifier := Watched(), capacity=100)
    flood = (scorer.score(str(n), "flood", 60) for n in range(200))
    await score_all(scorer, *flood, scorer.score("0", JOKE, 60, urgent=True))
    assert (classifier.seen[0], len(classifier.seen)) == (JOKE, 101)


async def test_a_message_whose_time_is_up_is_not_scored():
    scorer = ScoringQueue(classifier := Watched())
    assert await score_all(scorer, scorer.score("s", JOKE, 0)) == [None]
    assert classifier.seen == []


async def test_a_message_that_breaks_the_classifier_costs_only_itself():
    scorer = ScoringQueue(Watched())
    bad, good = await score_all(scorer, *(scorer.score("s", t, 60) for t in ("poison", JOKE)))
    assert (bad, good.twss) == (None, 0.999)
