import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.commands import ADMINS, GROUPS
from bot.commands.guesses import guess, with_opposite
from bot.commands.names import match_subcommand
from bot.commands.parser import Mistake, parse_options, split_options

SUBCOMMANDS = [each for group in GROUPS for each in group.subcommands]
WORDS = sorted(
    {word for s in SUBCOMMANDS for o in s.options for word in (*o.choices, *o.suggestions)}
)


def parse(subcommand, text):
    return parse_options(subcommand, split_options(subcommand, text))


@given(st.sampled_from(SUBCOMMANDS), st.lists(st.sampled_from(WORDS) | st.text(), max_size=4))
def test_any_line_gives_whole_arguments_or_a_short_explanation(subcommand, words):
    try:
        arguments = parse(subcommand, " ".join(words))
    except Mistake as mistake:
        assert 0 < len(str(mistake)) < 250
    else:
        required = {option.name for option in subcommand.options if option.required}
        assert required <= arguments.keys() <= {option.name for option in subcommand.options}


@given(st.data(), st.sampled_from([s for s in SUBCOMMANDS if not any(o.prose for o in s.options)]))
def test_a_line_in_any_order_and_case_means_what_native_options_mean(data, subcommand):
    native = {
        option.name: data.draw(st.sampled_from(option.choices or option.suggestions))
        for option in subcommand.options
        if (option.choices or option.suggestions) and (option.required or data.draw(st.booleans()))
    }
    line = "  ".join(data.draw(st.permutations(list(native.values())))).upper()
    assert parse(subcommand, line) == parse_options(subcommand, native)


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("wrong channel", {"text": "wrong channel"}),
        ("Heh. everywhere", {"text": "Heh.", "scope": "everywhere"}),
        ("everywhere Heh.", {"text": "Heh.", "scope": "everywhere"}),
        ('"Love is everywhere"', {"text": "Love is everywhere"}),
    ],
)
def test_free_text_keeps_its_words(line, expected):
    assert parse(*match_subcommand(ADMINS, f"reply {line}")) == expected


@given(st.data(), st.sampled_from(GROUPS))
def test_a_typo_is_never_steered_to_the_opposite(data, group):
    names = [each.name for each in group.subcommands]
    meant = data.draw(st.sampled_from([name for name in names if len(with_opposite(name)) > 1]))
    start = data.draw(st.integers(0, len(meant)))
    end = start + data.draw(st.integers(0, 3))
    typed = meant[:start] + data.draw(st.text("abdeinostu", max_size=3)) + meant[end:]
    offered = guess(typed, names)
    assert meant in offered or not set(offered) & set(with_opposite(meant))


@pytest.mark.parametrize(
    ("typed", "known"),
    [("unforget", "forget"), ("noapply", "apply"), ("nowhere", "everywhere"), ("unreset", "reset")],
)
def test_a_negated_word_is_not_offered_without_its_negation(typed, known):
    assert guess(typed, [known]) == []
    assert guess(known[:-1], [known]) == [known]


def test_declarations_fit_every_platform():
    for group in GROUPS:
        assert len({each.name for each in group.subcommands}) == len(group.subcommands) <= 25
    for subcommand in SUBCOMMANDS:
        required = [option.required for option in subcommand.options]
        assert required == sorted(required, reverse=True)
        described = [(subcommand.name, subcommand.summary)]
        for name, words in described + [(o.name, o.description) for o in subcommand.options]:
            assert re.fullmatch("[a-z]{1,32}", name) and len(words) <= 100
