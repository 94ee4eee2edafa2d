import shutil
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from classifiers.adaptation.reference import REFERENCE_FILE
from classifiers.core import Classifier
from classifiers.errors import UserError
from classifiers.explain import explain
from classifiers.manifest import BUNDLED, MANIFEST_FILE, Manifest
from classifiers.text import MAX_MESSAGE_CHARS
from classifiers.verdict import Detector, Veto

JOKE = "It's too big, it won't fit"
PLAIN = "The meeting moved to Tuesday"
SARCASM = "Oh great, another Monday morning meeting, just what I always wanted"


def acting(classifier, text):
    (verdict,) = classifier.classify([text])
    return {each for each in Detector if verdict.fires(each, classifier.default_threshold(each))}


@pytest.mark.parametrize(
    ("text", "detectors"),
    [(JOKE, {Detector.TWSS}), (PLAIN, set()), (SARCASM, {Detector.SARCASM})],
)
def test_plain_cases(classifier, text, detectors):
    assert acting(classifier, text) == detectors


def test_a_set_up_that_ends_a_longer_message_is_found_and_explained(classifier):
    message = f"We carried the wardrobe up three flights of stairs this morning. {JOKE}."
    assert acting(classifier, message) == {Detector.TWSS}
    lines = explain(classifier.classify([message])[0])
    assert lines[0] == f"Sentence: {JOKE}."
    assert lines[1].endswith("reads like a set-up")


@pytest.mark.parametrize(
    "text",
    [
        "I ordered the large desk but it's way too big, it won't fit",
        "IT'S TOOOO BIIIG, IT WONT FIT",
        "its too bigg, it wont fit",
    ],
)
def test_a_set_up_is_found_in_a_closing_clause_and_however_it_is_spelt(classifier, text):
    assert acting(classifier, text) == {Detector.TWSS}


def test_the_encoder_reads_only_a_few_windows_of_the_longest_message(classifier):
    counted = []

    class Counting:
        def run(self, tokens):
            counted.extend(map(len, tokens))
            return classifier.reader.encoder.network.run(tokens)

    encoder = replace(classifier.reader.encoder, network=Counting())
    watched = replace(classifier, reader=replace(classifier.reader, encoder=encoder))
    watched.classify([f"> {'a?' * 900}\n{'b!' * 900}. {JOKE}"])
    assert 100 < sum(counted) < 700


def test_each_detectors_version_follows_only_its_own_model(classifier):
    paper = Classifier.load("cpu", "paper")
    same = [paper.version_of(each) == classifier.version_of(each) for each in Detector]
    assert same == [False, True]


@pytest.mark.parametrize("text", [f"> {JOKE}\nAgreed", f"```\n{JOKE}\n```", f"`{JOKE}`"])
def test_quotes_and_code_are_not_the_authors_joke(classifier, text):
    assert acting(classifier, text) == set()


def test_style_and_batch_do_not_move_a_score(classifier):
    (alone,) = classifier.classify([JOKE])
    restyled = [JOKE.upper(), f"<@123> {JOKE}!!", f"{JOKE} 😂"]
    for verdict in classifier.classify([*restyled, SARCASM * 9, PLAIN])[:3]:
        assert verdict.twss == pytest.approx(alone.twss, abs=1e-4)


@pytest.mark.parametrize(
    "text",
    [
        "",
        "😂😂",
        "שלום עולם \u202eabc",
        "z" + "\u0301" * 3000,
        "a" * MAX_MESSAGE_CHARS,
        "\ufdfa" * MAX_MESSAGE_CHARS,
        *(
            unit * (MAX_MESSAGE_CHARS // len(unit))
            for unit in ("<@", "[a](", "`", ". ", "_ ", ":a")
        ),
    ],
    ids=lambda text: ascii(text[:6]),
)
def test_odd_messages_get_no_action(classifier, text):
    assert acting(classifier, text) == set()


@pytest.mark.parametrize("filler", ["Filler. " * 5000, "㈝" * 3900], ids=["long", "swelling"])
def test_a_message_past_the_limit_is_refused(classifier, filler):
    (verdict,) = classifier.classify([f"{filler}. {JOKE}"])
    assert (verdict.veto, verdict.twss) == (Veto.TOO_LONG, 0)
    assert "4,000 characters" in explain(verdict)[0]


@given(st.lists(st.text(max_size=80), max_size=4))
def test_every_text_gets_scores_from_zero_to_one(classifier, texts):
    verdicts = classifier.classify(texts)
    assert len(verdicts) == len(texts)
    assert all(0 <= verdict.score(each) <= 1 for verdict in verdicts for each in Detector)


@pytest.mark.parametrize("detector", Detector)
def test_rates_and_thresholds_are_inverses(classifier, detector):
    rare, eager = (classifier.threshold_for(detector, rate) for rate in (0.1, 10))
    assert eager < classifier.default_threshold(detector) < rare
    assert classifier.rate(detector, eager) == pytest.approx(10)


def test_the_paper_model_serves_behind_the_same_guard(classifier):
    paper = Classifier.load("cpu", "paper")
    joke, plain, grief = paper.classify([JOKE, PLAIN, "The funeral was so hard"])
    assert plain.twss < 0.5 < joke.twss
    assert joke.reasons
    assert grief.veto is Veto.DISTRESS
    assert paper.version != classifier.version


def test_the_bundle_is_small_and_holds_nothing_unlisted():
    files = list(BUNDLED.iterdir())
    listed = {*Manifest.load(BUNDLED).sha256, MANIFEST_FILE, REFERENCE_FILE}
    assert {file.name for file in files} == listed
    assert sum(file.stat().st_size for file in files) < 50e6


@pytest.mark.parametrize(
    ("name", "cause"), [("screen.onnx", "hash has changed"), ("manifest.json", "damaged")]
)
def test_a_corrupt_file_is_named(tmp_path, name, cause):
    folder = shutil.copytree(BUNDLED, tmp_path / "models")
    (folder / name).write_bytes(b"torn")
    with pytest.raises(UserError, match=f"{name}.*{cause}"):
        Classifier.load("cpu", str(folder))


def test_an_unknown_model_name_lists_the_choices():
    with pytest.raises(UserError, match='"default", "paper" or a folder'):
        Classifier.load("cpu", "papers")
