"""What this machine has, and the fastest way to compute on it."""

import time

import loky
import torch

from wordrift.encoder import packed
from wordrift.encoder.spec import PRECISIONS, Model
from wordrift.errors import ModelError


def pick_device(gpu: int = 0) -> torch.device:
    return torch.device("cuda", gpu) if torch.cuda.is_available() else torch.device("cpu")


def thread_count(device: torch.device) -> int:
    return 1 if device.type == "cuda" else int(loky.cpu_count(only_physical_cores=True))


def fast_precisions(device: torch.device, model: Model) -> list[str]:
    """The precisions that the device runs natively, fastest first."""
    if device.type == "cuda":
        return ["float16", "float32"]
    has = torch.cpu.get_capabilities()
    # Without AVX-512 VNNI, torch's int8 product is a plain loop.
    int8 = ["int8"] if has.get("avx512_vnni") and packed.fits(model.config) else []
    bfloat16 = ["bfloat16"] if has.get("avx512_bf16") or has.get("amx_bf16") else []
    return [*int8, *bfloat16, "float32"]


def pick_precision(device: torch.device, model: Model, at_least: str | None) -> str:
    if at_least not in (None, *PRECISIONS):
        raise ModelError(f'There is no precision "{at_least}". Choose from {", ".join(PRECISIONS)}.')
    floor = PRECISIONS.index(at_least) if at_least else 0
    return next(name for name in fast_precisions(device, model) if PRECISIONS.index(name) >= floor)


def operations_per_second(device: torch.device, precision: str) -> float:
    """The whole device's rate on a product of the encoder's shape."""
    torch.set_num_threads(1)
    rows = 8192 if device.type == "cuda" else 512
    x = torch.ones(rows, 768, dtype=getattr(torch, precision), device=device)
    weight = x.new_ones(3072, 768).t()
    times = []
    for _ in range(16):  # the best of many, since the driver is reading the corpus meanwhile
        start = time.perf_counter()
        (torch._int_mm(x, weight) if precision == "int8" else x @ weight)[0, 0].item()
        times.append(time.perf_counter() - start)
    return 2 * x.numel() * 3072 / min(times) * thread_count(device)
