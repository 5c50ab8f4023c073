"""The device that torch computes on."""

import torch


def pick_device(gpu: int = 0) -> torch.device:
    return torch.device("cuda", gpu) if torch.cuda.is_available() else torch.device("cpu")
