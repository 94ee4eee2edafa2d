from dataclasses import replace

from hypothesis import given
from hypothesis import strategies as st

from bot import policy
from bot.config import Config
from bot.events import Place
from bot.policy import DAY, Pace
from bot.settings.scopes import SERVER_WIDE, ServerState
from bot.settings.values import Audience
from classifiers.verdict import Detector
from tests.bot.stand_ins import ScriptedClassifier

DEFAULTS = Config().default_settings()
times = st.none() | st.floats(0, 3 * DAY)
paces = st.builds(Pace, times, times, times)
limits = st.builds(
    lambda **changed: replace(DEFAULTS, **changed),
    cooldown=st.integers(0, 7200),
    cap=st.none() | st.integers(1, 5),
    audience=st.sampled_from(Audience),
)


def test_the_defaults_are_off_slow_and_strict():
    assert policy.why_not_listening(DEFAULTS, 0) is policy.Silence.DISABLED
    assert (DEFAULTS.cooldown, DEFAULTS.cap, DEFAULTS.learning) == (300, 20, False)
    assert policy.configured_thresholds(ScriptedClassifier(), Config())[Detector.TWSS] == 100 / 101


@given(limits, paces, st.floats(0, 5 * DAY), st.floats(0, DAY))
def test_waiting_never_brings_a_hold_back(settings, pace, now, wait):
    assert policy.why_waiting(settings, pace, now) or not policy.why_waiting(
        settings, pace, now + wait
    )


@given(limits, st.lists(st.floats(0, DAY / 4), max_size=40))
def test_no_sequence_of_messages_breaks_the_cooldown_or_the_cap(settings, gaps):
    now, acted = 0.0, []
    for gap in gaps:
        now += gap
        filled = acted[-settings.cap] if settings.cap and len(acted) >= settings.cap else None
        if not policy.why_waiting(settings, Pace(max(acted, default=None), None, filled), now):
            acted.append(now)
    assert len(acted) >= min(1, len(gaps))
    for n, start in enumerate(acted):
        assert all(later >= start + settings.cooldown for later in acted[n + 1 :])
        assert sum(later < start + DAY for later in acted[n:]) <= (settings.cap or len(gaps))


@given(limits)
def test_a_member_s_own_choice_beats_the_audience(settings):
    assert policy.may_target(settings, True) and not policy.may_target(settings, False)
    assert policy.may_target(settings, None) == (settings.audience == "everyone")


@given(st.dictionaries(st.sampled_from(["t", "c", SERVER_WIDE, "other"]), st.integers(0, 99)))
def test_the_narrowest_scope_decides(cooldowns):
    state = ServerState("", {scope: {"cooldown": value} for scope, value in cooldowns.items()})
    place = Place("s", "c", "t")
    expected = cooldowns.get("t", cooldowns.get("c", cooldowns.get(SERVER_WIDE, 300)))
    assert state.settings(DEFAULTS, place).cooldown == expected
    assert cooldowns.get(state.source("cooldown", place), 300) == expected


@given(st.sampled_from(Detector))
def test_the_presets_are_in_order(detector):
    rare, normal, eager = (
        policy.cutoff(ScriptedClassifier(), detector, name) for name in ("rare", "normal", "eager")
    )
    assert rare > normal > eager


@given(st.floats(-1e6, 1e6))
def test_no_clock_gives_a_message_more_than_a_minute(age):
    left = policy.seconds_left(0, age)
    assert left <= 60 and (left > 0) == (age < 60)
