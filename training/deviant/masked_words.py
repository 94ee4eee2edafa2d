"""Estimates noun sexiness from BERT's masked-word predictions, where counts are too sparse."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence

import torch
from tqdm import tqdm
from transformers import (
    AutoModelForMaskedLM,
    AutoTokenizer,
    PreTrainedModel,
    PreTrainedTokenizerBase,
)

from classifiers.deviant.phrases import Parts
from classifiers.deviant.tagger import Tagger
from classifiers.deviant.words import BODY_PARTS, SEXUAL_NOUNS
from classifiers.guard.wordlists import listed
from classifiers.verdict import Veto
from training.deviant.lexicon import AdjectiveVectors, noun_sexiness
from training.finetune import mixed_precision

MASKED_WORD_MODEL = "google-bert/bert-base-uncased"
# In a bare "the ___ rod", BERT offers "first" and "other" for every noun alike.
TEMPLATES = ("she touched his {mask} {noun}.", "i can feel your {mask} {noun}.")
ADJECTIVES_PER_TEMPLATE = 50
MIN_ADJECTIVE_COUNT = 3
# Undamped, each noun's single likeliest adjective decides its cosine.
DAMPING = 0.25
BATCH_SIZE = 128
_WORD = re.compile("[a-z]{3,}")


def estimate_noun_sexiness(
    tagger: Tagger, corpus: Sequence[Parts], model_name: str = MASKED_WORD_MODEL
) -> dict[str, float]:
    """Return NS for every noun that the model knows as one word, over the corpus's adjectives."""
    tokenizer = AutoTokenizer.from_pretrained(model_name)
    words = tokenizer.get_vocab().keys()
    nouns = _possible_euphemisms(tagger, words)
    counts = Counter(adjective for parts in corpus for adjective in parts.adjectives)
    adjectives = sorted(word for word in words if counts[word] >= MIN_ADJECTIVE_COUNT)
    model = AutoModelForMaskedLM.from_pretrained(model_name)
    vectors = _predicted_vectors(model, tokenizer, nouns | (words & SEXUAL_NOUNS), adjectives)
    return noun_sexiness(vectors, nouns)


def _possible_euphemisms(tagger: Tagger, words: Collection[str]) -> set[str]:
    """Keep the words that can be nouns, except body parts and any word for a child."""
    framed = [["the", word] for word in sorted(words) if _WORD.fullmatch(word)]
    return {
        noun.word
        for _, noun in tagger.tag_words(framed)
        if noun.tag.startswith("NN")
        and noun.word not in BODY_PARTS
        and Veto.CHILDREN not in listed(f"my {noun.word}, my little {noun.word}")
    }


@torch.inference_mode()
def _predicted_vectors(
    model: PreTrainedModel, tokenizer: PreTrainedTokenizerBase, nouns: set[str], known: list[str]
) -> AdjectiveVectors:
    """Give each noun the likeliest of the known adjectives."""
    precision = mixed_precision("cpu")
    columns = tokenizer.convert_tokens_to_ids(known)
    prompts = [(noun, form) for form in TEMPLATES for noun in sorted(nouns)]
    chances: defaultdict[str, defaultdict[str, float]] = defaultdict(lambda: defaultdict(float))
    for start in tqdm(range(0, len(prompts), BATCH_SIZE), "adjective vectors"):
        batch = prompts[start : start + BATCH_SIZE]
        texts = [form.format(mask=tokenizer.mask_token, noun=noun) for noun, form in batch]
        inputs = tokenizer(texts, padding=True, return_tensors="pt")
        with torch.autocast("cpu", precision, enabled=precision is not None):
            states = model.bert(**inputs).last_hidden_state
            logits = model.cls(states[inputs.input_ids == tokenizer.mask_token_id])
        best = logits[:, columns].float().softmax(1).topk(min(ADJECTIVES_PER_TEMPLATE, len(known)))
        for (noun, _), values, ids in zip(batch, *(each.tolist() for each in best), strict=True):
            for value, at in zip(values, ids, strict=True):
                chances[noun][known[at]] += value
    return {
        noun: {adjective: chance**DAMPING for adjective, chance in vector.items()}
        for noun, vector in chances.items()
    }
