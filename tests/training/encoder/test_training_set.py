import math
import random
import re

import pytest

from classifiers.bert.heads import HEADS, JOKE, SARCASM
from classifiers.parts import MessageParts
from classifiers.spelling import Speller
from classifiers.text import prepare
from classifiers.verdict import Veto
from training.card.evaluator import written_rows
from training.encoder.examples import Example, written, written_examples
from training.encoder.training_set import as_inputs
from training.encoder.variations import longer_messages, swap_people
from training.judgements import JUDGEMENTS
from training.labels import LABELS, guard_targets


@pytest.fixture(scope="module")
def sentences():
    return list(written_examples())


def test_the_guards_test_set_shares_no_sentence_with_training(sentences):
    test = [MessageParts.of(row["text"]) for row in written_rows("guard_test")]
    trained_on = {(example.text, example.message.emoji) for example in sentences}
    assert len(test) >= 500
    assert not trained_on & {(message.words, message.emoji) for message in test}


@pytest.mark.parametrize(
    "file", sorted([*LABELS.glob("*.tsv"), *JUDGEMENTS.glob("*.tsv")]), ids=lambda file: file.name
)
def test_labels_hold_hashes_and_no_text(file):
    label = "|".join([*Veto, "twss", "sarcasm", r"[0-3](\.\d+)?"])
    _, *rows = file.read_text().splitlines()
    assert rows
    assert all(map(re.compile(rf"[0-9a-f]{{16}}\t(({label}) ?)*").fullmatch, rows))


def test_a_sentence_about_a_child_is_only_joined_to_a_plain_lead_in(sentences):
    about_children = {prepare(line) for line in written("guard/children")}
    chosen = [each for each in sentences if each.source != "guard" or each.text in about_children]
    joined = [each for each in longer_messages(chosen, random.Random(0)) if "joke" in each.known]
    lead_ins = tuple(map(prepare, written("lead_ins")))
    assert joined
    assert all(each.text.startswith(lead_ins) or each.text.endswith(lead_ins) for each in joined)


def test_swapping_people_keeps_the_grammar():
    swapped = {swap_people("he gave her the keys to her car", random.Random(n)) for n in range(9)}
    assert swapped == {"he gave her the keys to her car", "she gave him the keys to his car"}


def test_each_head_learns_positives_only_in_the_form_that_it_is_served():
    message, known = MessageParts.of("Oh GREAT!"), {"joke": 1.0, "sarcasm": 1.0}
    examples = [Example(message, source, known) for source in ("chat", "toned")]
    texts, (plain, toned) = as_inputs(examples, Speller(lambda word: 1), random.Random(0))
    assert texts == ["oh great", "oh ^great!"]
    assert plain[JOKE] == toned[SARCASM] == 1
    assert math.isnan(plain[SARCASM]) and math.isnan(toned[JOKE])


def test_a_grave_kind_is_no_negative_for_the_kinds_that_it_overlaps():
    targets = guard_targets({Veto.SELF_HARM}, knows_mood=True)
    assert set(HEADS[2:]) - set(targets) == {Veto.DISTRESS, Veto.TROUBLE}
    assert (targets[Veto.SELF_HARM], targets[Veto.QUARREL]) == (1, 0)
    assert Veto.QUARREL not in guard_targets(set(), knows_mood=False)
