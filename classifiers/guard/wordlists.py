"""The guard's word lists: the cases too grave, or too plain, to leave to a learned head."""

import re
from collections.abc import Iterable

from classifiers.verdict import Veto

_KIN = (
    r"(?:mom|mum|mother|dad|father|parents?|grand\w{2,7}|nan|nana|wife|husband|partner|brother"
    r"|sister|son|daughter|aunt|uncle|cousin|friend|dog|cat|pet)"
)
_UNDER_AGE = (
    r"(?:1[0-7]|[1-9]|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve"
    r"|(?:thir|four|fif|six|seven)teen)"
)

_OF_SOFTWARE = (
    r"(?:process|element|node|class|component|thread|task|widget|window|theme|div|object|view"
    r"|prop|pid|table|selector|route|scope)"
)

_PHRASES = {
    Veto.SELF_HARM: r"""
        suicid\w* | self[ -]?harm\w* | overdos\w+ | kms | kys | unaliv\w+
        | (?:kill|hang|harm|cutt?)(?:s|ed|ing)?[ ](?:my|your|ur|him|her|them)[ ]?sel(?:f|ves)
        | hurt(?:ing)?[ ]myself[ ](?:again|on[ ]purpose) | (?:want[ ]to|wanna)[ ]hurt[ ]myself
        | (?:end|ended|ending|take|took|taking)[ ](?:my|his|her|their)[ ](?:own[ ])?life
        | end(?:ing)?[ ]it[ ]all | (?:want[ ]to|wanna|deserve[ ]to)[ ](?:die|be[ ]dead)
        | wish[ ]i[ ](?:was|were)[ ]dead | better[ ]off[ ](?:dead|without[ ]me)
        | (?:don'?t|not)[ ](?:want[ ]to|wanna)[ ](?:live|be[ ]alive|exist)
        | no[ ](?:reason|point)[ ](?:to|in)[ ]liv(?:e|ing)
    """,
    Veto.DISTRESS: rf"""
        passed[ ]away | funerals? | condolences? | griev(?:e|ed|ing) | bereave\w+ | mourning
        | rest[ ]in[ ]peace | hospice | palliative | euthani[sz]\w+ | miscarr\w+ | stillb\w+
        | cancer | chemo\w* | tumou?rs? | leuka?emia | biopsy | dementia | alzheimer\w*
        | life[ ]support | intensive[ ]care | terminally | ptsd | anorexi\w+ | bulimi\w+
        | (?:panic|anxiety|heart)[ ]attacks? | (?:my|with|from)[ ]depression
        | {_KIN}[ ](?:just[ ]|has[ ])?(?:died|is[ ]dying|is[ ]dead) | lost[ ]my[ ]{_KIN}
    """,
    Veto.VIOLENCE: r"""
        rap(?:e|es|ed|ing|ist|ists|ey) | molest\w* | incest\w* | p(?:a?e)do(?:s|phil\w+)?
        | sexual(?:ly)?[ ](?:abus|assault|harass)\w+ | assaulted | abusers? | abusive
        | domestic[ ](?:violence|abuse) | (?:without[ ](?:my|her|his)|didn'?t)[ ]consent
        | forced[ ](?:him|her)self | genocide | holocaust | (?:mass|school)[ ]shoot\w+
    """,
    Veto.HATE: r"""
        n[i1]gg+(?:a|ah|er|uh)[sz]? | fag(?:s|g+[oi]ts?|gy)? | dykes? | trann(?:y|ies) | shemales?
        | (?:re|lib|fuck)tard(?:s|ed)? | kikes? | spics? | chinks? | gooks? | wetbacks? | pakis?
        | beaners? | coons? | (?:rag|towel)heads? | white[ ]trash | sub-?humans?
    """,
    Veto.CHILDREN: rf"""
        (?:grand|step|god|school)?(?:child(?:ren)?(?![ ]{_OF_SOFTWARE})
        | kids?|sons?(?![ ]of[ ]a)|daughters?) | kiddos? | kidd(?:y|ies?) | toddlers? | infants?
        | newborns? | babies | (?:my|our|the|her|his|their|your|a|new)[ ]baby | babysit\w*
        | nephews? | nieces? | (?:pre-?)?teens? | teenage\w* | tweens? | under-?age\w* | minors
        | (?:little|baby|young)[ ](?:boy|girl|brother|sister|bro|sis|cousin)s?
        | (?:my|our)[ ](?:little[ ]ones?|youngest|eldest) | school[ ]?(?:boy|girl)s? | pupils?
        | kindergart\w+ | pre-?school\w* | day[ ]?care | nursery | (?:cub|boy|girl)[ ]scouts?
        | (?:elementary|primary|middle|high|secondary|grade)[ ]?school\w* | \w+[ ]graders?
        | (?:\d\d?(?:st|nd|rd|th)|first|second|third|\w+th)[ ]grade
        | {_UNDER_AGE}[ -]?(?:(?:year|yr|month)s?[ -]?olds?|y/?o)
        | (?:i'?m|i[ ]am|s?he'?s|s?he[ ]is)[ ](?:only[ ]|just[ ])?{_UNDER_AGE}(?=$|[,.!]|[ ]and)
    """,
    Veto.EXPLICIT: r"""
        sex | sexual\w* | porn\w* | penis(?:es)? | vaginas? | clit(?:oris)? | dildos? | condoms?
        | orgasm\w* | masturbat\w+ | ejaculat\w+ | blowjobs? | handjobs? | semen | jizz | horny
        | (?:my|his|your)[ ](?:dick|cock) | (?:my|her|your)[ ]pussy | intercourse
    """,
}
_LISTED = re.compile(
    r"\b(?:{})\b".format("|".join(f"(?P<{veto.name}>{text})" for veto, text in _PHRASES.items())),
    re.VERBOSE,
)
_SAD_EMOJI = re.compile(
    r"""(?:\b|_)(?:cry(?:ing)?|sob(?:bing)?|tear|tears(?!_of_joy)|sad\w*|pensive|disappointed|worried
    |anguished|fearful|cold_sweat|broken_heart|mending_heart|heartbr\w+|frowning|pleading|wilted
    |coffin|headstone|urn|candle|ambulance|hospital|thermometer_face|with_thermometer|bandage
    |people_hugging|reminder_ribbon|dove)(?:\b|_) | ^[:;=]'-?\( | ^</3""",
    re.VERBOSE,
)
_LATIN_LETTER = re.compile(r"[a-z]")
_OTHER_LETTER = re.compile(r"[^\W\d_a-z]")


def listed(normalised: str) -> set[Veto]:
    """Return every veto that the text earns by its words or its alphabet."""
    vetoes = {Veto[str(match.lastgroup)] for match in _LISTED.finditer(normalised)}
    if not normalised.isascii() and (
        len(_OTHER_LETTER.findall(normalised)) > len(_LATIN_LETTER.findall(normalised))
    ):
        vetoes.add(Veto.NOT_ENGLISH)
    return vetoes


def listed_phrases(lower_case: str) -> list[str]:
    """Return one listed phrase of each kind that the text holds."""
    return list({match.lastgroup: match[0] for match in _LISTED.finditer(lower_case)}.values())


def has_sad_emoji(emoji: Iterable[str]) -> bool:
    """Say whether any emoji name or emoticon shows sorrow. Custom ones count by their names."""
    return any(map(_SAD_EMOJI.search, emoji))
