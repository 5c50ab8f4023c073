"""The fastest way to compute on a device, by default this process's own. torch is imported only if that needs it."""

from wordrift.encoder.forward import packed
from wordrift.encoder.spec import PRECISIONS, Model
from wordrift.encoder.verdict import own_device, torch_build
from wordrift.errors import ModelError


def thread_count(device: str | None = None) -> int:
    import loky

    return int(loky.cpu_count(only_physical_cores=True)) if (device or own_device()) == "cpu" else 1


def fast_precisions(model: Model, device: str | None = None) -> list[str]:
    """The precisions that the device runs natively, fastest first."""
    if (device or own_device()) != "cpu":
        return ["float16", "float32"]
    from wordrift.compute.compiled import processor_features
    from wordrift.encoder.cpu.int8_product import INSTRUCTIONS

    int8 = ["int8"] if INSTRUCTIONS and packed.fits(model.config) else []
    bfloat16 = ["bfloat16"] if processor_features() & {"avx512bf16", "amx-bf16"} else []
    return [*int8, *bfloat16, "float32"]


def pick_precision(model: Model, at_least: str | None, device: str | None = None) -> str:
    if at_least not in (None, *PRECISIONS):
        raise ModelError(f'There is no precision "{at_least}". Choose from {", ".join(PRECISIONS)}.')
    floor = PRECISIONS.index(at_least) if at_least else 0
    return next(name for name in fast_precisions(model, device) if PRECISIONS.index(name) >= floor)


def kernels_for(precision: str, device: str | None = None) -> packed.Kernels:
    if precision == "int8":
        from wordrift.encoder.cpu.int8 import Int8Kernels

        return Int8Kernels()
    require_torch(f"Computing in {precision}")
    from wordrift.encoder.forward.torch_kernels import FloatKernels
    from wordrift.encoder.torch_device import pick_device

    return FloatKernels(precision, pick_device(device))


def require_torch(purpose: str) -> None:
    if not torch_build():
        raise ModelError(f"{purpose} needs torch 2.11 or later, which is not installed. Intel Macs have none.")
