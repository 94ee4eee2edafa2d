import random
import re

import numpy as np
import pytest

from classifiers.bert.heads import HEADS
from classifiers.text import prepare
from classifiers.verdict import Veto
from training.card.scored import written_rows
from training.encoder.examples import LABELS, Example, written, written_examples
from training.encoder.lessons import blended
from training.encoder.variations import longer_messages, swap_people


@pytest.fixture(scope="module")
def sentences():
    return list(written_examples())


def test_the_guards_test_set_shares_no_sentence_with_training(sentences):
    test = {prepare(row["text"]) for row in written_rows("guard_test")}
    assert len(test) >= 300
    assert not test & {example.text for example in sentences}


def test_labels_hold_hashes_and_no_text():
    kinds = "|".join(Veto)
    _, *rows = LABELS.read_text().splitlines()
    assert all(re.fullmatch(rf"[0-9a-f]{{16}}\t[012]\t[01]\t(({kinds}) ?)*", row) for row in rows)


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


def test_the_teacher_softens_a_label_but_never_a_veto():
    example = Example("text", "guard", {"joke": 1.0, Veto.DISTRESS: 1.0})
    targets = dict(zip(HEADS, blended([example], np.zeros((1, len(HEADS))))[0], strict=True))
    assert (targets["joke"], targets["sarcasm"], targets[Veto.DISTRESS]) == (0.75, 0.5, 1)
