import asyncio
import dataclasses

import pytest

from bot.config import Config
from bot.learning import retraining
from bot.learning.cache import ModelCache
from bot.store import schema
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
    retrain,
)
from tests.bot.stand_ins import JOKE, PLAIN


def examples(texts, detector=Detector.TWSS):
    return {detector: dict.fromkeys(texts, True)}


async def scored(chat, lines):
    """Return verdicts as the server's models give them, and those models' versions."""
    model = await chat.engine.scorer.models.for_server(await chat.engine.states.reload(SERVER))
    return chat.classifier.classify(lines, [model.adjustment] * len(lines)), model.versions


def after_each_fit(monkeypatch, happening):
    try_candidate = retraining.try_candidate

    async def interrupted(*arguments):
        figures = await try_candidate(*arguments)
        await happening()
        return figures

    monkeypatch.setattr(retraining, "try_candidate", interrupted)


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
    assert not await has_learned(chat, NEW_GARDEN)
    result = await retrain(chat)
    before, after = result.trials[Detector.TWSS].recall
    assert result.promoted and after == pytest.approx(before, abs=1e-4)
    assert await has_learned(chat, NEW_GARDEN) and await chat.replies_to(JOKE)
    verdicts, _ = await scored(chat, NEW_GARDEN)
    assert "learned from feedback" in str(verdicts)
    assert not await chat.replies_to(PLAIN)
    assert not await has_learned(chat, NEW_GARDEN, place=ELSEWHERE)


async def test_another_process_follows_a_promotion_and_a_rollback(database, classifier):
    one, other = (Community(database, classifier=classifier, defaults=UNPACED) for _ in range(2))
    async with one, other:
        await like(one.store, GARDEN)
        retraining, heard = asyncio.create_task(retrain(one)), []
        while not retraining.done():
            heard += [await bot.replies_to(JOKE) for bot in (one, other)]
        assert all(heard) and retraining.result().promoted
        await other.engine.states.refresh()
        assert await has_learned(other, NEW_GARDEN)
        await one.store.learning.roll_back(SERVER)
        await other.engine.states.refresh()
        assert not await has_learned(other, NEW_GARDEN)


async def test_a_server_builds_on_the_operator_and_each_rolls_back_alone(chat):
    shared = (await retrain(chat, examples(OFFICE))).promoted
    assert await has_learned(chat, NEW_OFFICE, place=ELSEWHERE)
    await like(chat.store, GARDEN)
    own = (await retrain(chat)).promoted
    assert await has_learned(chat, NEW_OFFICE) and await has_learned(chat, NEW_GARDEN)
    versions = {(row.model_version, row.learned_model) for row in await chat.rows("actions")}
    assert (f"{chat.classifier.version_of(Detector.TWSS)}+{shared}", own) in versions
    state, models = await chat.engine.states.reload(SERVER), chat.engine.scorer.models
    assert (await models.for_server(state)).adjustment is (
        await models.for_server(state)
    ).adjustment
    await chat.store.learning.roll_back("*")
    await chat.engine.states.refresh()
    assert not await has_learned(chat, NEW_OFFICE)
    assert [row.id for row in await chat.rows("models") if row.status == "active"] == [own]
    await retrain(chat)
    assert await has_learned(chat, GARDEN[:7])


async def test_each_detector_is_learned_and_versioned_apart(chat):
    await retrain(chat, examples(GARDEN))
    _, versions = await scored(chat, NEW_OFFICE)
    # The default threshold is so strict that 40 examples may not carry a message over it.
    eager = {"threshold": round(chat.classifier.threshold_for(Detector.SARCASM, 10), 6)}
    chat.config = Config(database=chat.config.database, defaults=UNPACED, sarcasm=eager)
    assert (await retrain(chat, examples(OFFICE, Detector.SARCASM))).promoted
    verdicts, later = await scored(chat, NEW_OFFICE)
    assert max(each.sarcasm for each in verdicts) > eager["threshold"]
    assert [later[at] == versions[at] for at in Detector] == [True, False]

    rescaled = chat.classifier.manifest.sarcasm.model_copy(update={"intercept": -1.234})
    manifest = chat.classifier.manifest.model_copy(update={"sarcasm": rescaled})
    other = ModelCache(chat.store, dataclasses.replace(chat.classifier, manifest=manifest))
    model = await other.for_server(await chat.engine.states.reload(SERVER))
    assert list(model.adjustment.weights) == [Detector.TWSS]
    assert model.versions[Detector.TWSS] == versions[Detector.TWSS]


async def test_a_second_lesson_beats_a_model_that_knows_the_first_by_heart(chat):
    await like(chat.store, GARDEN)
    first = await retrain(chat)
    again = await retrain(chat)
    assert "no fewer mistakes" in again.lines()[1] and not again.promoted
    await like(chat.store, OFFICE)
    second = await retrain(chat)
    assert await chat.store.learning.roll_back(SERVER) == (second.promoted, first.promoted)


async def test_calling_all_chat_a_joke_does_not_make_the_bot_noisy(chat, classifier):
    ordinary = (classifier.folder / "ordinary.txt").read_text(encoding="utf-8").splitlines()
    result = await retrain(chat, examples(ordinary[:400]))
    before, after = result.trials[Detector.TWSS].false_alarms
    assert after <= 1.5 * before or not result.promoted


async def test_a_refusal_is_stored_with_its_figures(chat):
    result = await retrain(chat, {Detector.TWSS: dict.fromkeys(OFFICE, False)})
    assert result.lines()[1].startswith("Jokes: refused, as it makes no fewer mistakes. It gets 0")
    assert [(row.status, row.blob) for row in await chat.rows("models")] == [("refused", None)]


async def test_what_is_left_out_is_counted_with_its_reason(chat):
    await like(chat.store, GARDEN[:3], author="shy")
    await like(chat.store, [None, None, PLAIN, PLAIN.upper(), "My mum died last night"])
    await chat.member("optout", "shy")
    assert sorted((await retrain(chat)).lines()) == [
        "Left out 1 for jokes, as learning takes at least 20.",
        "Left out 1 that have no words, or that the bot would never joke about.",
        "Left out 1 that repeat a later text.",
        "Left out 2 without text, as learning was off or the text was erased or expired.",
        "Left out 3 by members who have since opted out.",
        "Nothing changed.",
    ]


async def test_discord_text_needs_permission_even_if_it_was_stored_with_it(chat):
    await like(chat.store, GARDEN, server="discord:1")
    assert "40 from Discord" in (await retrain(chat)).lines()[1]
    chat.config = Config(database=chat.config.database, discord={"training_permitted": True})
    assert (await retrain(chat)).promoted


@pytest.mark.parametrize(
    ("command", "member"), [("forget", "ann"), ("forget", "bob"), ("optout", "ann")]
)
async def test_what_is_withdrawn_during_a_retraining_is_never_stored(
    chat, monkeypatch, command, member
):
    await like(chat.store, GARDEN)
    after_each_fit(monkeypatch, lambda: chat.member(command, member))
    assert not (await retrain(chat)).promoted
    assert await chat.rows("models") == []


async def test_changes_that_do_not_matter_restart_nothing(chat, monkeypatch):
    await like(chat.store, GARDEN)
    fits = []

    async def bustle():
        fits.append(await chat.admin("cooldown 5"))
        for command, member in (("optin", "ann"), ("optout", "zed"), ("forget", "zed")):
            await chat.member(command, member)

    after_each_fit(monkeypatch, bustle)
    assert (await retrain(chat)).promoted and len(fits) == 1


@pytest.mark.parametrize("member", ["ann", "bob"])
async def test_forgetting_erases_the_model_even_after_its_text_is_gone(chat, member):
    await like(chat.store, GARDEN)
    await retrain(chat)
    await chat.store.erasure.expire(chat.now, 0)
    await chat.member("forget", "zed")
    assert await chat.rows("texts") == [] and await has_learned(chat, NEW_GARDEN)
    await chat.member("forget", member)
    assert [row.blob for row in await chat.rows("models")] == [None]
    assert not await has_learned(chat, NEW_GARDEN)
    assert await chat.store.learning.roll_back(SERVER) == (None, None)


async def test_a_damaged_model_is_set_aside(chat):
    await retrain(chat, examples(GARDEN))
    async with chat.store.database.write(SERVER) as connection:
        await connection.execute(schema.models.update().values(blob=b"rubbish"))
    assert await chat.replies_to(JOKE) and not await has_learned(chat, NEW_GARDEN)
