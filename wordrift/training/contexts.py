"""Usages as word pieces: each sentence once, with all the usages in it, batched without padding."""

from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from wordrift.compute.arrays import Ints
from wordrift.corpus.text.sentences import marked
from wordrift.encoder.pieces import Splitter
from wordrift.training.annotations.model import Usage

Target = tuple[int, int, int]  # the usage's number, its first piece and the piece after its last


class Context(NamedTuple):
    ids: Ints
    targets: list[Target]


class Batch(NamedTuple):
    contexts: list[int]
    lengths: list[int]
    usages: Tensor
    rows: Tensor  # the pieces of those usages, with the contexts laid end to end
    owners: Tensor  # for each row, its place in `usages`

    def pool(self, states: Tensor) -> Tensor:
        """The mean over each usage's pieces, given the states of `rows`."""
        sums = states.new_zeros(len(self.usages), states.shape[1]).index_add(0, self.owners, states)
        return sums / self.owners.bincount()[:, None]


class Contexts:
    def __init__(self, usages: Sequence[Usage], splitter: Splitter, window: int) -> None:
        """A sentence of more than `window` pieces gives each of its usages a window around it."""
        by_text: dict[str, list[int]] = {}
        for number, usage in enumerate(usages):
            by_text.setdefault(usage.text, []).append(number)
        sentences = [
            marked(text, [(usages[n].start, usages[n].end) for n in numbers]) for text, numbers in by_text.items()
        ]
        pieces = splitter.split([s.model_text for s in sentences], [s.model_spans for s in sentences])
        words = zip(pieces.word_first.tolist(), pieces.word_stop.tolist(), strict=True)
        room = window - len(splitter.prefix) - len(splitter.suffix)
        self.items: list[Context] = []
        self.of_usage = np.zeros(len(usages), np.int64)

        def add(start: int, stop: int, targets: list[Target]) -> None:
            ids = np.array([*splitter.prefix, *pieces.ids[start:stop], *splitter.suffix])
            shift = len(splitter.prefix) - start
            self.of_usage[[usage for usage, _, _ in targets]] = len(self.items)
            self.items.append(Context(ids, [(n, a + shift, min(b, stop) + shift) for n, a, b in targets]))

        for numbers, (start, stop) in zip(by_text.values(), pairwise(pieces.bounds.tolist()), strict=True):
            targets = [(number, *next(words)) for number in numbers]
            if stop - start <= room:
                add(start, stop, targets)
                continue
            for number, first, last in targets:
                left = min(first, max(start, min((first + last - room) // 2, stop - room)))
                add(left, left + room, [(number, first, last)])
        self.lengths = np.array([len(context.ids) for context in self.items])

    def group(self, units: Iterable[Sequence[int]], pieces: int) -> list[list[int]]:
        """Fills batches of about so many pieces, in order. The contexts of a unit stay together."""
        groups: list[list[int]] = []
        size = pieces
        for unit in units:
            if size >= pieces:
                groups.append([])
                size = 0
            groups[-1] += unit
            size += sum(self.lengths[context] for context in unit)
        return groups

    def batch(self, contexts: Iterable[int], device: torch.device) -> Batch:
        ordered = sorted(set(contexts), key=lambda context: (self.lengths[context], context))
        usages: list[int] = []
        rows: list[int] = []
        owners: list[int] = []
        offset = 0
        for context in ordered:
            ids, targets = self.items[context]
            for usage, first, last in targets:
                rows += range(offset + first, offset + last)
                owners += [len(usages)] * (last - first)
                usages.append(usage)
            offset += len(ids)
        tensors = (torch.tensor(numbers, device=device) for numbers in (usages, rows, owners))
        return Batch(ordered, self.lengths[ordered].tolist(), *tensors)

    def ids(self, batch: Batch) -> Ints:
        return np.concatenate([self.items[context].ids for context in batch.contexts])
