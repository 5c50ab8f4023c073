"""A model's weights by their base-model names, read without transformers and, from safetensors, without torch."""

import json
import zipfile
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import SafetensorError, safe_open

from wordrift.compute.arrays import Array, Floats
from wordrift.encoder.hardware import require_torch
from wordrift.encoder.spec import Model
from wordrift.encoder.tuning import tuned_weight
from wordrift.errors import ModelError

_TYPES = {"F64": np.float64, "F32": np.float32, "F16": np.float16, "BF16": np.uint16}


class Weights:
    """Each is mapped alone, so one that nobody asks for is never read, and one that is dropped costs no memory."""

    def __init__(self, model: Model, tuning: Mapping[str, Array] | None = None) -> None:
        self._model, self._tuning = model, tuning or {}
        try:
            self._stored = {_base_name(name): read for path in model.weight_files for name, read in _readers(path)}
        except SafetensorError as error:
            raise ModelError(f"The weights in {model.folder} are damaged: {error}") from error

    def __contains__(self, name: str) -> bool:
        return name in self._stored

    def names(self) -> list[str]:
        return list(self._stored)

    def __call__(self, name: str) -> Floats:
        if name not in self._stored:
            raise ModelError(f"{self._model.name} lacks the weight {name}.")
        stored: Array = self._stored[name]()
        if stored.dtype == np.uint16:  # bfloat16, which numpy lacks, is the upper half of a float32
            stored = np.left_shift(stored, 16, dtype=np.uint32).view(np.float32)
        weight: Floats = np.require(stored, np.float32, ["ALIGNED", "ENSUREARRAY"])
        return tuned_weight(self._tuning, name, weight)


def _readers(path: Path) -> list[tuple[str, Callable[[], Array]]]:
    if path.suffix == ".safetensors":
        return [(name, partial(np.memmap, mode="c", **place)) for name, place in _places(path)]
    require_torch(f"Reading {path.name}")
    import torch

    try:
        tensors = torch.load(path, map_location="cpu", weights_only=True, mmap=zipfile.is_zipfile(path))
        return [(name, tensor.detach().float().contiguous().numpy) for name, tensor in tensors.items()]
    except Exception as error:  # unpickling can raise almost anything
        raise ModelError(f"{path} is damaged, or holds code beside its weights, and code is never run.") from error


def _places(path: Path) -> list[tuple[str, dict[str, Any]]]:
    # safetensors checks the file, but would hand numpy a copy of each weight: 770 MB for XLM-R's vocabulary.
    with safe_open(path, "numpy"), path.open("rb") as file:
        header, start = json.loads(file.read(int.from_bytes(file.read(8), "little"))), file.tell()
    return [
        (name, {"filename": path, "dtype": kind, "shape": entry["shape"], "offset": start + entry["data_offsets"][0]})
        for name, entry in header.items()
        if name != "__metadata__" and (kind := _TYPES.get(entry["dtype"]))
    ]


def _base_name(name: str) -> str:
    name = name.removeprefix("bert.").removeprefix("roberta.")
    return name.replace("LayerNorm.gamma", "LayerNorm.weight").replace("LayerNorm.beta", "LayerNorm.bias")
