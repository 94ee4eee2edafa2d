import pytest
from hypothesis import given
from hypothesis import strategies as st

from classifiers.deviant.tokens import MAX_WORD_CHARS, tokenise


@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        ("it's big, it won't fit", "it 's big , it wo n't fit"),
        ("i’ve tried... can't", "i 've tried ... ca n't"),
        ("im sure you dont wanna", "i m sure you do nt wan na"),
        ("the plant is well and hers", "the plant is well and hers"),
        ("a well-made 3.5 at 10:30", "a well - made 3.5 at 10:30"),
        ("o" * 500, "o" * MAX_WORD_CHARS),
    ],
)
def test_splits_like_the_treebank(text, tokens):
    assert tokenise(text) == tokens.split()


@given(st.text("adimnost' .,-1é", max_size=MAX_WORD_CHARS))
def test_only_spaces_are_lost(text):
    assert "".join(tokenise(text)) == text.replace(" ", "")
