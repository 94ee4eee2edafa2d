"""A small stanza part-of-speech tagger, fed tensors directly to spare a pipeline's overhead."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Self

import torch
from safetensors import safe_open
from safetensors.torch import save
from stanza.models.common.vocab import PAD, PAD_ID, UNK, UNK_ID
from stanza.models.pos.model import Tagger as Network
from stanza.models.pos.tag_columns import UPOS_COLUMN, tag_columns_to_config

from classifiers.deviant.tokens import Token, tokenise

TAGGER_FILE = "tagger.safetensors"
BATCH_SIZE = 256
RESERVED = (PAD, UNK)

_ARCHITECTURE = {
    # Only Penn tags are needed, so they take stanza's one compulsory column.
    "tag_columns": tag_columns_to_config([UPOS_COLUMN]),
    "pretrain": False,
    "char": True,
    "char_num_layers": 1,
    "num_layers": 1,
    "dropout": 0.2,
    "word_dropout": 0.03,
    "rec_dropout": 0,
    "char_rec_dropout": 0,
}


class Tagger:
    """Gives each word of lower-case text its Penn Treebank tag."""

    def __init__(
        self, sizes: Mapping[str, int], words: list[str], characters: list[str], tags: list[str]
    ) -> None:
        self._settings = {"sizes": sizes, "words": words, "characters": characters, "tags": tags}
        self._tags = [*RESERVED, *tags]
        self._ids = {
            kind: {unit: number for number, unit in enumerate([*RESERVED, *units])}
            for kind, units in (("word", words), ("char", characters), ("upos", tags))
        }
        self.network = Network({**_ARCHITECTURE, **sizes}, self._ids, share_hid=True).eval()

    @classmethod
    def load(cls, folder: Path) -> Self:
        """Read the tagger of a bundle folder."""
        with safe_open(folder / TAGGER_FILE, "pt") as file:
            tagger = cls(**json.loads(file.metadata()["tagger"]))
            names = file.keys()
            tagger.network.load_state_dict({name: file.get_tensor(name) for name in names})
        return tagger

    def save(self, folder: Path) -> None:
        """Write one file: the weights in half precision, and the vocabulary."""
        weights = {name: value.half() for name, value in self.network.state_dict().items()}
        (folder / TAGGER_FILE).write_bytes(save(weights, {"tagger": json.dumps(self._settings)}))

    def tag(self, texts: Sequence[str]) -> list[list[Token]]:
        """Tokenise and tag normalised texts."""
        return self.tag_words([tokenise(text) for text in texts])

    @torch.inference_mode()
    def tag_words(self, sentences: Sequence[Sequence[str]]) -> list[list[Token]]:
        """Tag sentences that are already split into words."""
        tagged: list[list[Token]] = [[] for _ in sentences]
        order = [row for row in _longest_first(sentences) if sentences[row]]
        for start in range(0, len(order), BATCH_SIZE):
            rows = order[start : start + BATCH_SIZE]
            _, (predicted,) = self._forward([sentences[row] for row in rows], None)
            for row, tags in zip(rows, predicted.tolist(), strict=True):
                pairs = zip(sentences[row], tags, strict=False)
                tagged[row] = [Token(word, self._tags[tag]) for word, tag in pairs]
        return tagged

    def loss(self, sentences: Sequence[Sequence[Token]]) -> torch.Tensor:
        """Return the cross-entropy on correctly tagged sentences."""
        ordered = sorted(sentences, key=len, reverse=True)
        gold = self._padded("upos", [[token.tag for token in each] for each in ordered])
        return self._forward([[token.word for token in each] for each in ordered], [gold])[0]

    def _forward(
        self, sentences: Sequence[Sequence[str]], gold: list[torch.Tensor] | None
    ) -> tuple[torch.Tensor, list[torch.Tensor]]:
        """Run the network on sentences that come longest first."""
        words = [word for sentence in sentences for word in sentence]
        order = _longest_first(words)
        spellings = [words[at] for at in order]
        loss, predicted = self.network(
            word=self._padded("word", sentences),
            wordchars=self._padded("char", spellings),
            tags=gold,
            word_orig_idx=order,
            sentlens=[len(sentence) for sentence in sentences],
            wordlens=[len(word) for word in spellings],
            **dict.fromkeys(("word_mask", "wordchars_mask", "pretrained", "text")),
        )
        return loss, predicted

    def _padded(self, kind: str, rows: Sequence[Sequence[str]]) -> torch.Tensor:
        ids, width = self._ids[kind], len(rows[0])
        return torch.tensor(
            [
                [ids.get(unit, UNK_ID) for unit in row] + [PAD_ID] * (width - len(row))
                for row in rows
            ]
        )


def _longest_first(rows: Sequence[Sequence[str]]) -> list[int]:
    return sorted(range(len(rows)), key=lambda row: -len(rows[row]))
