"""Affinity propagation's messages in torch, for a GPU."""

from collections.abc import Iterator

import torch
from torch import Tensor

from wordrift.compute.arrays import Array, Floats
from wordrift.encoder.torch_device import pick_device
from wordrift.stats.clustering.affinity import DAMPING, propagate
from wordrift.stats.clustering.groupings import Grouping


def affinity(vectors: Floats) -> Grouping:
    return propagate(vectors, _on_device, _iterations)


def _on_device(array: Array) -> Tensor:
    return torch.from_numpy(array).to(pick_device())


def _iterations(similarities: Tensor) -> Iterator[Array]:
    """Which points are exemplars, after each iteration."""
    responsibilities, availabilities, work = (torch.zeros_like(similarities) for _ in range(3))
    while True:
        top, where = torch.add(availabilities, similarities, out=work).topk(2)
        torch.sub(similarities, top[:, :1], out=work)
        work.scatter_(1, where[:, :1], similarities.gather(1, where[:, :1]) - top[:, 1:])
        responsibilities.lerp_(work, 1 - float(DAMPING))
        torch.clamp(responsibilities, min=0, out=work).diagonal().copy_(responsibilities.diagonal())
        own = torch.sub(work.sum(0), work, out=work).diagonal().clone()
        work.clamp_(max=0).diagonal().copy_(own)
        availabilities.lerp_(work, 1 - float(DAMPING))
        yield (availabilities.diagonal() + responsibilities.diagonal() > 0).cpu().numpy()
