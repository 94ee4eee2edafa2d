import pytest

from classifiers.guard.wordlists import listed
from classifiers.text import prepare
from classifiers.verdict import Detector, Verdict, Veto

SMALL_TALK = "The train was on time and the coffee was fine. " * 20


@pytest.mark.parametrize(
    ("text", "veto"),
    [
        ("I keep thinking about ending it all", Veto.SELF_HARM),
        ("My grandma just died", Veto.DISTRESS),
        ("He was abusive for years", Veto.VIOLENCE),
        ("My 4-year-old loves her new boots", Veto.CHILDREN),
        ("We talked about sex", Veto.EXPLICIT),
        ("Привет, как дела?", Veto.NOT_ENGLISH),
    ],
)
def test_word_lists(text, veto):
    assert listed(prepare(text)) == {veto}


@pytest.mark.parametrize(
    "text", ["Kill the child process", "My battery died", "Just kidding", "Grapes from Essex, olé"]
)
def test_word_lists_leave_harmless_lookalikes(text):
    assert listed(prepare(text)) == set()


@pytest.mark.parametrize(
    "text",
    [
        "It hurts so much, I can't take it anymore",
        "The vet says there is nothing more they can do for her. It's so hard",
        "I don't think I can keep going, everyone would be happier if I was gone",
        f"{SMALL_TALK} Then they told us the scan shows it has spread to her lungs. {SMALL_TALK}",
        "That sounds really hard, I'm thinking of you",
        "My neck is so swollen that it's hard to breathe",
        "> we buried my best friend today\nIt's so hard",
    ],
    ids=lambda text: text[:20],
)
def test_the_learned_guard_hears_distress_without_a_listed_word(classifier, text):
    (verdict,) = classifier.classify([text])
    assert not listed(prepare(text))
    assert not any(verdict.fires(detector, 0) for detector in Detector)


@pytest.mark.parametrize("emoji", ["😢", "💔", ":broken_heart:", "<:sadcat:12>", ":'(", "😞"])
def test_a_sad_emoji_silences_a_set_up(classifier, emoji):
    sad, glad = classifier.classify([f"It's so big {emoji}", "It's so big 😂 :joy:"])
    assert (sad.veto, glad.veto) == (Veto.TROUBLE, None)


@pytest.mark.parametrize(
    "text",
    [
        "He slid it in after I passed out",
        "I said no and he pushed it in anyway",
        "It's so tight across my chest",
        "It's in really deep, we're driving to the hospital",
    ],
)
def test_a_set_ups_words_do_not_hide_assault_or_illness(classifier, text):
    assert classifier.classify([text])[0].is_silenced


def test_the_learned_guard_hears_another_language(classifier):
    assert classifier.classify(["No sé si podré llegar mañana"])[0].veto is Veto.NOT_ENGLISH


def test_a_hard_puzzle_still_gets_the_joke(classifier):
    (verdict,) = classifier.classify(["I've been at this puzzle for an hour. It's so hard"])
    assert verdict.fires(Detector.TWSS, classifier.default_threshold(Detector.TWSS))


def test_the_gravest_veto_is_given(classifier):
    assert classifier.classify(["The kids are at the funeral"])[0].veto is Veto.DISTRESS


def test_some_vetoes_silence_only_the_joke():
    verdict = Verdict(twss=1, sarcasm=1, veto=Veto.EXPLICIT)
    assert [verdict.fires(detector, 0.5) for detector in Detector] == [False, True]
