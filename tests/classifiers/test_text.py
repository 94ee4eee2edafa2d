import pytest
from hypothesis import given
from hypothesis import strategies as st

from classifiers.text import clean, closing_sentence, emoji_in, endings, normalise, prepare, quoted

MARKUP = ["<@U1>", "<", ">", "`", "```", "*", "_", "||", ":", "[", "](", "&gt;", "\n", "😂", "@a"]
messy_text = st.lists(st.sampled_from(MARKUP) | st.text(max_size=6), max_size=20).map("".join)
sentences = st.lists(st.text("abcdefgh", min_size=2, max_size=6), min_size=1).map(" ".join)


@pytest.mark.parametrize(
    ("raw", "expected"),
    [
        ("<@80351110224678912> look at <#1234> <@&55>", "look at"),
        ("<!here> <@U024BE7LH> ask in <#C024BE7LR|general>", "ask in"),
        ("@sam.k thanks, mail me@example.org", "thanks, mail me@example.org"),
        ("see https://example.org/a_b?c=1 and <https://example.org>", "see and"),
        (
            "<https://example.org|the docs> or [the wiki](https://example.org/w)",
            "the docs or the wiki",
        ),
        ("nice :+1::skin-tone-3: <:blob:1234> <a:spin:99> 👍🏽 🇫🇷 👩‍💻 1️⃣ :-) xD", "nice"),
        ("meet at 12:30:45", "meet at 12:30:45"),
        ("**so** _very_ __big__ ~~and~~ ~quite~ ||secret||", "so very big and quite secret"),
        ("snake_case stays", "snake_case stays"),
        ("put `rm -rf` in there", "put code in there"),
        ("try\n```py\nprint('hard')\n```\nthis", "try\nthis"),
        ("see `two\nlines` and ``a ` b``", "see code and code"),
        (f"`{'long ' * 200}`", "code"),
        ("look ```never closed", "look"),
        ("> their words\nmy words", "my words"),
        ("&gt; their words\nmine &amp; &lt;yours&gt;", "mine & <yours>"),
        ("mine\n>>> theirs\nstill theirs", "mine"),
        ("# Title\n- item", "Title\nitem"),
        ("it’s “ｆｉｎｅ”\u200b\u202e", 'it\'s "fine"'),
    ],
)
def test_clean_keeps_only_the_authors_words(raw, expected):
    assert clean(raw) == expected


def test_quotes_are_kept_aside_for_the_guard():
    assert "sad news" in quoted("> sad *news*\nmy answer")
    assert quoted("3 > 2") == ""


@pytest.mark.parametrize(
    ("message", "expected"),
    [
        ("We moved the sofa. It will not fit!", "It will not fit!"),
        ("We moved the sofa\nit will not fit", "it will not fit"),
        ("We moved the sofa. It will not fit. Lol", "It will not fit. Lol"),
        ("We moved the sofa...it will not fit", "it will not fit"),
        ("Version 1.2 will not fit", "Version 1.2 will not fit"),
    ],
)
def test_closing_sentence(message, expected):
    assert closing_sentence(message) == expected


@pytest.mark.parametrize(
    ("message", "expected"),
    [
        ("It will not fit", []),
        ("I got the sofa and it will not fit", ["it will not fit"]),
        ("Yes. I tried, but it will not fit", ["I tried, but it will not fit", "it will not fit"]),
        ("Red, green and blue", ["green and blue"]),
        ("one, a b c, d e f, g h i", ["d e f, g h i", "g h i"]),
    ],
)
def test_endings(message, expected):
    assert endings(message) == expected


def test_emoji_are_listed_by_name_but_not_from_code_or_quotes():
    assert emoji_in("fine 🙄 :sob: :-( 🙄\n> 😂\n```:joy:```") == [":roll_eyes:", ":sob:", ":-("]


@given(sentences, st.sampled_from(["{}!!", "{} 😂", "<@1> {}", "@sam, {}...", "**{}** :joy:"]))
def test_house_style_never_reaches_the_models(sentence, style):
    assert prepare(style.format(sentence.upper())) == sentence


@given(messy_text)
def test_any_text_cleans_to_tidy_lines(raw):
    cleaned = clean(raw)
    assert all(line == " ".join(line.split()) != "" for line in cleaned.splitlines())
    assert cleaned.endswith(closing_sentence(cleaned))
    assert "\n" not in normalise(cleaned)


def test_half_a_surrogate_pair_is_dropped():
    assert clean("so \ud83d big") == "so big"
