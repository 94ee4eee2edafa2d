"""The part-of-speech tagger: stanza's network, exported to ONNX, with a folder's weights."""

import json
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray
from safetensors import safe_open

from classifiers.bert.onnx_runner import open_session
from classifiers.deviant.tokens import Token, tokenise

TAGGER_FILE = "tagger.safetensors"
GRAPH = Path(__file__).with_name("tagger.onnx")
PADDING, UNKNOWN = 0, 1


class Vocabulary:
    """Numbers words, characters or tags as stanza does."""

    def __init__(self, units: Iterable[str]) -> None:
        self.units = ["<PAD>", "<UNK>", *units]
        self._ids = {unit: number for number, unit in enumerate(self.units)}

    def padded(self, rows: Sequence[Sequence[str]]) -> NDArray[np.int64]:
        """Return each row's ids, padded to the longest."""
        width = max(map(len, rows))
        return np.array(
            [
                [self._ids.get(unit, UNKNOWN) for unit in row] + [PADDING] * (width - len(row))
                for row in rows
            ],
            np.int64,
        )


class Tagger:
    """Gives each word of lower-case text its Penn Treebank tag."""

    def __init__(
        self,
        weights: Mapping[str, NDArray[np.float16]],
        words: Vocabulary,
        characters: Vocabulary,
        tags: Vocabulary,
    ) -> None:
        self._session = open_session(GRAPH)
        self._words, self._characters, self._tags = words, characters, tags
        self._weights = {
            given.name: _widened(weights[given.name], given.shape)
            for given in self._session.get_inputs()
            if given.name in weights
        }

    @classmethod
    def load(cls, folder: Path) -> Self:
        """Read the tagger of a model folder."""
        with safe_open(folder / TAGGER_FILE, "np") as file:
            known = json.loads(file.metadata()["tagger"])
            names = file.keys()
            weights = {name: file.get_tensor(name) for name in names}
        return cls(weights, *(Vocabulary(known[kind]) for kind in ("words", "characters", "tags")))

    def tag(self, texts: Sequence[str]) -> list[list[Token]]:
        """Tokenise and tag normalised texts."""
        return self.tag_words([tokenise(text) for text in texts])

    def tag_words(self, sentences: Sequence[Sequence[str]]) -> list[list[Token]]:
        """Tag sentences that are already split into words, each on its own."""
        return [self._tag_sentence(words) if words else [] for words in sentences]

    def _tag_sentence(self, words: Sequence[str]) -> list[Token]:
        ids = {"words": self._words.padded([words]), "spellings": self._characters.padded(words)}
        (tags,) = self._session.run(None, self._weights | ids)
        pairs = zip(words, tags[0].tolist(), strict=True)
        return [Token(word, self._tags.units[tag]) for word, tag in pairs]


def _widened(weight: NDArray[np.float16], shape: Sequence[int | str]) -> NDArray[np.float32]:
    """Fit a narrower network to the graph, whose layer widths are fixed, by adding zero units.

    The real units are spread evenly, so that each stays within its own gate and direction.
    """
    axes = zip(weight.shape, shape, strict=True)
    sizes = [wide if isinstance(wide, int) else size for size, wide in axes]
    if tuple(sizes) == weight.shape:
        return weight.astype(np.float32)
    places = (
        np.arange(size) * wide // size for size, wide in zip(weight.shape, sizes, strict=True)
    )
    widened = np.zeros(sizes, np.float32)
    widened[np.ix_(*places)] = weight
    return widened
