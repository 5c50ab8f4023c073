"""Mask filling, and the model's static word vectors. Runs in a worker; `meaning_jobs` is the way in."""

from collections.abc import Iterator, Sequence
from functools import cache
from typing import Any

import numpy as np
import torch
from safetensors import safe_open
from torch import Tensor
from torch.nn import functional

from wordrift.arrays import Floats
from wordrift.corpus.model import Sentence
from wordrift.encoder.device import pick_device
from wordrift.encoder.pieces import Splitter
from wordrift.encoder.spec import Model
from wordrift.encoder.training.loop import compute_type
from wordrift.encoder.training.mlm import MaskedModel
from wordrift.errors import ModelError

_BATCH = 16
_MOST_PIECES = 256
# Log-odds for each unit of cosine between a filler and the hidden word.
_LIKENESS = 10.0


def window_of(config: Any, most: int) -> int:
    # Models descended from RoBERTa reserve two positions.
    positions = getattr(config, "max_position_embeddings", 0) - 2
    return min(most, positions) if positions > 0 else most


def padded(rows: Sequence[Sequence[int]], network: Any) -> dict[str, Tensor]:
    """A batch as a transformers model takes it."""
    lengths = torch.tensor([len(row) for row in rows])
    real = torch.arange(int(lengths.max())) < lengths[:, None]
    ids = torch.full(real.shape, network.config.pad_token_id or 0)
    ids[real] = torch.tensor([piece for row in rows for piece in row])
    return {"input_ids": ids.to(network.device), "attention_mask": real.long().to(network.device)}


def batches_by_length(rows: Sequence[Sequence[int]]) -> Iterator[list[int]]:
    order = sorted(range(len(rows)), key=lambda number: len(rows[number]))
    return (order[start : start + _BATCH] for start in range(0, len(order), _BATCH))


class Filler:
    def __init__(self, model: Model) -> None:
        masked, device = MaskedModel(model), pick_device()
        self.name, self.mask = model.name, masked.tokenizer.mask_token_id
        self.embeddings = masked.network.get_input_embeddings().weight.detach().to(device)
        self.lengths = self.embeddings.norm(dim=1).clamp(min=1e-6)
        self.network = masked.network.to(device, compute_type(device)).eval()
        self.has_head = _has_head(model, self.network)
        self.splitter = Splitter(model.folder)
        self.window = window_of(self.network.config, _MOST_PIECES)
        self.word_of = cache(self._word_of)

    @torch.no_grad()
    def fill(self, sentences: Sequence[Sentence], count: int, hinted: bool) -> list[list[tuple[str, float]]]:
        """For each sentence's one span, the likeliest whole words and their log-probabilities.

        A plain mask loses the meaning of the word that it hides. If `hinted`, the model reads the whole
        sentence before the masked one, and fillers whose static vectors are like the word's are favoured.
        """
        if not self.has_head:
            raise ModelError(f"{self.name} has no masked-language-model head, so it cannot fill a mask.")
        inputs, targets = zip(*(self._input(sentence, hinted) for sentence in sentences), strict=True)
        found: list[list[tuple[str, float]]] = [[] for _ in sentences]
        for batch in batches_by_length(inputs):
            scores = self._logits([inputs[number] for number in batch])
            if hinted:
                hidden = functional.normalize(self._pooled([targets[number] for number in batch]))
                scores += _LIKENESS * (hidden @ self.embeddings.T) / self.lengths
            best = scores.log_softmax(1).topk(min(4 * count, scores.shape[1]))
            for number, pieces, values in zip(batch, best.indices.tolist(), best.values.tolist(), strict=True):
                pairs = zip(map(self.word_of, pieces), values, strict=True)
                found[number] = [(word, value) for word, value in pairs if word][:count]
        return found

    def static_vectors(self, words: Sequence[str]) -> Floats:
        """The mean input embedding of each word's pieces, centred."""
        encodings = self.splitter.tokenizer.encode_batch([f" {word}" for word in words], add_special_tokens=False)
        vectors = self._pooled([encoding.ids for encoding in encodings]) - self.embeddings.mean(0)
        return np.asarray(vectors.cpu().numpy())

    def _pooled(self, groups: Sequence[Sequence[int]]) -> Tensor:
        pieces = torch.tensor([piece for group in groups for piece in group], dtype=torch.long)
        firsts = torch.tensor([0, *map(len, groups)]).cumsum(0)[:-1]
        device = self.embeddings.device
        return functional.embedding_bag(pieces.to(device), self.embeddings, firsts.to(device))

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

    def _logits(self, rows: list[list[int]]) -> Tensor:
        batch = padded(rows, self.network)

        def keep_masks(_module: Any, _arguments: Any, output: Any) -> None:
            places = [row.index(self.mask) for row in rows]
            output.last_hidden_state = output.last_hidden_state[list(range(len(rows))), places][None]

        with self.network.base_model.register_forward_hook(keep_masks):
            logits: Tensor = self.network(**batch).logits[0].float()
        return logits

    def _word_of(self, piece: int) -> str:
        """Empty unless the piece is how the tokenizer writes a word of letters after a space."""
        tokenizer = self.splitter.tokenizer
        word: str = tokenizer.decode([piece]).strip().lstrip("Ġ▁")
        is_whole = word.isalpha() and tokenizer.encode(f" {word}", add_special_tokens=False).ids == [piece]
        return word if is_whole else ""


def _has_head(model: Model, network: Any) -> bool:
    """transformers gives a model that lacks its head a random one."""
    heads = tuple(name for name, _ in network.named_children() if name != network.base_model_prefix)
    for path in model.weight_files:
        with safe_open(path, "pt") as file:
            if any(name.startswith(heads) for name in file.keys()):  # noqa: SIM118 (not a dict)
                return True
    return False
