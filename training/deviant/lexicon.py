"""Builds the sexiness functions of section 3.2 from any domain and contrast corpus."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence

from sklearn.feature_extraction import DictVectorizer
from sklearn.feature_extraction.text import TfidfTransformer

from classifiers.deviant.lexicon import Lexicon, phrase_key
from classifiers.deviant.phrases import Parts
from classifiers.deviant.words import EUPHEMISM_TARGETS, SEXUAL_NOUNS

AdjectiveVectors = Mapping[str, Mapping[str, float]]

# The paper's cut-offs, and the size of the corpora that they were set for.
PAPER_SENTENCES = 1_557_000
MIN_OCCURRENCES = 200
MIN_MODIFIED = 50
MAX_FOREIGN_ADJECTIVES_PER_SHARED = 3


def build_lexicon(
    domain: Sequence[Parts],
    contrast: Sequence[Parts],
    estimated_nouns: Mapping[str, float] | None = None,
) -> Lexicon:
    """Count the paper's S_E (`domain`) against its S_B (`contrast`).

    Noun sexiness is counted too, unless an estimate is given for a corpus too sparse for that.
    """
    if estimated_nouns is None:
        both = [*domain, *contrast]
        nouns = noun_sexiness(counted_vectors(both), frequent_nouns(both))
    else:
        nouns = dict(estimated_nouns)
    adjectives = Counter(adjective for parts in domain for adjective in parts.adjectives)
    beside_sexual_nouns = (a for p in contrast if p.has_sexual_noun for a in p.adjectives)
    total = adjectives.total()
    in_domain = _sentences_holding(parts.verb_phrases for parts in domain)
    in_contrast = _sentences_holding(parts.verb_phrases for parts in contrast)
    even_odds = len(domain) / max(len(contrast), 1)
    return Lexicon(
        nouns=nouns,
        adjectives=dict.fromkeys(beside_sexual_nouns, 0.0)
        | {adjective: count / total for adjective, count in adjectives.items()},
        verbs=dict(_sentences_holding(parts.verbs for parts in domain)),
        phrases={
            phrase_key(phrase): count / (count + in_contrast[phrase] * even_odds)
            for phrase, count in in_domain.items()
        },
    )


def counted_vectors(corpus: Iterable[Parts]) -> AdjectiveVectors:
    """Count the adjectives that modify each noun."""
    vectors: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for parts in corpus:
        for noun, adjective in parts.modifiers:
            vectors[noun][adjective] += 1
    return dict(vectors)


def frequent_nouns(corpus: Sequence[Parts]) -> set[str]:
    """Apply the paper's two count cut-offs, scaled to the size of this corpus."""
    scale = len(corpus) / PAPER_SENTENCES
    seen = Counter(noun for parts in corpus for noun in parts.nouns)
    modified = Counter(noun for parts in corpus for noun in dict(parts.modifiers))
    return {
        noun
        for noun, count in modified.items()
        if seen[noun] >= MIN_OCCURRENCES * scale and count >= MIN_MODIFIED * scale
    }


def noun_sexiness(vectors: AdjectiveVectors, candidates: set[str]) -> dict[str, float]:
    """Give each candidate its greatest tf-idf cosine with a euphemism target.

    Candidates whose adjectives are mostly foreign to sexual nouns are left out.
    """
    nouns = sorted(vectors)
    targets = [row for row, noun in enumerate(nouns) if noun in EUPHEMISM_TARGETS]
    if not targets:
        return {}
    counts = DictVectorizer().fit_transform(vectors[noun] for noun in nouns)
    weights = TfidfTransformer().fit_transform(counts)
    similarity = (weights @ weights[targets].T).toarray().max(axis=1)
    sexual = {adjective for noun in SEXUAL_NOUNS for adjective in vectors.get(noun, ())}
    return {
        noun: float(score)
        for noun, score in zip(nouns, similarity, strict=True)
        if noun in candidates
        and noun not in SEXUAL_NOUNS
        and _shares_enough(set(vectors[noun]), sexual)
    }


def _shares_enough(adjectives: set[str], sexual: set[str]) -> bool:
    return len(adjectives - sexual) < MAX_FOREIGN_ADJECTIVES_PER_SHARED * len(adjectives & sexual)


def _sentences_holding(sentences: Iterable[Iterable[str]]) -> Counter[str]:
    return Counter(unit for sentence in sentences for unit in set(sentence))
