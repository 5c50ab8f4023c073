"""Text to word pieces, words to their pieces, and pieces to model-sized sequences. No torch."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
from tokenizers import Tokenizer

from wordrift.compute.arrays import Ints, ramps, spread, starts_of
from wordrift.corpus.model import Span
from wordrift.errors import ModelError


@dataclass(frozen=True)
class Pieces:
    """Every text's pieces end to end, without special tokens."""

    ids: Ints
    bounds: Ints  # text i owns ids[bounds[i]:bounds[i + 1]]
    word_first: Ints  # word j owns ids[word_first[j]:word_stop[j]], which is never empty
    word_stop: Ints


@dataclass(frozen=True)
class Sequences:
    """Model inputs end to end, shortest first, with special tokens."""

    ids: Ints
    lengths: Ints
    piece: Ints  # for each position, the piece that takes its vector from there, or -1


class Splitter:
    def __init__(self, folder: Path) -> None:
        self.tokenizer = _load_tokenizer(folder)
        self.tokenizer.no_padding()
        self.tokenizer.no_truncation()
        # "[MASK]" in a corpus is text, not an instruction to the model.
        self.tokenizer.encode_special_tokens = True
        probe = self.tokenizer.encode("a")
        inner = [i for i, owner in enumerate(probe.sequence_ids) if owner is not None]
        self.prefix: list[int] = probe.ids[: inner[0]]
        self.suffix: list[int] = probe.ids[inner[-1] + 1 :]

    def split(self, texts: Sequence[str], spans: Sequence[Sequence[Span]]) -> Pieces:
        # A text that the tokenizer erases still owes its words a vector.
        encodings = [
            encoding if len(encoding) else self.tokenizer.encode("?", add_special_tokens=False)
            for encoding in self.tokenizer.encode_batch(list(texts), add_special_tokens=False)
        ]
        counts = _ints(map(len, encodings))
        bounds = starts_of(counts)
        ids = _ints(chain.from_iterable(encoding.ids for encoding in encodings))
        text_starts = starts_of(_ints(len(text) + 1 for text in texts))[:-1]

        def on_one_line(groups: Iterable[Iterable[Span]], sizes: Ints) -> Ints:
            pairs = _ints(chain.from_iterable(chain.from_iterable(groups))).reshape(-1, 2)
            return pairs + np.repeat(text_starts, sizes)[:, None]

        offsets = np.maximum.accumulate(on_one_line((e.offsets for e in encodings), counts), axis=0)
        word_counts = _ints(map(len, spans))
        words = on_one_line(spans, word_counts)
        low, high = np.repeat(bounds[:-1], word_counts), np.repeat(bounds[1:], word_counts)
        first = np.clip(np.searchsorted(offsets[:, 1], words[:, 0], "right"), low, high - 1)
        stop = np.clip(np.searchsorted(offsets[:, 0], words[:, 1], "left"), first + 1, high)
        return Pieces(ids, bounds, first, stop)

    def sequences(self, ids: Ints, contexts: Ints, window: int) -> Sequences:
        """Cut contexts (bounds into `ids`) into sequences of at most `window` positions.

        A long context becomes overlapping windows, and each piece is read where it has most around it.
        """
        lead, extra = len(self.prefix), len(self.prefix) + len(self.suffix)
        room = window - extra
        stride = max(1, room * 3 // 4)
        sizes = np.diff(contexts)
        windows = 1 + -(-np.maximum(sizes - room, 0) // stride)
        context, number = np.repeat(np.arange(len(sizes)), windows), ramps(windows)
        length = np.minimum(sizes, room)[context]
        start = np.minimum(contexts[context] + number * stride, contexts[context + 1] - length)
        own_start = np.where(number == 0, start, (start + np.roll(start + length, 1)) // 2)
        own_stop = np.append(own_start[1:], contexts[-1])

        order = np.argsort(length, kind="stable")
        start, length, own_start, own_stop = start[order], length[order], own_start[order], own_stop[order]
        at = starts_of(length + extra)
        packed = np.empty(at[-1], np.int64)
        packed[at[:-1, None] + np.arange(lead)] = self.prefix
        packed[at[1:, None] - len(self.suffix) + np.arange(len(self.suffix))] = self.suffix
        packed[spread(at[:-1] + lead, length)] = ids[spread(start, length)]
        piece = np.full(at[-1], -1)
        owned = own_stop - own_start
        piece[spread(at[:-1] + lead + own_start - start, owned)] = spread(own_start, owned)
        return Sequences(packed, length + extra, piece)


def join_contexts(bounds: Ints, fresh: Sequence[bool], room: int) -> Ints:
    """Bounds of runs of whole sentences with at most `room` pieces. A `fresh` sentence starts a run."""
    edges = bounds.tolist()
    joined = [0]
    for start, stop, is_fresh in zip(edges[1:-1], edges[2:], fresh[1:], strict=True):
        if is_fresh or stop - joined[-1] > room:
            joined.append(start)
    return np.array([*joined, edges[-1]])


def batches_by_length(rows: Sequence[Sequence[int]], size: int) -> list[list[int]]:
    order = sorted(range(len(rows)), key=lambda number: len(rows[number]))
    return [order[start : start + size] for start in range(0, len(order), size)]


def _ints(values: Iterable[int]) -> Ints:
    return np.fromiter(values, np.int64)


def _load_tokenizer(folder: Path) -> Any:
    try:
        if (folder / "tokenizer.json").is_file():
            return Tokenizer.from_file(str(folder / "tokenizer.json"))
        from transformers import AutoTokenizer

        converted: Any = AutoTokenizer.from_pretrained(folder, trust_remote_code=False)
        if len(converted) <= len(converted.all_special_ids):
            raise ValueError("it has no vocabulary file")
        return converted.backend_tokenizer
    except Exception as error:  # tokenizers raises bare Exception
        raise ModelError(f"No tokenizer with character offsets loads from {folder}: {error}") from error
