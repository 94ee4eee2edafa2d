import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.settings.values import parse_cap, parse_duration, parse_reply, parse_threshold


@pytest.mark.parametrize(
    ("parse", "expected", "spellings"),
    [
        (parse_threshold, 0.99, ["0.99", ".99", "0,99", "99%", "99 %", "99:1", "99 : 1"]),
        (parse_threshold, 0.995, ["0,995", "99,5%"]),
        (parse_threshold, 0.7024750487767397, ["0.7024750487767397"]),
        (parse_threshold, "rare", [" Rare "]),
        (parse_duration, 300, ["300", "300s", "5m", "5 Minutes"]),
        (parse_duration, 0, ["0", "off"]),
        (parse_cap, None, ["off", "Unlimited"]),
        (parse_reply, "Nice one", ["Nice\none", '"Nice one"', "“Nice one”"]),
    ],
)
def test_spellings(parse, expected, spellings):
    assert [parse(text) for text in spellings] == [expected] * len(spellings)


@pytest.mark.parametrize(
    ("parse", "texts"),
    [
        (
            parse_threshold,
            ["99", "1", "0", "100%", "-0.5", "nan", "0:0", "1:0", "1,000:1", "0.9 9"],
        ),
        (parse_duration, ["-1", "5 5", "8d", "soon", "1e3", "5ms"]),
        (parse_cap, ["0", "2.5", "10001"]),
        (parse_reply, ['""', "x" * 201, "a\0b"]),
    ],
)
def test_refusals(parse, texts):
    for text in texts:
        with pytest.raises(ValueError):
            parse(text)


@given(st.text("0123456789.,:% ", max_size=12))
def test_an_accepted_threshold_is_a_real_probability(text):
    try:
        value = parse_threshold(text)
    except ValueError as error:
        assert "threshold" in str(error)
    else:
        assert 0 < value < 1
