"""The Basic Structure features of section 3.3, which need no lexicon."""

from collections import Counter

from classifiers.deviant.linear import Feature
from classifiers.deviant.phrases import COMMON_NOUN_TAGS, PROPER_NOUN_TAGS, PUNCTUATION_TAGS
from classifiers.deviant.tokens import Sentence

_SUBJECT_PRONOUNS = ("i", "you", "he", "she", "it", "we", "they")
_PRONOUNS = (
    *_SUBJECT_PRONOUNS,
    *("me", "him", "her", "us", "them", "my", "your", "his", "its", "our", "their"),
    *("mine", "yours", "hers", "ours", "theirs"),
    *("myself", "yourself", "himself", "herself", "itself", "ourselves", "themselves"),
    *("this", "that", "these", "those", "what", "who", "which", "u", "ur", "ya", "em"),
    *("one", "some", "any", "all", "both", "each", "another", "other"),
    *("something", "anything", "everything", "nothing", "someone", "anyone", "everyone"),
    *("somebody", "anybody", "everybody", "nobody"),
)
_TAG_NAMES = {
    "CC": "conjunction (and, but)",
    "CD": "number",
    "DT": "determiner (the, this)",
    "EX": "“there is”",
    "FW": "foreign word",
    "IN": "preposition",
    "JJ": "adjective",
    "JJR": "comparative adjective (bigger)",
    "JJS": "superlative adjective (biggest)",
    "LS": "list marker",
    "MD": "modal verb (can, will)",
    "NN": "singular noun",
    "NNS": "plural noun",
    "NNP": "name",
    "NNPS": "plural name",
    "PDT": "predeterminer (all the)",
    "POS": "possessive ending",
    "PRP": "personal pronoun",
    "PRP$": "possessive pronoun",
    "RB": "adverb",
    "RBR": "comparative adverb (faster)",
    "RBS": "superlative adverb (most)",
    "RP": "particle (up, out)",
    "SYM": "symbol",
    "TO": "infinitive “to”",
    "UH": "interjection",
    "VB": "bare verb",
    "VBD": "past-tense verb",
    "VBG": "-ing verb",
    "VBN": "past participle",
    "VBP": "present-tense verb",
    "VBZ": "third-person verb (is, goes)",
    "WDT": "relative word (which)",
    "WP": "question pronoun (who, what)",
    "WP$": "“whose”",
    "WRB": "question adverb (how, why)",
    ".": "sentence break",
    ",": "comma",
    ":": "colon or dash",
    "``": "opening quote",
    "''": "closing quote",
    "-LRB-": "opening bracket",
    "-RRB-": "closing bracket",
    "$": "currency sign",
}
_SUBJECTS = ("a noun", "a name", *(f"“{word}”" for word in _SUBJECT_PRONOUNS), "another pronoun")

STRUCTURE_FEATURES = (
    Feature("many words", "few words"),
    Feature("much punctuation", "little punctuation"),
    # Two steps say as much to a linear model as the paper's three values: 0, 1 and 2+.
    *(
        step
        for name in (*(f"“{word}”" for word in _PRONOUNS), *_TAG_NAMES.values())
        for step in (
            Feature(f"at least one {name}", f"no {name}"),
            Feature(f"more than one {name}", f"no second {name}"),
        )
    ),
    *(Feature(f"the subject is {name}", f"the subject is not {name}") for name in _SUBJECTS),
)


def structure_features(sentence: Sentence) -> list[float]:
    """Measure a sentence, in the order of `STRUCTURE_FEATURES`."""
    words = Counter(token.word for token in sentence)
    tags = Counter(token.tag for token in sentence)
    punctuation = sum(tags[tag] for tag in PUNCTUATION_TAGS)
    counts = [words.get(word, 0) for word in _PRONOUNS] + [tags.get(tag, 0) for tag in _TAG_NAMES]
    subject = _subject(sentence)
    return [
        len(sentence) - punctuation,
        punctuation,
        *(count >= step for count in counts for step in (1, 2)),
        *(subject == name for name in _SUBJECTS),
    ]


def _subject(sentence: Sentence) -> str | None:
    """Take the first noun or pronoun for the subject, as the paper does."""
    for word, tag in sentence:
        if word in _SUBJECT_PRONOUNS:
            return f"“{word}”"
        if tag in COMMON_NOUN_TAGS:
            return "a noun"
        if tag in PROPER_NOUN_TAGS:
            return "a name"
        if tag == "PRP":
            return "another pronoun"
    return None
