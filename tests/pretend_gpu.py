"""The GPU branches with real numbers on the CPU, under a GPU's rules. These functions run in a worker process.

A tensor's storage is labelled with its pretended device. Mixing devices fails, and so does reading one as numpy.
"""

import os
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from unittest import mock

import numpy as np
import torch
from torch.nn import functional
from torch.overrides import TorchFunctionMode
from torch.utils._pytree import tree_leaves

from wordrift.encoder import hardware, probe, verdict
from wordrift.encoder.encoder import Encoder
from wordrift.encoder.forward import torch_kernels
from wordrift.encoder.gpu import trial
from wordrift.encoder.masking.filler import Filler
from wordrift.encoder.spec import resolve

CPU = torch.device("cpu")
MAY_MIX = {"__set__", "_has_compatible_shallow_copy_type", "copy_"}


def device_of(tensor):
    return getattr(tensor.untyped_storage(), "pretended", CPU)


def placed(result, device):
    for tensor in tree_leaves(result):
        if isinstance(tensor, torch.Tensor):
            tensor.untyped_storage().pretended = device
    return result


def flash_attention(query, key, value, bounds, _, longest, *rest, **named):
    """Keeps to the operator's schema, and to what its CUDA code checks."""
    schema = torch.ops.aten._flash_attention_forward.default._schema
    required = [argument.name for argument in schema.arguments if not argument.has_default_value()]
    assert required[6 + len(rest) :] == list(named)
    assert query.dtype == torch.float16 and query.stride(-1) == 1 and query.shape[-1] % 8 == 0
    assert bounds.dtype == torch.int32 and bounds[-1] == len(query) and longest == bounds.diff().max()
    parts = (each.float().transpose(0, 1).tensor_split(bounds[1:-1].tolist(), 1) for each in (query, key, value))
    attended = torch.cat(list(map(functional.scaled_dot_product_attention, *parts)), 1)
    return attended.transpose(0, 1).half().contiguous(), None, None, None, None


class Placement(TorchFunctionMode):
    def __init__(self, calls, fault):
        super().__init__()
        self.calls, self.fault = calls, fault

    def __torch_function__(self, function, types, args=(), kwargs=None):
        kwargs, name = dict(kwargs or {}), function.__name__
        if name == "__get__" and getattr(function.__self__, "__name__", "") == "device":
            return device_of(args[0])
        if name in ("to", "cpu"):
            device, dtype, *_ = torch._C._nn._parse_to(*args[1:], **kwargs) if name == "to" else (CPU, None)
            device = device or device_of(args[0])
            return placed(args[0].to(dtype or args[0].dtype, copy=device != device_of(args[0])), device)
        if kwargs.get("device") is not None and name != "_parse_to":
            return placed(function(*args, **kwargs | {"device": CPU}), torch.device(kwargs["device"]))
        tensors = [leaf for leaf in tree_leaves((args, kwargs)) if isinstance(leaf, torch.Tensor)]
        gpus = {device_of(tensor) for tensor in tensors} - {CPU}
        if not gpus or name in MAY_MIX:
            return function(*args, **kwargs)
        # Indices and single numbers may stay on the host.
        operands = [args[0], *args[2:]] if name in ("__getitem__", "__setitem__") else tensors
        on_host = any(isinstance(each, torch.Tensor) and each.ndim and device_of(each) == CPU for each in operands)
        if on_host or len(gpus) > 1 or name in ("numpy", "__array__"):
            raise RuntimeError(f"{name} mixes devices")
        (gpu,) = gpus
        if gpu.type == "mps" and name in ("_addmm_activation", "_flash_attention_forward"):
            raise NotImplementedError(f"{name} is not implemented for MPS")
        self.calls.add(name)
        result = (flash_attention if name == "_flash_attention_forward" else function)(*args, **kwargs)
        return placed(FAULTS[self.fault](result) if self.fault and name == "addmm" else result, gpu)


def no_kernel(_):
    raise torch.AcceleratorError("CUDA error: no kernel image is available for execution on the device")


def no_handle(_):
    raise RuntimeError("CUDA error: CUBLAS_STATUS_ALLOC_FAILED when calling `cublasCreate(handle)`")


FAULTS = {"no kernel": no_kernel, "no handle": no_handle, "wrong": lambda product: product.roll(1, 0)}


@contextmanager
def pretending(device, capability=(9, 0), fault=None):
    """Yields the names of the operations that ran on the device."""
    calls, prepare_thread = set(), torch_kernels.FloatKernels.prepare_thread

    def prepare(kernels):
        prepare_thread(kernels)
        Placement(calls, fault).__enter__()  # for the life of the model's own thread

    answers = {
        "torch.cuda.set_device": None,
        "torch.cuda.get_device_capability": capability,
        "torch.cuda.is_bf16_supported": capability >= (8, 0),
        "torch.cuda.mem_get_info": (10 << 30, 16 << 30),
        "torch.cuda.memory_reserved": 1 << 30,
        "torch.cuda.max_memory_reserved": 1 << 30,
        "torch.backends.cuda.is_flash_attention_available": True,
    }
    with ExitStack() as stack:
        for name, answer in answers.items():
            stack.enter_context(mock.patch(name, return_value=answer))
        for module in (verdict, hardware):
            stack.enter_context(mock.patch.object(module, "own_device", return_value=device))
        stack.enter_context(mock.patch.object(verdict, "held", []))
        stack.enter_context(mock.patch.object(torch_kernels.FloatKernels, "prepare_thread", prepare))
        stack.enter_context(mock.patch.dict(torch_kernels._BATCH_PIECES, cuda=64, mps=64))
        stack.enter_context(Placement(calls, fault))
        yield calls


def mix_devices():
    with pretending("cuda:0"):
        torch.ones(2, device="cuda:0") + torch.ones(2)


def try_device(spec, device, **card):
    with pretending(device, **card) as calls:
        return trial.try_device(spec, device), calls, torch.backends.cuda.cudnn_sdp_enabled()


def describe_while_holding(spec, device):
    from wordrift.encoder import jobs

    with pretending(device):
        verdict.held.append(device)
        return jobs.describe_machine(spec)


def embed(spec, device, **card):
    with pretending(device, **card):
        return Encoder(replace(spec, device=device)).codes(probe.sample_sentences())


def fillers(model, device):
    sentence = probe.sample_sentences()[1]
    with pretending(device) as calls:
        found = Filler(resolve(model)).fill([sentence._replace(model_spans=sentence.model_spans[4:5])], 5, False)
    return dict(found[0]), calls


def affinity(device):
    from wordrift.encoder import jobs

    vectors = np.random.default_rng(0).normal(size=(60, 8)).astype(np.float32)
    with pretending(device) as calls:
        return jobs.affinity_on_gpu(vectors).labels, calls


def hub_kernels_are_on(model):
    import transformers

    from wordrift.encoder.forward.padded import load_pretrained

    with mock.patch.dict(os.environ, USE_HUB_KERNELS="YES"):
        return getattr(load_pretrained(transformers.AutoModel, model), "use_kernels", False)
