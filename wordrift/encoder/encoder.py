"""Sentences to one vector a word: batching, pooling, projection and quantising."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from itertools import pairwise
from typing import TYPE_CHECKING, Any

import numpy as np
from safetensors.numpy import load_file

from wordrift.compute.arrays import Array, Floats, Ints, inverse, spread, starts_of
from wordrift.compute.blas import one_blas_thread
from wordrift.compute.vector_codes import CODE_RANGE
from wordrift.corpus.model import Sentence
from wordrift.encoder import packed
from wordrift.encoder.hardware import kernels_for, pick_precision, thread_count
from wordrift.encoder.pieces import Sequences, Splitter, join_contexts
from wordrift.encoder.spec import Spec, resolve, summed_layers
from wordrift.encoder.weights import Weights
from wordrift.errors import ModelError

if TYPE_CHECKING:
    from wordrift.encoder.padded import PlainModel

_WINDOW, _PAPER_WINDOW = 512, 256


class Encoder:
    def __init__(self, spec: Spec) -> None:
        model = resolve(spec.model, spec.revision)
        self.recipe, self.precision = spec.recipe, pick_precision(model, spec.precision)
        self.kernels = kernels = kernels_for(self.precision, spec.gpu)
        self.batch_pieces = kernels.batch_pieces
        # A batch for each core beats all cores on one batch: nothing waits, and it stays in cache.
        self.threads = ThreadPoolExecutor(thread_count(), initializer=kernels.prepare_thread)
        loading_splitter = self.threads.submit(Splitter, model.folder)
        spec.check_tuning()
        tuning = load_file(spec.tuning) if spec.tuning else {}
        self.network: packed.PackedModel | PlainModel
        with self._computing():
            if packed.fits(config := model.config):
                layers = summed_layers(spec.recipe, config["num_hidden_layers"])
                self.network = packed.PackedModel(config, Weights(model, tuning), layers, kernels, self.threads)
            else:
                from wordrift.encoder import padded

                self.network = padded.PlainModel(model, spec.recipe, tuning, self.precision, kernels.device)
            self.projection = (kernels.put(tuning["mean"]), kernels.put(tuning["matrix"])) if tuning else None
        self.splitter = loading_splitter.result()
        self.window = min(self.network.window, _PAPER_WINDOW if spec.recipe == "paper" else _WINDOW)

    def vectors(self, sentences: Sequence[Sentence]) -> Floats:
        """A float32 row for each span: projected, if the encoder has a projection."""
        with self._computing():
            return self.kernels.get(self._embed(sentences)[0])

    def codes(self, sentences: Sequence[Sentence]) -> tuple[Array, Ints]:
        """A row for each span as an index stores it, and each span's number of pieces."""
        xp = self.kernels.xp
        with self._computing():
            vectors, pieces = self._embed(sentences)
            if self.projection is None:
                return self.kernels.get(xp.asarray(vectors, dtype=xp.float16)), pieces
            vectors /= xp.linalg.vector_norm(vectors, axis=1, keepdims=True).clip(min=1e-12)
            levels = (vectors + CODE_RANGE) * (255 / (2 * CODE_RANGE))
            return self.kernels.get(xp.asarray(levels.clip(0, 255), dtype=xp.uint8)), pieces

    @contextmanager
    def _computing(self) -> Iterator[None]:
        try:
            with one_blas_thread():
                yield
        except self.kernels.out_of_memory:  # torch's own error would import torch into the driver
            advice = "Set LOKY_MAX_CPU_COUNT=2 to run fewer processes and threads."
            raise ModelError(f"The device has too little free memory for the model. {advice}") from None

    def _embed(self, sentences: Sequence[Sentence]) -> tuple[Any, Ints]:
        kernels, xp = self.kernels, self.kernels.xp
        width = self.network.width if self.projection is None else self.projection[1].shape[1]
        if not sentences:
            return kernels.put(np.empty((0, width), np.float32)), np.empty(0, np.int64)
        pieces = self.splitter.split([s.model_text for s in sentences], [s.model_spans for s in sentences])
        contexts = pieces.bounds
        if self.recipe == "paper":
            room = self.window - len(self.splitter.prefix) - len(self.splitter.suffix)
            contexts = join_contexts(contexts, [s.after_gap for s in sentences], room)
        sequences = self.splitter.sequences(pieces.ids, contexts, self.window)
        sizes = pieces.word_stop - pieces.word_first
        members = spread(pieces.word_first, sizes)
        # Positions that no piece owns are -1, and so find the spare last item.
        is_member = np.zeros(len(pieces.ids) + 1, bool)
        is_member[members] = True
        wanted = np.flatnonzero(is_member[sequences.piece])
        states = xp.empty((len(wanted), width), dtype=xp.float32, device=kernels.device)
        while True:
            try:
                self._fill(states, sequences, wanted)
                break
            except kernels.out_of_memory:
                if self.batch_pieces <= self.window:
                    raise
                self.batch_pieces //= 2
        vectors = kernels.means(states, inverse(sequences.piece[wanted], len(pieces.ids))[members], sizes)
        if not xp.isfinite(vectors.sum()):
            raise ModelError(f"The model overflows in {self.precision}. Use --precision float32.")
        return vectors, sizes

    def _fill(self, states: Any, sequences: Sequences, wanted: Ints) -> None:
        at = starts_of(sequences.lengths)
        cuts = np.unique(np.searchsorted(at, [*range(0, at[-1], self.batch_pieces), at[-1]]))

        def run(batch: tuple[int, int]) -> None:
            first, stop = batch
            rows = slice(*wanted.searchsorted(at[[first, stop]]).tolist())
            if len(places := wanted[rows] - at[first]):
                own = self.network(sequences.ids[at[first] : at[stop]], sequences.lengths[first:stop], places)
                # The projection is linear, so it may come before pooling.
                states[rows] = own if self.projection is None else (own - self.projection[0]) @ self.projection[1]

        list(self.threads.map(run, reversed(list(pairwise(cuts)))))
