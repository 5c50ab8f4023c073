"""Any other Hugging Face encoder, through transformers, in sorted and padded batches."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import torch
import transformers
from torch import Tensor

from wordrift.compute.arrays import Array, Ints
from wordrift.encoder.spec import Model, summed_layers
from wordrift.encoder.tuning import tuned_weight
from wordrift.errors import ModelError


def window_of(config: Any, most: int) -> int:
    # Models descended from RoBERTa reserve two positions.
    positions = getattr(config, "max_position_embeddings", 0) - 2
    return min(most, positions) if positions > 0 else most


def padded(rows: Sequence[Sequence[int]], network: Any) -> dict[str, Tensor]:
    """A batch as a transformers model takes it."""
    lengths = torch.tensor([len(row) for row in rows])
    real = torch.arange(int(lengths.max())) < lengths[:, None]
    ids = torch.full(real.shape, getattr(network.config, "pad_token_id", None) or 0)
    ids[real] = torch.tensor([piece for row in rows for piece in row])
    return {"input_ids": ids.to(network.device), "attention_mask": real.long().to(network.device)}


class PlainModel:
    def __init__(
        self, model: Model, recipe: str, tuning: Mapping[str, Array], precision: str, device: torch.device
    ) -> None:
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        try:
            network: Any = transformers.AutoModel.from_pretrained(
                model.folder, trust_remote_code=False, use_safetensors=True, dtype=torch.float32
            )
        except (OSError, ValueError, RuntimeError) as error:
            raise ModelError(f"{model.name} could not be loaded: {error}") from error
        config = network.config
        if config.is_encoder_decoder:
            network = network.get_encoder()
        for name, weight in network.named_parameters():
            weight.data = torch.from_numpy(tuned_weight(tuning, name, weight.detach().numpy()))
        self.network = network.to(device, getattr(torch, precision)).eval()
        self.summed = summed_layers(recipe, config.num_hidden_layers)
        self.window, self.width = window_of(config, 512), config.hidden_size

    def __call__(self, ids: Ints, lengths: Ints, wanted: Ints) -> Tensor:
        batch = padded([row.tolist() for row in np.split(ids, np.cumsum(lengths)[:-1])], self.network)
        states, real = self.network(**batch, output_hidden_states=True).hidden_states, batch["attention_mask"].bool()
        return torch.stack([states[layer][:, : real.shape[1]][real].float() for layer in self.summed]).sum(0)[
            wanted.tolist()
        ]
