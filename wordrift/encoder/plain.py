"""Any other Hugging Face encoder, through transformers, in sorted and padded batches."""

from collections.abc import Mapping
from typing import Any

import torch
import transformers
from torch import Tensor

from wordrift.arrays import Ints
from wordrift.encoder.spec import Model, summed_layers
from wordrift.errors import ModelError


class PlainModel:
    def __init__(
        self, model: Model, recipe: str, deltas: Mapping[str, Tensor], precision: str, device: torch.device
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
        for name, delta in deltas.items():
            network.get_parameter(name).data += delta
        self.network, self.device = network.to(device, getattr(torch, precision)).eval(), device
        self.summed = summed_layers(recipe, config.num_hidden_layers)
        self.padding = getattr(config, "pad_token_id", None) or 0
        # Models descended from RoBERTa reserve two positions.
        self.window = max(getattr(config, "max_position_embeddings", 0), 0) - 2
        self.window = self.window if self.window > 0 else 512
        self.width = config.hidden_size

    def __call__(self, ids: Ints, lengths: Ints) -> Tensor:
        real = (torch.arange(int(lengths[-1])) < torch.from_numpy(lengths)[:, None]).to(self.device)
        padded = torch.full(real.shape, self.padding, device=self.device)
        padded[real] = torch.from_numpy(ids).to(self.device)
        states = self.network(padded, attention_mask=real.long(), output_hidden_states=True).hidden_states
        return torch.stack([states[layer][:, : real.shape[1]][real].float() for layer in self.summed]).sum(0)
