"""A model's weights by their base-model names, read without importing transformers."""

from collections.abc import Callable, Mapping

from safetensors import SafetensorError
from safetensors.torch import load_file
from torch import Tensor

from wordrift.encoder.spec import Model
from wordrift.errors import ModelError


def adapter_deltas(tuning: Mapping[str, Tensor]) -> dict[str, Tensor]:
    names = [name.removesuffix(".up") for name in tuning if name.endswith(".up")]
    return {name: tuning[f"{name}.up"].float() @ tuning[f"{name}.down"].float() for name in names}


def weight_reader(model: Model, deltas: Mapping[str, Tensor]) -> Callable[[str], Tensor]:
    """The files are mapped, so weights that nobody asks for are never read."""
    try:
        stored = {_base_name(name): w for path in model.weight_files for name, w in load_file(path).items()}
    except SafetensorError as error:
        raise ModelError(f"The weights in {model.folder} are damaged: {error}") from error

    def weight(name: str) -> Tensor:
        if name not in stored:
            raise ModelError(f"{model.name} lacks the weight {name}.")
        return stored[name].float() + deltas[name] if name in deltas else stored[name].float()

    return weight


def _base_name(name: str) -> str:
    name = name.removeprefix("bert.").removeprefix("roberta.")
    return name.replace("LayerNorm.gamma", "LayerNorm.weight").replace("LayerNorm.beta", "LayerNorm.bias")
