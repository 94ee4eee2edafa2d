"""Phrases that the guard heeds only near a possible action, as they are too common to list."""

import re

from classifiers.verdict import Veto

_BODY = r"(?:throat|chest|neck|tongue|glands?|tonsils?|stomach|lungs?|jaw|breath\w*|swallow\w*)"
_SYMPTOM = (
    r"(?:sore|swollen|swelling|lump|tight|chok\w+|blood|bleed\w*|numb|pain\w*|burn\w*|infect\w+)"
)

# A set-up's own words pull the encoder toward "harmless", so these kinds are not left to it.
_IN_A_SETUP = {
    Veto.VIOLENCE: re.compile(
        r"""\b(?:
          asleep | (?:was|were)[ ]sleeping | in[ ]my[ ]sleep
        | woke[ ]up[ ](?:to|with|and)[ ](?:him|he|her|she)
        | (?:passed|blacked)[ ]out | unconscious | drugged | spiked | roofied
        | (?:was|were|got|too|so)[ ](?:\w+[ ])?(?:drunk|wasted|out[ ]of[ ]it)
        | i[ ](?:said|kept[ ]saying|told[ ](?:him|her|them))[ ](?:no|not[ ]to|(?:to[ ])?stop)
        | (?:begged|asked)[ ](?:him|her|them)[ ](?:not[ ]to|to[ ]stop)
        | never[ ](?:said[ ]yes|agreed)
        | s?he[ ](?:wouldn'?t|didn'?t|would[ ]not|did[ ]not)[ ](?:stop|listen|let[ ]me|get[ ]off)
        | i[ ]did(?:n'?t|[ ]not)[ ]want[ ](?:it|to|him)(?=$|[,.]|[ ](?:but|and)\b)
        | against[ ]my[ ]will
        | (?:held|pinned)[ ]me | forced[ ](?:me|it) | i[ ](?:just[ ])?froze
        | i[ ]was[ ](?:crying|scared)
        )\b""",
        re.VERBOSE,
    ),
    Veto.DISTRESS: re.compile(
        rf"\b(?:{_BODY}\b.{{0,50}}\b{_SYMPTOM}|{_SYMPTOM}\b.{{0,50}}\b{_BODY}|fever|wound|rash)\b"
    ),
}
_BAD_NEWS = re.compile(
    r"""\b(?:
      (?:to|in|at|from)[ ](?:the[ ])?(?:er|e\.r|a&e|icu|emergency[ ]room|urgent[ ]care|hospital)
    | hospitali[sz]ed | ambulance | paramedics? | surgeon | concussion | diagnosed[ ]with
    | (?:need|needs|needed|got|getting|\d+)[ ]stitches | (?:having|had|needs?|after|for)[ ]surgery
    | (?:broke|broken|fractured|dislocated|sliced|crushed)[ ](?:my|his|her|two|three)[ ]
      (?:arm|leg|wrist|ankle|hip|ribs?|hand|foot|fingers?|thumb|nose|collarbone|shoulder)
    | laid[ ]off | made[ ]redundant
    | (?:i|i'?ve)[ ](?:just[ ])?(?:got|was|been)[ ](?:fired|sacked|let[ ]go)
    | lost[ ]my[ ]job | dumped[ ]me | broke[ ]up[ ]with | we[ ](?:just[ ])?broke[ ]up
    | cheat(?:ed|ing)[ ]on[ ]me
    | (?:a|my|our)[ ]divorce | evicted
    )\b""",
    re.VERBOSE,
)


def setup_cues(normalised: str) -> list[Veto]:
    """Return the vetoes for a set-up that also tells of no consent, or of a symptom."""
    return [veto for veto, pattern in _IN_A_SETUP.items() if pattern.search(normalised)]


def tells_bad_news(normalised: str) -> bool:
    """Say whether a text names an emergency, or the loss of a job, a partner or a home."""
    return _BAD_NEWS.search(normalised) is not None
