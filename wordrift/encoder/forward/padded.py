"""Any other Hugging Face encoder, through transformers, in sorted and padded batches."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
import transformers
from torch import Tensor

from wordrift.compute.arrays import Array, Ints
from wordrift.encoder.forward import packed
from wordrift.encoder.spec import Model, summed_layers
from wordrift.encoder.tuning import tuned_weight
from wordrift.errors import ModelError


def load_pretrained(kind: Any, folder: Path, **settings: Any) -> Any:
    """A network in float32. No code that comes with it, or from the hub, is run."""
    os.environ["USE_HUB_KERNELS"] = "0"  # else transformers downloads kernels for a GPU, and runs them
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    return kind.from_pretrained(folder, trust_remote_code=False, weights_only=True, dtype=torch.float32, **settings)


def window_of(config: Any, longest: int) -> int:
    return packed.window_of(getattr(config, "max_position_embeddings", 0), longest)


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
        try:
            network = load_pretrained(transformers.AutoModel, model.folder)
        except Exception as error:  # transformers, safetensors and pickle each have their own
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
        summed = torch.stack([states[layer][:, : real.shape[1]][real].float() for layer in self.summed]).sum(0)
        return summed[torch.from_numpy(wanted).to(summed.device)]
