"""What happens unasked: the daily round, and the refit after an upgrade."""

import asyncio

import pytest

from bot import service
from bot.config import Config
from bot.learning import history, retraining
from bot.learning.model import LearnedModel
from bot.policy import DAY
from bot.store import open_store
from classifiers.verdict import Detector
from tests.bot.community import ELSEWHERE, Community
from tests.bot.learning.feedback import (
    GARDEN,
    NEW_GARDEN,
    NEW_OFFICE,
    OFFICE,
    SERVER,
    UNPACED,
    has_learned,
    like,
    put,
    retrain,
    run_schedule,
    voted,
    write_release_database,
)
from tests.bot.stand_ins import NotingPlatform


@pytest.fixture
async def chat(sqlite, classifier):
    async with Community(sqlite, classifier=classifier, defaults=UNPACED) as community:
        yield community


async def test_run_retrains_with_nothing_configured(sqlite, classifier):
    async with open_store(sqlite) as store:
        await like(store, GARDEN)
        serving = service.serve(Config(database=sqlite), classifier, [NotingPlatform])
        async with service.running(serving), asyncio.timeout(60):
            while not (records := await store.learning.history()):  # noqa: ASYNC110
                await asyncio.sleep(0.05)
    assert records[0].status == "active"


async def test_a_restart_neither_repeats_nor_skips_a_round(chat):
    await run_schedule(chat)
    await like(chat.store, GARDEN)
    chat.now += DAY - 60
    await chat.restart()
    assert await run_schedule(chat) == 0
    chat.now += 120
    await chat.restart()
    assert await run_schedule(chat) == 1


async def test_an_interrupted_round_is_taken_up_again(chat, monkeypatch):
    async def stopped(*arguments):
        raise asyncio.CancelledError

    await like(chat.store, GARDEN)
    with monkeypatch.context() as patch, pytest.raises(asyncio.CancelledError):
        patch.setattr(retraining, "try_candidate", stopped)
        await run_schedule(chat)
    assert await run_schedule(chat) == 1


async def test_one_start_with_the_clock_a_year_ahead_stops_nothing(chat):
    await chat.store.learning.finish_round(chat.now + 365 * DAY)
    await like(chat.store, GARDEN)
    assert await run_schedule(chat) == 1


async def test_it_does_not_undo_a_rollback(chat):
    await like(chat.store, GARDEN)
    assert await run_schedule(chat) == 1
    await chat.store.learning.roll_back(SERVER)
    chat.now += DAY
    assert await run_schedule(chat) == 0


async def test_an_erased_model_is_relearned_from_what_is_left(chat):
    await put(chat.store, [voted({"bob": 1, "cat": 1, "dee": 1}) for _ in GARDEN], GARDEN)
    assert [bool((await retrain(chat)).promoted) for _ in range(2)] == [True, False]
    await chat.member("forget", "dee")
    assert await run_schedule(chat) == 1 and await has_learned(chat, NEW_GARDEN)


async def test_it_learns_from_the_newest_labels_only(chat, monkeypatch):
    monkeypatch.setattr(retraining, "MOST_SCHEDULED", len(GARDEN))
    await like(chat.store, OFFICE + GARDEN)
    await run_schedule(chat)
    (record,) = await chat.store.learning.history()
    assert "Left out 40 older than the newest 40." in history.details_of(record)
    assert await has_learned(chat, NEW_GARDEN)


async def test_what_the_release_learned_is_refitted_unasked(sqlite, classifier):
    write_release_database(sqlite)
    config = {"defaults": UNPACED, "retrain": {"every_hours": 0}, "retention_days": 36_500}
    async with Community(sqlite, classifier=classifier, **config) as chat:
        assert len(await history.set_aside_notes(chat.store, classifier)) == 3
        assert not await has_learned(chat, NEW_GARDEN) and not await has_learned(chat, NEW_OFFICE)

        assert await run_schedule(chat) == 3
        assert await has_learned(chat, NEW_GARDEN) and await has_learned(chat, NEW_OFFICE)
        states = await chat.store.servers.load([SERVER, "slack:s2"])
        operators = await LearnedModel.read(chat.store, states[SERVER].shared_model)
        assert operators.examples == {Detector.TWSS: dict.fromkeys(OFFICE, True)}

        assert await has_learned(chat, NEW_OFFICE, place=ELSEWHERE)
        (note,) = await history.set_aside_notes(chat.store, classifier)
        refusal, _ = await chat.store.learning.history("slack:s2")
        assert "slack:s2" in note and "without text" in str(history.details_of(refusal))
        models = chat.engine.scorer.models
        assert [(await models.for_server(at)).set_aside for at in states.values()] == [False, True]

        await chat.restart()
        assert await run_schedule(chat) == 0
