"""Affinity propagation's messages in torch, for a GPU."""

from collections.abc import Iterator

import torch
from torch import Tensor

from wordrift.arrays import Array
from wordrift.encoder.device import pick_device


def on_device(array: Array) -> Tensor:
    return torch.from_numpy(array).to(pick_device())


def iterations(similarities: Tensor, damping: float) -> Iterator[Array]:
    """Which points are exemplars, after each iteration."""
    responsibilities, availabilities, work = (torch.zeros_like(similarities) for _ in range(3))
    while True:
        top, where = torch.add(availabilities, similarities, out=work).topk(2)
        torch.sub(similarities, top[:, :1], out=work)
        work.scatter_(1, where[:, :1], similarities.gather(1, where[:, :1]) - top[:, 1:])
        responsibilities.lerp_(work, 1 - damping)
        torch.clamp(responsibilities, min=0, out=work).diagonal().copy_(responsibilities.diagonal())
        own = torch.sub(work.sum(0), work, out=work).diagonal().clone()
        work.clamp_(max=0).diagonal().copy_(own)
        availabilities.lerp_(work, 1 - damping)
        yield (availabilities.diagonal() + responsibilities.diagonal() > 0).cpu().numpy()
