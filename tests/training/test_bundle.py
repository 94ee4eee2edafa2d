"""The whole default pipeline, from a toy data folder to a served model and its card."""

import json
import shutil

import pytest

from classifiers.core import Classifier
from classifiers.errors import UserError
from tests.training import toy_world
from training import calibrate
from training.bundle import train_default
from training.card import evaluate_card
from training.data import DataFolder
from training.encoder import examples, screen, stages
from training.finetune import Recipe

JOKE, PLAIN = "it is so big and you push rod", "the old door closed on friday"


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
            stages: {"PRETRAINED": toy_bert, "FOLDS": 2, "STUDYING": quick, "FOLDING": quick},
            screen: {"WORD_WIDTH": 8, "RECIPE": quick},
            calibrate: {"ORDINARY_LINES": 10},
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


def test_the_default_model_needs_deviant_first(data, tmp_path):
    with pytest.raises(UserError, match="train all"):
        train_default(data, tmp_path, 0, "cpu")
