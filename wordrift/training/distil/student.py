"""A small BERT-style encoder with every weight trainable, and a linear head into the teacher's space."""

import numpy as np
import torch
from torch import Tensor, nn

from wordrift.compute.arrays import Array, Ints, inverse, ramps
from wordrift.encoder.forward import packed
from wordrift.encoder.spec import STUDENT_RECIPE, Model, summed_layers
from wordrift.encoder.tuning import row_update
from wordrift.encoder.weights import Weights
from wordrift.errors import ModelError
from wordrift.training.distil.lessons import Batch
from wordrift.training.layer import Layer, layer_norm, summed_states

_WORDS = "embeddings.word_embeddings.weight"


class Student(nn.Module):
    """Of the word embeddings it holds only those of `pieces`, since a multilingual model has a great many."""

    def __init__(self, model: Model, pieces: Ints, dimensions: int) -> None:
        super().__init__()
        config = model.config
        if not packed.fits(config):
            raise ModelError(
                f"A student is a BERT, RoBERTa or XLM-R model, and {model.name} is not one. Choose another --model."
            )
        self.base, self.eps = Weights(model), config.get("layer_norm_eps", 1e-12)
        self.parts: dict[str, nn.Module] = {}  # by their names in the base model
        self.pieces, self.place_of_piece = pieces, inverse(pieces, config["vocab_size"])
        self.words = nn.Parameter(self._weight(_WORDS)[pieces])
        self.positions = nn.Buffer(torch.from_numpy(packed.position_vectors(config, self.base)))
        self.embedding_norm = self._norm("embeddings.LayerNorm")
        self.summed = summed_layers(STUDENT_RECIPE, config["num_hidden_layers"])
        self.layers = nn.ModuleList(
            Layer(number, config["num_attention_heads"], self._linear, self._norm) for number in range(self.summed[-1])
        )
        self.mean = nn.Parameter(torch.zeros(config["hidden_size"]))
        self.matrix = nn.Parameter(torch.zeros(config["hidden_size"], dimensions))

    def states(self, batch: Batch) -> Tensor:
        """A row for each word: what the head reads."""
        owners = np.repeat(np.arange(len(batch.words)), batch.pieces_a_word)
        indices = (self.place_of_piece[batch.ids], ramps(np.array(batch.lengths)), batch.rows, owners)
        places, positions, rows, owner = (torch.as_tensor(index, device=self.words.device) for index in indices)
        states = self.embedding_norm(nn.functional.embedding(places, self.words) + self.positions[positions])
        pieces = summed_states(self.layers, len(self.summed), states, batch.lengths, rows)
        sums = pieces.new_zeros(len(batch.words), pieces.shape[1]).index_add(0, owner, pieces)
        return sums / owner.bincount()[:, None]

    def forward(self, batch: Batch) -> Tensor:
        states = self.states(batch)
        with torch.autocast(states.device.type, enabled=False):
            return nn.functional.normalize((states - self.mean) @ self.matrix)

    def tuning(self) -> dict[str, Array]:
        """The head, and how each weight differs from the base model's."""
        entries = {"mean": _host(self.mean), "matrix": _host(self.matrix)}
        for part, module in self.parts.items():
            for name, weight in module.named_parameters(part):
                entries |= row_update(name, _host(weight) - self.base(name))
        words = self.base(_WORDS)
        change = np.zeros_like(words)
        change[self.pieces] = _host(self.words) - words[self.pieces]
        return entries | row_update(_WORDS, change)

    def _weight(self, name: str) -> Tensor:
        return torch.from_numpy(self.base(name))

    def _linear(self, name: str) -> nn.Module:
        values = {key: self._weight(f"{name}.{key}") for key in ("weight", "bias")}
        outputs, inputs = values["weight"].shape
        self.parts[name] = nn.Linear(inputs, outputs)
        self.parts[name].load_state_dict(values)
        return self.parts[name]

    def _norm(self, name: str) -> nn.Module:
        self.parts[name] = layer_norm(self._weight, name, self.eps)
        return self.parts[name]


def _host(weight: Tensor) -> Array:
    return np.ascontiguousarray(weight.detach().cpu().numpy())
