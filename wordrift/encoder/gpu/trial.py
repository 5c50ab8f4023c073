"""One GPU against the CPU on a real batch. `verdict` runs this module, with the encoder's spec on standard input."""

import math
import sys
from dataclasses import replace

import msgspec
import numpy as np
import torch

from wordrift.compute.arrays import Floats, unit
from wordrift.compute.vector_codes import decode
from wordrift.encoder.encoder import Encoder
from wordrift.encoder.probe import pieces_per_second, runnable, sample_sentences
from wordrift.encoder.spec import Spec
from wordrift.encoder.verdict import Verdict

# Rounding to float16 and to stored bytes stays above .99; a wrong kernel falls far below.
_LEAST_COSINE = 0.97
_SPARE_BYTES = 2 << 30  # for each process beyond a batch's tensors: its CUDA context, and a shard's vectors


def try_device(spec: Spec | None, device: str) -> Verdict:
    verdict = Verdict(device, device)
    try:
        with runnable(spec) as (ready, speed_factor):
            encoder = Encoder(replace(ready, device=device))
            reference = Encoder(replace(ready, device="cpu", precision="float32"))
            cosine = _least_cosine(*(decode(each.codes(sample_sentences())[0]) for each in (encoder, reference)))
            verdict = replace(verdict, precision=encoder.precision, cosine=round(cosine, 4))
            if cosine < _LEAST_COSINE:
                return replace(verdict, problem=f"its vectors differ from the CPU's (cosine {cosine:.2f})")
            verdict = replace(verdict, pieces_per_second=pieces_per_second(encoder) * speed_factor)
        if device == "mps":  # it shares the machine's memory, and one process keeps it busy
            return replace(verdict, most_processes=1)
        free, total = torch.cuda.mem_get_info(device)
        ours, one_process = torch.cuda.memory_reserved(device), torch.cuda.max_memory_reserved(device) + _SPARE_BYTES
        return replace(verdict, most_processes=max(1, (free + ours) // one_process), used_bytes=total - free - ours)
    except Exception as error:  # a bad device raises all kinds, and the CPU's run reports a bad model
        reason = str(error).strip().partition("\n")[0].partition(". ")[0].rstrip(".")
        return replace(verdict, problem=f"a trial batch failed ({reason or type(error).__name__})")


def _least_cosine(vectors: Floats, truth: Floats) -> float:
    """About their mean, since a model's vectors share most of their direction."""
    mean = truth.mean(0)
    least = float(np.min((unit(vectors - mean) * unit(truth - mean)).sum(1)))
    return least if math.isfinite(least) else 0.0


if __name__ == "__main__":
    asked = msgspec.json.decode(sys.stdin.buffer.read(), type=Spec | None)
    print(msgspec.json.encode(try_device(asked, sys.argv[1])).decode())
