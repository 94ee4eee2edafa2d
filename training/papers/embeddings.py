"""The word vectors that the CNN and the BiLSTM start from: GloVe's, or else BERT's."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import torch
from transformers import AutoModel, AutoTokenizer

from classifiers.deviant.tokens import tokenise
from classifiers.errors import UserError

WORD_PIECE_MODEL = "google-bert/bert-base-uncased"
GLOVE_WIDTH = 200
GLOVE_SPREAD = 0.4
PADDING = 0


@dataclass(frozen=True)
class Embedded:
    """Texts as row numbers into a table of vectors, whose first row is padding."""

    texts: list[list[int]]
    vectors: torch.Tensor


def with_glove(texts: Sequence[str], path: Path) -> Embedded:
    """Split texts into words and look them up; a word that GloVe lacks starts from zero."""
    split = [tokenise(text.lower()) for text in texts]
    words = sorted({word for text in split for word in text})
    found = _read_glove(path, set(words))
    unknown = [0.0] * len(next(iter(found.values())))
    return _embedded(split, words, torch.tensor([found.get(word, unknown) for word in words]))


def with_word_pieces(texts: Sequence[str], model_name: str = WORD_PIECE_MODEL) -> Embedded:
    """Split texts into BERT's word pieces, whose vectors are reduced by PCA to GloVe's shape."""
    tokenizer = AutoTokenizer.from_pretrained(model_name)
    table = AutoModel.from_pretrained(model_name).get_input_embeddings().weight.detach()
    table = table - table.mean(dim=0)
    _, axes = torch.linalg.eigh(table.T @ table)
    table = table @ axes[:, -GLOVE_WIDTH:]
    split = [tokenizer.tokenize(text) for text in texts]
    pieces = sorted({piece for text in split for piece in text})
    vectors = table[tokenizer.convert_tokens_to_ids(pieces)] * GLOVE_SPREAD / table.std()
    return _embedded(split, pieces, vectors)


def _embedded(split: list[list[str]], words: list[str], vectors: torch.Tensor) -> Embedded:
    ids = {word: number for number, word in enumerate(words, PADDING + 1)}
    return Embedded(
        [[ids[word] for word in text] or [PADDING] for text in split],
        torch.cat([torch.zeros_like(vectors[:1]), vectors]),
    )


def _read_glove(path: Path, wanted: set[str]) -> dict[str, list[float]]:
    found: dict[str, list[float]] = {}
    width = 0
    try:
        with path.open(encoding="utf-8-sig") as lines:
            for number, line in enumerate(lines, 1):
                word, _, numbers = line.strip().partition(" ")
                width = width or len(numbers.split())
                if word in wanted:
                    found[word] = _vector(numbers.split(), width, f"{path}, row {number}")
    except (OSError, UnicodeDecodeError) as error:
        raise UserError(f"{path} cannot be read as unzipped GloVe text: {error}") from error
    if not found:
        raise UserError(f"{path} has no vector for any word of the texts. Is it a GloVe file?")
    return found


def _vector(fields: list[str], width: int, place: str) -> list[float]:
    try:
        vector = [float(field) for field in fields]
    except ValueError:
        vector = []
    if not vector or len(vector) != width or not all(map(math.isfinite, vector)):
        raise UserError(f"{place}: expected a word and {width} numbers, as in the first row.")
    return vector
