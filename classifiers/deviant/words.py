"""The paper's word classes: sexual nouns (SN), euphemism targets (SN-) and body parts (BP)."""

# Nine categories, as in the paper. A word with a common innocent sense (balls, nuts) stays out,
# because finding those is the job of noun sexiness.
_SEXUAL_NOUNS = {
    "penis": "penis cock dick boner erection hardon phallus schlong dong pecker foreskin",
    "testicles": "testicle testes scrotum ballsack nutsack",
    "vagina": "vagina vag pussy cunt twat vulva clit clitoris labia cooch coochie vajayjay",
    "breasts": "breast boob boobie tit titty nipple cleavage",
    "anus": "anus ass arse asshole butthole booty rectum",
    "fluids": "semen sperm cum jizz precum ejaculate spunk",
    "objects": "dildo vibrator condom lube strapon buttplug fleshlight genital genitalia pube",
    "acts": "sex intercourse blowjob bj handjob orgasm foreplay masturbation ejaculation "
    "threesome orgy porn porno",
    "people": "slut whore hooker prostitute stripper pornstar nympho gigolo dominatrix",
}

_BODY_PARTS = """
    abdomen ankle arm armpit artery back backside beard belly bellybutton bicep bladder blood body
    bone bottom bowel brain brow bum butt buttock calf cheek chest chin collarbone crotch ear
    eardrum earlobe elbow eye eyeball eyebrow eyelash eyelid face finger fingernail fingertip fist
    flesh foot forearm forehead groin gum gut hair hamstring hand head heart heel hip intestine
    jaw joint kidney knee kneecap knuckle lap leg limb lip liver lung moustache mouth muscle
    mustache navel neck nose nostril palm pelvis pinky rib scalp shin shoulder skin skull spine
    stomach thigh throat thumb toe toenail tongue tonsil tooth torso tummy vein waist wrist
"""

_IRREGULAR_PLURALS = {"foot": "feet", "tooth": "teeth", "calf": "calves"}


def _with_plurals(nouns: str) -> frozenset[str]:
    return frozenset(form for noun in nouns.split() for form in (noun, _plural(noun)))


def _plural(noun: str) -> str:
    if noun.endswith(("s", "x", "ch", "sh")):
        return f"{noun}es"
    if noun.endswith("y") and not noun.endswith("ay"):
        return f"{noun[:-1]}ies"
    return _IRREGULAR_PLURALS.get(noun, f"{noun}s")


SEXUAL_NOUNS = _with_plurals(" ".join(_SEXUAL_NOUNS.values()))
EUPHEMISM_TARGETS = SEXUAL_NOUNS - _with_plurals("{people} {acts}".format_map(_SEXUAL_NOUNS))
BODY_PARTS = _with_plurals(_BODY_PARTS)
