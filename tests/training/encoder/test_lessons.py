import random
import re

import pytest

from classifiers.text import prepare
from classifiers.verdict import Veto
from training.card.scored import written_rows
from training.encoder.examples import LABELS, Example, written, written_examples
from training.encoder.lessons import as_plain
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
    pattern = re.compile(rf"[0-9a-f]{{16}}\t[012]\t[01](\.\d+)?\t(({kinds}) ?)*")
    assert all(map(pattern.fullmatch, rows))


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


def test_chat_taken_as_negatives_keeps_what_is_known_of_it():
    grief = Example("text", "chat", {Veto.DISTRESS: 1.0})
    assert as_plain([grief], only="joke")[0].known == {"joke": 0, Veto.DISTRESS: 1}
    known = as_plain([grief])[0].known
    assert (known["sarcasm"], known[Veto.HATE], known[Veto.DISTRESS]) == (0, 0, 1)
