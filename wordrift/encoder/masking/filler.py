"""Mask filling, and the model's static word vectors. Runs in a worker; `meaning_jobs` is the way in."""

from collections.abc import Sequence
from functools import cache, cached_property
from typing import TYPE_CHECKING

import numpy as np

from wordrift.compute.arrays import Floats, unit
from wordrift.compute.blas import one_blas_thread
from wordrift.corpus.model import Sentence
from wordrift.encoder.masking.packed_head import PackedPredictor
from wordrift.encoder.pieces import Splitter, batches_by_length
from wordrift.encoder.spec import Model

if TYPE_CHECKING:
    from wordrift.encoder.masking.padded_head import PlainPredictor

_BATCH = 64
_MOST_PIECES = 256
# Log-odds for each unit of cosine between a filler and the hidden word.
_LIKENESS = 10.0


class Filler:
    def __init__(self, model: Model) -> None:
        self.splitter = Splitter(model.folder)
        self.predictor: PackedPredictor | PlainPredictor
        if packed := PackedPredictor.of(model, self.splitter.tokenizer):
            self.predictor = packed
        else:
            from wordrift.encoder.masking import padded_head

            self.predictor = padded_head.PlainPredictor(model)
        self.mask, self.embeddings = self.predictor.mask, self.predictor.embeddings
        self.window = min(self.predictor.window, _MOST_PIECES)
        self.word_of = cache(self._word_of)

    def fill(self, sentences: Sequence[Sentence], count: int, hinted: bool) -> list[list[tuple[str, float]]]:
        """For each sentence's one span, the likeliest whole words and their log-probabilities.

        A plain mask loses the meaning of the word that it hides. If `hinted`, the model reads the whole
        sentence before the masked one, and fillers whose static vectors are like the word's are favoured.
        """
        inputs, targets = zip(*(self._input(sentence, hinted) for sentence in sentences), strict=True)
        found: list[list[tuple[str, float]]] = [[] for _ in sentences]
        for batch in batches_by_length(inputs, _BATCH):
            scores = self.predictor.logits([inputs[number] for number in batch])
            if hinted:
                hidden = unit(self._pooled([targets[number] for number in batch]))
                with one_blas_thread():
                    scores += _LIKENESS * (hidden @ self.embeddings.T) / self._lengths
            for number, own in zip(batch, scores, strict=True):
                own -= own.max()
                own -= np.log(np.exp(own).sum())
                best = np.argpartition(-own, min(4 * count, len(own)) - 1)[: 4 * count]
                best = best[np.argsort(-own[best], kind="stable")]
                pairs = zip(map(self.word_of, best.tolist()), own[best].tolist(), strict=True)
                found[number] = [(word, value) for word, value in pairs if word][:count]
        return found

    def static_vectors(self, words: Sequence[str]) -> Floats:
        """The mean input embedding of each word's pieces, centred."""
        encodings = self.splitter.tokenizer.encode_batch([f" {word}" for word in words], add_special_tokens=False)
        return self._pooled([encoding.ids for encoding in encodings]) - self._centre

    @cached_property
    def _lengths(self) -> Floats:
        lengths: Floats = np.sqrt(np.einsum("ij,ij->i", self.embeddings, self.embeddings)).clip(min=1e-6)
        return lengths

    @cached_property
    def _centre(self) -> Floats:
        centre: Floats = self.embeddings.mean(0)
        return centre

    def _pooled(self, groups: Sequence[list[int]]) -> Floats:
        """Zeros for a group with no pieces."""
        means = np.zeros((len(groups), self.embeddings.shape[1]), np.float32)
        for mean, group in zip(means, groups, strict=True):
            for piece in group:
                mean += self.embeddings[piece] / len(group)
        return means

    def _input(self, sentence: Sentence, hinted: bool) -> tuple[list[int], list[int]]:
        """The model's input, cut to its window around the word, and the word's own pieces."""
        pieces = self.splitter.split([sentence.model_text], [sentence.model_spans])
        ids, first, stop = pieces.ids.tolist(), int(pieces.word_first[0]), int(pieces.word_stop[0])
        prefix, suffix = self.splitter.prefix, self.splitter.suffix
        room = (self.window - len(prefix)) // (1 + hinted) - len(suffix)
        word = ids[first:stop][: room // 2]
        room -= len(word)
        before = ids[max(0, first - max(room // 2, room - len(ids) + stop)) : first]
        after = ids[stop : stop + room - len(before)]
        hint = [*before, *word, *after, *suffix] if hinted else []
        return [*prefix, *hint, *before, self.mask, *after, *suffix], word

    def _word_of(self, piece: int) -> str:
        """Empty unless the piece is how the tokenizer writes a word of letters after a space."""
        tokenizer = self.splitter.tokenizer
        word: str = tokenizer.decode([piece]).strip().lstrip("Ġ▁")
        is_whole = word.isalpha() and tokenizer.encode(f" {word}", add_special_tokens=False).ids == [piece]
        return word if is_whole else ""
