"""Runs token lists through a network in batches of similar length."""

from collections.abc import Callable, Iterator, Sequence
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

_PADDING_SHARE = 1 / 16

Floats = NDArray[np.float32]
Ids = NDArray[np.int64]
Tokens = Sequence[Sequence[int]]
Step = Callable[[Ids, Ids], Sequence[Floats]]
"""Takes padded ids and their mask, and returns each output of the network."""


class Runner(Protocol):
    """A network on some device."""

    def run(self, tokens: Tokens) -> list[Floats]:
        """Return each output of the network, with one row per token list. Never pass none."""


def run_in_batches(
    step: Step,
    tokens: Tokens,
    budget: int,
    *,
    padding: int = 0,
    mapper: Callable[..., Iterator[Sequence[Floats]]] = map,
) -> list[Floats]:
    """Run batches of at most `budget` padded tokens, and put the rows back in order."""
    lengths = np.fromiter(map(len, tokens), np.int64, len(tokens))
    order = np.argsort(lengths, kind="stable")

    def run(rows: Ids) -> Sequence[Floats]:
        mask = np.arange(lengths[rows[-1]]) < lengths[rows, None]
        ids = np.full(mask.shape, padding, np.int64)
        ids[mask] = [token for row in rows for token in tokens[row]]
        return step(ids, mask.astype(np.int64))

    batches = np.split(order, _cuts(lengths[order].tolist(), budget))
    outputs = (mapper if len(batches) > 1 else map)(run, batches)
    place = np.argsort(order)
    return [np.concatenate(parts)[place] for parts in zip(*outputs, strict=True)]


def _cuts(rising_lengths: list[int], budget: int) -> list[int]:
    """Start a batch where the last would pass its budget, or spend too much of it on padding."""
    cuts, tokens = [0], 0
    for index, length in enumerate(rising_lengths):
        padded, tokens = (index - cuts[-1] + 1) * length, tokens + length
        if index > cuts[-1] and (padded > budget or padded - tokens > budget * _PADDING_SHARE):
            cuts.append(index)
            tokens = length
    return cuts[1:]
