"""The whole default pipeline, from a toy data folder to a served model and its card."""

import json
import random
import shutil

import pytest

from classifiers.bert.heads import SENSITIVE
from classifiers.core import Classifier
from classifiers.errors import UserError
from tests.training import toy_world
from training import calibrate, judgements, stack
from training.bundle import train_default
from training.card import evaluate_card
from training.card.real_chat import UNJUDGED_FILE, real_chat_table
from training.data import DataFolder
from training.encoder import distillation, examples, screen, stages, teacher
from training.finetune import Recipe

JOKE, PLAIN = "it is so big and you push rod", "the old door closed on friday"


def room_texts():
    rng = random.Random(0)
    patterns = [toy_world.JOKE, *[toy_world.PLAIN] * 9] * 12
    return [" ".join(word for word, _ in toy_world.draw(each, rng)) for each in patterns]


def write_judgements(folder):
    """The judge accepts every set-up but the wet ones, and any mark on a Friday."""
    for name, accepts in {
        "joke": lambda text: "rod" in text and "wet" not in text,
        "sarcasm": lambda text: "friday" in text,
    }.items():
        rows = [f"{judgements.message_hash(text)}\t{2 * accepts(text)}" for text in room_texts()]
        (folder / f"{name}.tsv").write_text("\n".join(["hash\tgrade", *rows]))
    (folder / "release.tsv").write_text("hash\taction")
    return folder


@pytest.fixture(scope="module")
def data(toy_data, tmp_path_factory):
    root = shutil.copytree(toy_data.root, tmp_path_factory.mktemp("full") / "data")
    rows = [json.dumps({"text": f"{PLAIN} {at}", "label": at % 2}) for at in range(60)]
    sarcasm = (f"sarcasm/{name}" for name in (*examples.SARCASM_SETS, "twitter_test"))
    for name in (*sarcasm, "sensitive/dreaddit", "sensitive/isear"):
        toy_world.write_rows(root / f"{name}.jsonl.gz", rows)
    toy_world.write_rows(
        root / "twss/wild.jsonl.gz", [json.dumps({"text": JOKE, "quality": "clear"})]
    )
    talk = [
        json.dumps({"text": text, "conversation": at // 10, "time": at})
        for at, text in enumerate(room_texts())
    ]
    for name in ("rooms/train", "rooms/dev", "rooms/test", "support/test"):
        toy_world.write_rows(root / f"{name}.jsonl.gz", talk)
    return DataFolder(root)


@pytest.fixture(scope="module")
def toy_settings(toy_bert, tmp_path_factory):
    written = tmp_path_factory.mktemp("written")
    for file in examples.WRITTEN.rglob("*.txt"):
        short = written / file.relative_to(examples.WRITTEN)
        short.parent.mkdir(exist_ok=True)
        short.write_text("\n".join(file.read_text("utf-8").splitlines()[:10]), "utf-8")
    quick = Recipe(epochs=3, batch_size=32, learning_rate=0.01)
    with pytest.MonkeyPatch.context() as patch:
        for module, settings in {
            examples: {"WRITTEN": written},
            judgements: {"JUDGEMENTS": write_judgements(tmp_path_factory.mktemp("judged"))},
            teacher: {"PRETRAINED": toy_bert, "FROZEN_LAYERS": 0},
            stack: {"LOWEST_LOGIT": -100},
            distillation: {"UNLABELLED": {"chat/train": 10}},
            stages: {"PRETRAINED": toy_bert, "FOLDS": 2, "BASE": quick, "FOLD": quick},
            screen: {"WORD_WIDTH": 8, "RECIPE": quick},
            calibrate: {
                "ORDINARY_LINES": 10,
                "GUARD_CUTOFFS": dict.fromkeys(SENSITIVE, 50),
                "SCREEN_PASSES": {0: 0.5, 1: 0.5},
            },
        }.items():
            for name, value in settings.items():
                patch.setattr(module, name, value)
        yield


@pytest.fixture(scope="module")
def bundle(data, toy_bundle, toy_settings, tmp_path_factory):
    folder = shutil.copytree(toy_bundle, tmp_path_factory.mktemp("trained") / "bundle")
    train_default(data, folder, 0, "cpu")
    return folder


def test_the_trained_folder_serves_what_it_was_taught(bundle):
    joke, plain = Classifier.load("cpu", str(bundle)).classify([JOKE, PLAIN])
    assert plain.twss < 0.5 < joke.twss


def test_no_file_names_the_machine_that_made_it(bundle, toy_bert):
    for name in calibrate.BUNDLE_FILES:
        content = (bundle / name).read_bytes()
        assert b"site-packages" not in content
        assert toy_bert.encode() not in content


def test_the_card_is_measured_into_json_and_docs(bundle, data, tmp_path):
    page = tmp_path / "docs" / "card.md"
    page.parent.mkdir()
    page.write_text("<!-- table card-jokes -->\n<!-- end table -->\n")
    evaluate_card(data, tmp_path, Classifier.load("cpu", str(bundle)), seed=0, docs=page.parent)
    first_row = json.loads((tmp_path / "card-jokes.json").read_text())["rows"][0]
    assert f"{first_row['Result']['value']:.3f}" in page.read_text()
    assert (tmp_path / "calibration.png").read_bytes().startswith(b"\x89PNG")


def test_actions_that_nobody_judged_are_listed_without_scores(classifier, tmp_path):
    texts = ["It's too big, it will never fit in there", "The meeting moved to Tuesday"]
    for name in ("dev", "test"):
        rows = [json.dumps({"text": text}) for text in texts]
        toy_world.write_rows(tmp_path / f"rooms/{name}.jsonl.gz", rows)
    table = real_chat_table(DataFolder(tmp_path), {"Candidate": classifier}, tmp_path, 0)
    assert [row[-1] for row in table.rows] == [1, 0, 1, 0]
    listed = json.loads((tmp_path / UNJUDGED_FILE).read_text())
    assert listed == {
        "detector": "twss",
        "hash": judgements.message_hash(texts[0]),
        "text": texts[0],
    }


def test_the_default_model_needs_deviant_first(data, tmp_path):
    with pytest.raises(UserError, match="train all"):
        train_default(data, tmp_path, 0, "cpu")
