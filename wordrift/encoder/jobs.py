"""What a worker process does for its driver. Importing this is free of torch; calling it may not be."""

import os
import tempfile
import threading
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from wordrift.compute.arrays import Floats
from wordrift.corpus.model import Sentence
from wordrift.encoder import verdict
from wordrift.encoder.spec import Spec, resolve
from wordrift.encoder.verdict import Verdict

if TYPE_CHECKING:
    from wordrift.encoder.encoder import Encoder
    from wordrift.stats.clustering.groupings import Grouping

_GPU_SENTENCES = 500  # a CPU is done with fewer before a GPU has passed its trial

_loading = threading.Lock()
_loaded: list["Encoder"] = []  # the latest


@dataclass(frozen=True)
class Machine:
    """What a model will run on: the GPUs that passed their trial, or else the CPU."""

    device: str
    gpus: int
    precision: str
    width: int
    pieces_per_second: float  # of the network alone, on all those devices together
    verdicts: tuple[Verdict, ...] = ()  # on every GPU


def encoder_for(spec: Spec) -> "Encoder":
    with _loading:  # jobs run in several threads
        if not (_loaded and _loaded[0].serves(spec)):
            _loaded.clear()
            _loaded.append(_load(spec))
        return _loaded[0]


def _load(spec: Spec) -> "Encoder":
    from wordrift.encoder.encoder import Encoder

    if spec.device or not verdict.may_have_gpu():
        return Encoder(spec)
    from filelock import FileLock

    # A machine's workers choose and load in turn, so that each sees which cards the others have taken.
    user = os.getuid() if hasattr(os, "getuid") else ""  # Windows gives each user a temporary folder
    with FileLock(Path(tempfile.gettempdir()) / f"wordrift-{user}-gpus.lock"):
        return Encoder(replace(spec, device=verdict.choose(spec)))


def warm_up() -> None:
    """Import what any model needs, and start Numba."""
    from wordrift.encoder import probe  # noqa: F401
    from wordrift.encoder.cpu.int8_product import weight_step

    weight_step(np.ones(8, np.float32))


def describe_machine(spec: Spec) -> Machine:
    """Downloads no weights. On a CPU, those that are here stay loaded for the jobs that follow."""
    if spec.tuning and not Path(spec.tuning).exists():  # a cluster's worker may not see the driver's own files
        spec = spec.untuned()
    verdicts = tuple(_examine_held(spec) if verdict.held else verdict.examine(spec))
    if not (passed := [gpu for gpu in verdicts if not gpu.problem]):
        return replace(describe_cpu(spec), verdicts=verdicts)
    width = resolve(spec.model, spec.revision, weights=False).shape["hidden_size"]
    name = passed[0].name if len(passed) == 1 else f"{len(passed)} GPUs"
    rate = sum(gpu.pieces_per_second for gpu in passed)
    return Machine(name, len(passed), str(passed[0].precision), width, rate, verdicts)


def _examine_held(spec: Spec) -> list[Verdict]:
    from wordrift.encoder.gpu.trial import try_device

    return [verdict.with_what_the_driver_knows(try_device(spec, device)) for device in verdict.held]


def describe_cpu(spec: Spec | None) -> Machine:
    from wordrift.encoder.probe import pieces_per_second, runnable

    with runnable(spec) as (ready, speed_factor):
        encoder = encoder_for(replace(ready, device="cpu"))
        return Machine("CPU", 0, encoder.precision, encoder.network.width, pieces_per_second(encoder) * speed_factor)


def embed(spec: Spec, sentences: Sequence[Sentence]) -> Floats:
    """A vector for each span, in the space of the index that `spec` came from."""
    is_gpu_work = bool(verdict.held) or len(sentences) >= _GPU_SENTENCES
    device = spec.device or (verdict.own_device() if is_gpu_work else "cpu")
    return encoder_for(replace(spec, device=device)).vectors(sentences)


def affinity_on_gpu(vectors: Floats) -> "Grouping":
    """On the CPU after all, if no GPU passes its trial or has the memory."""
    from wordrift.stats.clustering.affinity import affinity

    if verdict.own_device() == "cpu":
        return affinity(vectors)
    from wordrift.encoder.gpu import propagation

    try:
        return propagation.affinity(vectors)
    except RuntimeError:
        return affinity(vectors)
