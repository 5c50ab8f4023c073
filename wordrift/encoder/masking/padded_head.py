"""Mask filling for any masked language model, through transformers in padded batches."""

from collections.abc import Sequence
from typing import Any

import torch
import transformers

from wordrift.compute.arrays import Floats
from wordrift.encoder.forward.padded import load_pretrained, padded, window_of
from wordrift.encoder.spec import Model
from wordrift.encoder.torch_device import compute_type, pick_device
from wordrift.encoder.weights import Weights
from wordrift.errors import ModelError


def load_masked_model(model: Model) -> tuple[Any, Any]:
    """The tokenizer and the network."""
    transformers.logging.set_verbosity_error()
    try:
        tokenizer: Any = transformers.AutoTokenizer.from_pretrained(model.folder, trust_remote_code=False)
        network = load_pretrained(transformers.AutoModelForMaskedLM, model.folder)
    except Exception as error:  # transformers, tokenizers and safetensors each have their own
        reason = str(error).partition("\n")[0]
        raise ModelError(f"{model.name} does not load as a masked language model: {reason}") from error
    if tokenizer.mask_token_id is None or network.config.is_encoder_decoder:
        raise ModelError(f"{model.name} is not an encoder with a mask token. Choose another --model.")
    return tokenizer, network


class PlainPredictor:
    def __init__(self, model: Model) -> None:
        tokenizer, network = load_masked_model(model)
        device = pick_device()
        self.name, self.mask = model.name, tokenizer.mask_token_id
        self.embeddings: Floats = network.get_input_embeddings().weight.detach().numpy()
        self.network = network.to(device, compute_type(device)).eval()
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
    return any(name.startswith(heads) for name in Weights(model).names())
