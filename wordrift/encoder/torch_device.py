"""The device that torch computes on."""

import torch

from wordrift.encoder import verdict


def pick_device(name: str | None = None) -> torch.device:
    """Without a name, a GPU that has passed its trial, or else the CPU."""
    name = name or verdict.own_device()
    device = torch.device(name)
    if device.type == "cuda":
        torch.cuda.set_device(device)
        # cuDNN's attention makes a plan for each new shape, which takes far longer than the batch.
        torch.backends.cuda.enable_cudnn_sdp(False)
    if name != "cpu" and name not in verdict.held:
        verdict.held.append(name)
    return device


def compute_type(device: torch.device) -> torch.dtype:
    """Half precision only where the hardware has it: emulated, it is slower than float32."""
    if device.type == "cuda":
        return torch.bfloat16 if torch.cuda.is_bf16_supported(including_emulation=False) else torch.float16
    has = torch.cpu.get_capabilities()
    is_native = device.type == "cpu" and (has.get("avx512_bf16") or has.get("amx_bf16"))
    return torch.bfloat16 if is_native else torch.float32
