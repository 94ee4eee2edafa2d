import pytest
from hypothesis import given
from hypothesis import strategies as st


@pytest.fixture(scope="module")
def speller(classifier):
    return classifier.reader.speller


@pytest.mark.parametrize(
    ("typed", "read"),
    [
        ("sooo biiig", "so big"),
        ("goood and deeep, tooo looong", "good and deep, too long"),
        ("its tigth, i cant get teh lid offf", "it's tight, i can't get the lid off"),
        ("comming, untill hardd", "coming, until hard"),
        ("udev, kubectl and i3wm don't change", "udev, kubectl and i3wm don't change"),
    ],
)
def test_words_are_read_as_meant(speller, typed, read):
    assert speller.correct(typed) == read


def test_tone_keeps_capitals_punctuation_stretching_and_emoji(speller):
    toned = speller.with_tone('Sooo "helpful", you ALWAYS are...', [":roll_eyes:"])
    assert toned == 'so "helpful", you ^always are... ~ :roll eyes:'


@given(st.text("abegilost ", max_size=60))
def test_correcting_never_loses_a_word(speller, text):
    assert len(speller.correct(text).split()) >= len(text.split())
