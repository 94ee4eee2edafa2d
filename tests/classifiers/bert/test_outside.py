import pytest
import torch
from transformers import AutoTokenizer, BertForSequenceClassification

from classifiers.bert.outside import OutsideSarcasm
from classifiers.core import Classifier
from classifiers.errors import UserError
from classifiers.verdict import Detector, Veto
from tests.training.toy_world import write_bert

TEXT = "the meeting moved on tuesday"


@pytest.fixture(scope="module")
def headless(tmp_path_factory):
    return write_bert(tmp_path_factory.mktemp("bert"))


def save_classifier(headless, folder, labels):
    """Return the probabilities that transformers itself gives TEXT."""
    model = BertForSequenceClassification.from_pretrained(
        headless, id2label=dict(enumerate(labels))
    )
    tokenizer = AutoTokenizer.from_pretrained(headless)
    model.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    with torch.no_grad():
        return model(**tokenizer(TEXT, return_tensors="pt")).logits.softmax(1)[0].tolist()


@pytest.mark.parametrize(
    ("labels", "column"),
    [(["LABEL_0", "LABEL_1"], 1), (["irony", "non_irony"], 0), (["not_sarcastic", "sarcastic"], 1)],
)
def test_it_reports_the_models_own_probability(headless, tmp_path, labels, column):
    expected = save_classifier(headless, tmp_path, labels)[column]
    found = OutsideSarcasm(str(tmp_path), "cpu").probabilities([TEXT, "door " * 900])
    assert found[0] == pytest.approx(expected, abs=1e-5)


def test_it_serves_rarely_and_behind_the_guard(headless, tmp_path):
    expected = save_classifier(headless, tmp_path, ["sincere", "sarcastic"])[1]
    classifier = Classifier.load("cpu", sarcasm_model=str(tmp_path))
    plain, grief = classifier.classify([TEXT, "Oh great, another funeral"])
    assert plain.sarcasm == pytest.approx(expected, abs=1e-5)
    assert grief.veto is Veto.DISTRESS
    threshold = classifier.default_threshold(Detector.SARCASM)
    assert threshold > classifier.threshold_for(Detector.SARCASM, 500)


def test_unusable_models_are_refused(headless, tmp_path):
    with pytest.raises(UserError, match="cannot be loaded"):
        OutsideSarcasm(str(tmp_path), "cpu")
    with pytest.raises(UserError, match="no trained classifier head"):
        OutsideSarcasm(headless, "cpu")
    save_classifier(headless, tmp_path, ["sad", "calm", "glad"])
    with pytest.raises(UserError, match="sad, calm, glad"):
        OutsideSarcasm(str(tmp_path), "cpu")
