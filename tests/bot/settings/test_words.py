import pytest

from bot.settings.words import contains_any

WORDS = ["café", "big deal", "🍆", "Acme"]


@pytest.mark.parametrize(
    "text",
    [
        "the CAFE",
        "cafe\u0301s",
        "Acme's box",
        "_acme_",
        "a**cm**e",
        "ac\u200bme",
        "\uff41cme",
        "big,\n deal",
        "big-deal",
        "so🍆\ufe0f",
        "&lt;acme&gt;",
        "acme_corp",
    ],
)
def test_a_word_is_found_however_it_is_written(text):
    assert contains_any(text, WORDS)


@pytest.mark.parametrize("text", ["cafeteria", "big ideal", "deal big", "placme", ""])
def test_part_of_a_word_or_phrase_is_not_a_match(text):
    assert not contains_any(text, WORDS)


def test_a_text_past_the_limit_counts_as_excluded_without_a_search():
    assert contains_any("x" * 4001, WORDS) and not contains_any("x" * 4000, WORDS)
