"""What a worker process does for its driver. Importing this is free of torch; calling it may not be."""

import threading
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from importlib import import_module
from typing import TYPE_CHECKING

from wordrift.compute.arrays import Floats
from wordrift.corpus.model import Sentence
from wordrift.encoder.spec import Spec, resolve, summed_layers

if TYPE_CHECKING:
    from wordrift.encoder.encoder import Encoder
    from wordrift.stats.clusterers import Grouping

_loading = threading.Lock()
# The share of the bare product rate that a whole forward pass reaches.
EFFICIENCY = 0.6


@dataclass(frozen=True)
class Machine:
    device: str
    gpus: int
    precision: str
    width: int
    pieces_per_second: float  # estimated, for one device


def encoder_for(spec: Spec) -> "Encoder":
    with _loading:  # a cluster's worker may run jobs in several threads
        return _load(spec)


@lru_cache(maxsize=1)
def _load(spec: Spec) -> "Encoder":
    from wordrift.encoder.encoder import Encoder

    return Encoder(spec)


def warm_up() -> None:
    import_module("wordrift.encoder.hardware")


def describe_machine(spec: Spec) -> Machine:
    """Loads no weights."""
    from wordrift.encoder import hardware

    model = resolve(spec.model, spec.revision, weights=False)
    config = model.config
    if not {"hidden_size", "num_hidden_layers"} <= config.keys():
        from transformers import AutoConfig

        known = AutoConfig.from_pretrained(model.folder, trust_remote_code=False)
        config = {"hidden_size": known.hidden_size, "num_hidden_layers": known.num_hidden_layers}
    precision = hardware.pick_precision(model, spec.precision)
    operations = 24 * config["hidden_size"] ** 2 * max(summed_layers(spec.recipe, config["num_hidden_layers"]))
    rate = hardware.operations_per_second(precision) / operations
    return Machine(*hardware.devices(), precision, config["hidden_size"], EFFICIENCY * rate)


def embed(spec: Spec, sentences: Sequence[Sentence]) -> Floats:
    """A vector for each span, in the space of the index that `spec` came from."""
    return encoder_for(spec).vectors(sentences)


def affinity_on_gpu(vectors: Floats) -> "Grouping":
    from wordrift.encoder.propagation import affinity

    return affinity(vectors)
