"""Mask filling for any masked language model, through transformers in padded batches."""

from collections.abc import Sequence
from typing import Any

import torch
from safetensors import safe_open

from wordrift.arrays import Floats
from wordrift.encoder.device import pick_device
from wordrift.encoder.plain import padded, window_of
from wordrift.encoder.spec import Model
from wordrift.encoder.training.loop import compute_type
from wordrift.encoder.training.mlm import MaskedModel
from wordrift.errors import ModelError


class PlainPredictor:
    def __init__(self, model: Model) -> None:
        masked, device = MaskedModel(model), pick_device()
        self.name, self.mask = model.name, masked.tokenizer.mask_token_id
        self.embeddings: Floats = masked.network.get_input_embeddings().weight.detach().numpy()
        self.network = masked.network.to(device, compute_type(device)).eval()
        self.has_head = _has_head(model, self.network)
        self.window = window_of(self.network.config, 512)

    @torch.no_grad()
    def logits(self, rows: Sequence[list[int]]) -> Floats:
        if not self.has_head:
            raise ModelError(f"{self.name} has no masked-language-model head, so it cannot fill a mask.")

        def keep_masks(_module: Any, _arguments: Any, output: Any) -> None:
            places = [row.index(self.mask) for row in rows]
            output.last_hidden_state = output.last_hidden_state[list(range(len(rows))), places][None]

        with self.network.base_model.register_forward_hook(keep_masks):
            logits: Floats = self.network(**padded(rows, self.network)).logits[0].float().cpu().numpy()
        return logits


def _has_head(model: Model, network: Any) -> bool:
    """transformers gives a model that lacks its head a random one."""
    heads = tuple(name for name, _ in network.named_children() if name != network.base_model_prefix)
    for path in model.weight_files:
        with safe_open(path, "pt") as file:
            if any(name.startswith(heads) for name in file.keys()):  # noqa: SIM118 (not a dict)
                return True
    return False
