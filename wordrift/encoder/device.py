"""The device that torch computes on."""

import torch


def pick_device(gpu: int = 0) -> torch.device:
    return torch.device("cuda", gpu) if torch.cuda.is_available() else torch.device("cpu")


def compute_type(device: torch.device) -> torch.dtype:
    """Half precision only where the hardware has it: emulated, it is slower than float32."""
    if device.type == "cuda":
        return torch.bfloat16 if torch.cuda.is_bf16_supported(including_emulation=False) else torch.float16
    has = torch.cpu.get_capabilities()
    return torch.bfloat16 if has.get("avx512_bf16") or has.get("amx_bf16") else torch.float32
