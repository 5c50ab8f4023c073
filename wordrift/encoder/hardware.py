"""What this machine has, and the fastest way to compute on it. torch is imported only if that way needs it."""

import ctypes
import runpy
import sys
import timeit
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from wordrift.encoder import packed
from wordrift.encoder.spec import PRECISIONS, Model
from wordrift.errors import ModelError


@cache
def has_gpu_driver() -> bool:
    """Whether torch could find a GPU at all. Asking torch itself would take two seconds."""
    package: Any = find_spec("torch")
    build = runpy.run_path(str(Path(package.origin).with_name("version.py")))
    if not build["cuda"]:
        return bool(build["hip"])
    try:
        ctypes.CDLL("nvcuda.dll" if sys.platform == "win32" else "libcuda.so.1")
    except OSError:
        return False
    return True


def has_gpu() -> bool:
    if not has_gpu_driver():
        return False
    import torch

    return torch.cuda.is_available()


def devices() -> tuple[str, int]:
    """The device's name, and the number of GPUs."""
    if not has_gpu_driver():
        return "CPU", 0
    import torch

    if torch.cuda.is_available():
        return torch.cuda.get_device_name(), torch.cuda.device_count()
    # torch counts a GPU that its driver is too old to run.
    return "CPU (torch cannot use this machine's GPU)" if torch.cuda.device_count() else "CPU", 0


def thread_count() -> int:
    import loky

    return 1 if has_gpu() else int(loky.cpu_count(only_physical_cores=True))


def fast_precisions(model: Model) -> list[str]:
    """The precisions that the device runs natively, fastest first."""
    if has_gpu():
        return ["float16", "float32"]
    from wordrift.compute.compiled import processor_features
    from wordrift.encoder.cpu.int8_product import INSTRUCTIONS

    int8 = ["int8"] if INSTRUCTIONS and packed.fits(model.config) else []
    bfloat16 = ["bfloat16"] if processor_features() & {"avx512bf16", "amx-bf16"} else []
    return [*int8, *bfloat16, "float32"]


def pick_precision(model: Model, at_least: str | None) -> str:
    if at_least not in (None, *PRECISIONS):
        raise ModelError(f'There is no precision "{at_least}". Choose from {", ".join(PRECISIONS)}.')
    floor = PRECISIONS.index(at_least) if at_least else 0
    return next(name for name in fast_precisions(model) if PRECISIONS.index(name) >= floor)


def kernels_for(precision: str, gpu: int = 0) -> packed.Kernels:
    if precision == "int8":
        from wordrift.encoder.cpu.int8 import Int8Kernels

        return Int8Kernels()
    from wordrift.encoder.device import pick_device
    from wordrift.encoder.torch_kernels import FloatKernels

    return FloatKernels(precision, pick_device(gpu))


def operations_per_second(precision: str) -> float:
    """The whole device's rate on a product of the encoder's shape."""
    kernels, rows = kernels_for(precision), 8192 if has_gpu() else 510
    product = kernels.bare_product(rows, 768, 3072)
    with ThreadPoolExecutor(1, initializer=kernels.prepare_thread) as thread:
        # The best of many, since the driver is reading the corpus meanwhile.
        times = thread.submit(timeit.repeat, product, number=1, repeat=16).result()
    return 2 * rows * 768 * 3072 / min(times) * thread_count()
