import pytest

from classifiers.deviant.phrases import Parts
from tests.training.toy_world import tagged


@pytest.mark.parametrize(
    ("sentence", "phrases"),
    [
        ("i/PRP stuck/VBD it/PRP in/RP", ["i stuck it"]),
        ("she/PRP pushed/VBD hard/RB", ["pushed"]),
        ("you/PRP really/RB tried/VBD hard/RB", ["you really tried"]),
        ("hold/VB the/DT big/JJ ladder/NN", ["hold big NN"]),
        ("sam/NNP ,/, use/VB 2/CD hands/NNS", ["NNP use CD hands"]),
        ("condoms/VBZ help/VBP me/PRP", ["SN help me"]),
        ("i/PRP want/VBP to/TO see/VB it/PRP grow/VB", ["i want to see it"] * 2 + ["it grow"]),
        ("i/PRP left/VBD ./. dogs/NNS bark/VBP", ["i left", "NN bark"]),
        ("so/RB big/JJ", []),
    ],
)
def test_a_verb_phrase_runs_between_the_nearest_nouns_or_pronouns(sentence, phrases):
    assert list(Parts.of(tagged(sentence)).verb_phrases) == phrases


def test_only_the_adjectives_just_before_a_noun_modify_it():
    parts = Parts.of(tagged("nice/JJ ,/, dude/NN a/DT long/JJ ,/, hard/JJ day/NN is/VBZ bad/JJ"))
    assert set(parts.modifiers) == {("day", "long"), ("day", "hard")}
    assert parts.adjectives == ("nice", "long", "hard", "bad")
