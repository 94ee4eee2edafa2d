import asyncio
import dataclasses
import logging

import pytest

from bot import service
from bot.commands.switches import TRIALS
from bot.config import Config
from bot.learning.trainer import AdjustmentTrainer
from bot.store import open_store, schema
from classifiers.verdict import Detector
from tests.bot.community import ELSEWHERE, Community
from tests.bot.learning.lessons import GARDEN, NEW_GARDEN, NEW_OFFICE, OFFICE, SERVER, like, retrain
from tests.bot.stand_ins import JOKE, PLAIN, NotingPlatform

UNPACED = {"enabled": "jokes", "cooldown": 0, "cap": "off"}


def examples(texts, detector=Detector.TWSS):
    return {detector: dict.fromkeys(texts, True)}


@pytest.fixture
async def chat(sqlite, classifier):
    async with Community(sqlite, classifier=classifier, defaults=UNPACED) as community:
        await community.admin("learning on")
        yield community


async def test_members_teach_their_own_server_and_no_other(chat):
    for text in GARDEN:
        message = await chat.say(text)
        for member in ("bob", "cat"):
            await chat.flag(message, member)
    assert not await chat.replies_to(NEW_GARDEN)
    result = await retrain(chat)
    before, after = result.summary.trials[Detector.TWSS].recall
    assert result.promoted and after == pytest.approx(before)
    assert await chat.replies_to(NEW_GARDEN) and await chat.replies_to(JOKE)
    assert "learned from feedback" in await chat.member(f"test {NEW_GARDEN}")
    assert not await chat.replies_to(PLAIN)
    assert not await chat.replies_to(NEW_GARDEN, place=ELSEWHERE)


async def test_another_process_follows_a_promotion_and_a_rollback(database, classifier):
    one, other = (Community(database, classifier=classifier, defaults=UNPACED) for _ in range(2))
    async with one, other:
        await like(one.store, GARDEN)
        retraining, heard = asyncio.create_task(retrain(one)), []
        while not retraining.done():
            heard += [await bot.replies_to(JOKE) for bot in (one, other)]
        assert all(heard) and retraining.result().promoted
        await other.engine.states.refresh()
        assert await other.replies_to(NEW_GARDEN)
        await one.store.learning.roll_back(SERVER)
        await other.engine.states.refresh()
        assert not await other.replies_to(NEW_GARDEN)


async def test_a_server_builds_on_the_operator_and_each_rolls_back_alone(chat):
    shared = (await retrain(chat, examples(OFFICE))).promoted
    assert await chat.replies_to(NEW_OFFICE, place=ELSEWHERE)
    await like(chat.store, GARDEN)
    own = (await retrain(chat)).promoted
    assert await chat.replies_to(NEW_OFFICE) and await chat.replies_to(NEW_GARDEN)
    editions = {(row.model_version, row.learned_model) for row in await chat.rows("actions")}
    assert (f"{chat.classifier.version}+{shared}", own) in editions
    await chat.store.learning.roll_back("*")
    await chat.engine.states.refresh()
    assert not await chat.replies_to(NEW_OFFICE)
    assert [row.id for row in await chat.rows("models") if row.status == "active"] == [own]
    await retrain(chat)
    assert await chat.replies_to(GARDEN[0])


async def test_sarcasm_learns_too_and_leaves_the_jokes_as_they_were(chat):
    await retrain(chat, examples(GARDEN))
    assert (await retrain(chat, examples(OFFICE, Detector.SARCASM))).promoted
    await chat.admin("enable both")
    marked = [await chat.say(text) for text in (NEW_OFFICE, TRIALS[Detector.SARCASM])]
    assert chat.platform.reactions == [(message.id, "🙃") for message in marked]
    assert await chat.replies_to(NEW_GARDEN)


async def test_a_second_lesson_beats_a_model_that_knows_the_first_by_heart(chat):
    await like(chat.store, GARDEN)
    first = await retrain(chat)
    again = await retrain(chat)
    assert "no fewer mistakes" in again.lines()[-2] and not again.promoted
    await like(chat.store, OFFICE)
    second = await retrain(chat)
    assert await chat.store.learning.roll_back(SERVER) == (second.promoted, first.promoted)


async def test_calling_all_chat_a_joke_is_refused_with_figures(chat, classifier):
    ordinary = (classifier.folder / "ordinary.txt").read_text(encoding="utf-8").splitlines()
    result = await retrain(chat, examples(ordinary[:400]))
    assert not result.promoted and "refused" in result.lines()[-2]
    assert [(row.status, row.blob) for row in await chat.rows("models")] == [("refused", None)]


async def test_what_is_left_out_is_counted_with_its_reason(chat):
    await like(chat.store, GARDEN[:3], author="shy")
    await like(chat.store, [None, None, PLAIN, PLAIN.upper(), "My mum died last night"])
    await chat.member("optout", "shy")
    assert sorted((await retrain(chat)).lines()) == [
        "Left out 1 for twss, as learning takes at least 20.",
        "Left out 1 that have no words, or that the guard vetoes.",
        "Left out 1 that repeat a later text.",
        "Left out 2 without text, as learning was off or the text was erased.",
        "Left out 3 by members who have since opted out.",
        "Nothing changed.",
    ]


async def test_discord_text_needs_permission_even_if_it_was_stored_with_it(chat):
    await like(chat.store, GARDEN, server="discord:1")
    assert "40 from Discord" in (await retrain(chat)).lines()[0]
    chat.config = Config(database=chat.config.database, discord={"training_permitted": True})
    assert (await retrain(chat)).promoted


async def test_text_forgotten_during_a_retraining_never_ships(chat, monkeypatch):
    await like(chat.store, GARDEN)
    teach = AdjustmentTrainer.train

    async def teach_then_forget(*arguments):
        taught = await teach(*arguments)
        await chat.member("forget", "ann")
        return taught

    monkeypatch.setattr(AdjustmentTrainer, "train", teach_then_forget)
    assert not (await retrain(chat)).promoted
    assert await chat.rows("models") == []


async def test_forgetting_erases_the_model_beyond_rollback(chat):
    await like(chat.store, GARDEN)
    await retrain(chat)
    await chat.member("forget", "ann")
    assert not await chat.replies_to(NEW_GARDEN)
    assert await chat.store.learning.roll_back(SERVER) == (None, None)


async def test_after_an_upgrade_models_are_set_aside_until_refitted(chat, caplog):
    await like(chat.store, GARDEN)
    await retrain(chat, examples(OFFICE))
    manifest = chat.classifier.manifest.model_copy(update={"format": 0})
    chat.classifier = dataclasses.replace(chat.classifier, manifest=manifest)
    await chat.restart()
    with caplog.at_level(logging.WARNING):
        assert not await chat.replies_to(NEW_GARDEN) and not await chat.replies_to(NEW_OFFICE)
    assert caplog.text.count("set aside") == 2
    await retrain(chat, lazily=True)
    assert await chat.replies_to(NEW_GARDEN) and await chat.replies_to(NEW_OFFICE)


async def test_a_damaged_model_is_set_aside(chat):
    await retrain(chat, examples(GARDEN))
    async with chat.store.database.write(SERVER) as connection:
        await connection.execute(schema.models.update().values(blob=b"rubbish"))
    assert await chat.replies_to(JOKE) and not await chat.replies_to(NEW_GARDEN)


async def test_the_schedule_does_not_undo_a_rollback(chat):
    await like(chat.store, GARDEN)
    assert (await retrain(chat, lazily=True)).promoted
    await chat.store.learning.roll_back(SERVER)
    assert await retrain(chat, lazily=True) is None


async def test_run_retrains_on_its_schedule(sqlite, classifier):
    config = Config(database=sqlite, retrain={"every_hours": 1})
    async with open_store(sqlite) as store:
        await like(store, GARDEN)
        async with service.running(service.serve(config, classifier, [NotingPlatform])):
            async with asyncio.timeout(60):
                while not (history := await store.learning.history()):  # noqa: ASYNC110
                    await asyncio.sleep(0.05)
    assert history[0].status == "active"
