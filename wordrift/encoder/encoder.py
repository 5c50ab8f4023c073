"""Sentences to one vector a word: batching, pooling, projection and quantising."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np
import torch
from safetensors.torch import load_file
from torch import Tensor
from torch.nn import functional

from wordrift.arrays import Array, Floats, Ints, spread, starts_of
from wordrift.codes import CODE_RANGE
from wordrift.corpus.model import Sentence
from wordrift.encoder import packed
from wordrift.encoder.device import pick_device, pick_precision, thread_count
from wordrift.encoder.pieces import Sequences, Splitter, join_contexts
from wordrift.encoder.spec import Spec, resolve, summed_layers
from wordrift.encoder.weights import adapter_deltas, weight_reader
from wordrift.errors import ModelError

if TYPE_CHECKING:
    from wordrift.encoder.plain import PlainModel

_WINDOWS = {"default": 512, "paper": 256}
_BATCH_PIECES = {"cpu": 512, "cuda": 65_536}


@contextmanager
def _plain_errors() -> Iterator[None]:
    """torch's own error would import torch into the driver."""
    try:
        yield
    except torch.OutOfMemoryError:
        raise ModelError(
            "The GPU has too little free memory. Set LOKY_MAX_CPU_COUNT=2 to run only one process on it."
        ) from None


class Encoder:
    @_plain_errors()
    def __init__(self, spec: Spec) -> None:
        model = resolve(spec.model, spec.revision)
        self.recipe, self.device = spec.recipe, pick_device(spec.gpu)
        self.precision = pick_precision(self.device, model, spec.precision)
        self.batch_pieces = _BATCH_PIECES[self.device.type]
        # A batch for each core beats all cores on one batch: nothing waits, and it stays in cache.
        self.threads = ThreadPoolExecutor(thread_count(self.device), initializer=self._prepare_thread)
        loading_splitter = self.threads.submit(Splitter, model.folder)
        tuning = load_file(spec.tuning) if spec.tuning else {}
        deltas = adapter_deltas(tuning)
        self.network: packed.PackedModel | PlainModel
        if packed.fits(config := model.config):
            layers = summed_layers(spec.recipe, config["num_hidden_layers"])
            weight = weight_reader(model, deltas)
            self.network = packed.PackedModel(config, weight, layers, self.precision, self.device, self.threads)
        else:
            from wordrift.encoder import plain

            self.network = plain.PlainModel(model, spec.recipe, deltas, self.precision, self.device)
        self.splitter = loading_splitter.result()
        self.window = min(self.network.window, _WINDOWS[spec.recipe])
        self.projection = (tuning["mean"].to(self.device), tuning["matrix"].to(self.device)) if tuning else None

    @_plain_errors()
    def vectors(self, sentences: Sequence[Sentence]) -> Floats:
        """A float32 row for each span: projected, if the encoder has a projection."""
        return self._embed(sentences)[0].cpu().numpy()

    @_plain_errors()
    def codes(self, sentences: Sequence[Sentence]) -> tuple[Array, Ints]:
        """A row for each span as an index stores it, and each span's number of pieces."""
        vectors, pieces = self._embed(sentences)
        if self.projection is None:
            return vectors.half().cpu().numpy(), pieces
        levels = (functional.normalize(vectors) + CODE_RANGE) * (255 / (2 * CODE_RANGE))
        return levels.clamp_(0, 255).to(torch.uint8).cpu().numpy(), pieces

    def _prepare_thread(self) -> None:
        torch.set_num_threads(1)
        if self.device.type == "cuda":
            torch.cuda.set_device(self.device)

    def _embed(self, sentences: Sequence[Sentence]) -> tuple[Tensor, Ints]:
        width = self.network.width if self.projection is None else self.projection[1].shape[1]
        if not sentences:
            return torch.empty(0, width), np.empty(0, np.int64)
        pieces = self.splitter.split([s.model_text for s in sentences], [s.model_spans for s in sentences])
        contexts = pieces.bounds
        if self.recipe == "paper":
            room = self.window - len(self.splitter.prefix) - len(self.splitter.suffix)
            contexts = join_contexts(contexts, [s.after_gap for s in sentences], room)
        sequences = self.splitter.sequences(pieces.ids, contexts, self.window)
        # Positions that no piece owns land in a spare last row, which saves a mask and a wait for the GPU.
        by_piece = torch.empty(len(pieces.ids) + 1, width, device=self.device)
        while True:
            try:
                self._fill(by_piece, sequences)
                break
            except torch.OutOfMemoryError:
                if self.batch_pieces <= self.window:
                    raise
                self.batch_pieces //= 2
        sizes = pieces.word_stop - pieces.word_first
        members = torch.from_numpy(spread(pieces.word_first, sizes)).to(self.device)
        firsts = torch.from_numpy(starts_of(sizes)[:-1]).to(self.device)
        vectors = functional.embedding_bag(members, by_piece, firsts, mode="mean")
        if not vectors.sum().isfinite():
            raise ModelError(f"The model overflows in {self.precision}. Use --precision float32.")
        return vectors, sizes

    def _fill(self, by_piece: Tensor, sequences: Sequences) -> None:
        at = starts_of(sequences.lengths)
        cuts = np.unique(np.searchsorted(at, [*range(0, at[-1], self.batch_pieces), at[-1]]))
        rows = torch.from_numpy(sequences.piece % len(by_piece)).to(self.device)

        @torch.no_grad()
        def run(batch: tuple[int, int]) -> None:
            first, stop = batch
            states = self.network(sequences.ids[at[first] : at[stop]], sequences.lengths[first:stop])
            if self.projection is not None:  # linear, so it may come before pooling
                states = states.sub_(self.projection[0]) @ self.projection[1]
            by_piece.index_copy_(0, rows[at[first] : at[stop]], states)

        list(self.threads.map(run, reversed(list(pairwise(cuts)))))
