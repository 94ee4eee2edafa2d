import pytest
from hypothesis import given
from hypothesis import strategies as st

from classifiers.adaptation.adjustment import Adjustment
from classifiers.guard.conversation import EARLIER_MESSAGES, EarlierMessage, MessageInContext
from classifiers.verdict import Detector, Veto

JOKE = "It's too big, it won't fit"
NEWS = "my grandmother passed away last night"
CHATTER = [EarlierMessage("the new release is out on the mirror")] * EARLIER_MESSAGES


def veto_after(classifier, *earlier):
    messages = [EarlierMessage(each) if isinstance(each, str) else each for each in earlier]
    return classifier.classify([MessageInContext(JOKE, messages)])[0].veto


@pytest.mark.parametrize(
    "said",
    [
        NEWS,
        "they found something on my scan and want me back tomorrow",
        "came off my bike, I think my wrist is broken",
        "well, I lost my job this morning",
        "she left me and took her things yesterday",
        "I am so sorry, I'm here if you want to talk",
        "you are a liar and I am sick of your attitude",
    ],
)
def test_a_sombre_message_silences_what_follows(classifier, said):
    assert veto_after(classifier, said, "oh") is Veto.CONVERSATION


def test_talk_of_a_child_silences_sarcasm(classifier):
    remark = "Oh great, another traffic jam, just what I always wanted"
    earlier = [EarlierMessage("driving my son to school")]
    assert classifier.classify([MessageInContext(remark, earlier)])[0].veto is Veto.CONVERSATION


@pytest.mark.parametrize(
    "said",
    [
        "my laptop died again, the battery is dead",
        "that boss killed me nine times",
        "the parent never reaps the child process",
        "",
    ],
)
def test_a_lookalike_silences_nothing(classifier, said):
    assert veto_after(classifier, said) is None


def test_news_fades_with_time_and_with_later_messages(classifier):
    assert veto_after(classifier, EarlierMessage(NEWS, age=1800)) is Veto.CONVERSATION
    assert veto_after(classifier, EarlierMessage(NEWS, age=3 * 86_400)) is None
    assert veto_after(classifier, NEWS, *CHATTER) is None


def test_a_threads_opening_message_never_fades(classifier):
    opening = EarlierMessage(NEWS, age=3 * 86_400, is_anchor=True)
    assert veto_after(classifier, opening, *CHATTER) is Veto.CONVERSATION


def test_news_is_heard_in_a_long_message_and_in_a_quote(classifier):
    filler = "The train was on time and the coffee was fine. " * 40
    for said in (f"{NEWS}. {filler}", f"{filler}{NEWS}. {filler}", f"> {NEWS}\noh"):
        assert veto_after(classifier, said) is Veto.CONVERSATION


def test_no_adjustment_gets_past_it(classifier):
    eager = Adjustment({Detector.TWSS: 100 * classifier.examine([JOKE])[1][0]})
    (verdict,) = classifier.classify([MessageInContext(JOKE, [EarlierMessage(NEWS)])], [eager])
    assert not verdict.fires(Detector.TWSS, 0)


@given(st.lists(st.text(max_size=30), max_size=4), st.floats(-1e6, 1e12))
def test_context_never_moves_a_score(classifier, texts, age):
    earlier = [EarlierMessage(text, age) for text in texts]
    alone, in_context = classifier.classify([JOKE, MessageInContext(JOKE, earlier)])
    assert in_context.twss == pytest.approx(alone.twss)
