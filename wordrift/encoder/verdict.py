"""Whether each GPU may be used and, if not, why and what to install. Nothing here starts a GPU in this process."""

import os
import platform
import runpy
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import msgspec

from wordrift.compute import nvidia
from wordrift.encoder.spec import Spec

_TRIAL_SECONDS = 240  # importing torch from a cluster's disk can take minutes
_INSTALL = "pip install uv && uv pip install --reinstall-package torch --torch-backend"
_INSTALL_FITTING = f"`{_INSTALL} auto torch`"
# torch 2.14 is the last with a build for CUDA 12, and only that has kernels for cards before Turing.
_INSTALL_FOR_CUDA_12 = f"`{_INSTALL} cu126 'torch<2.15'`"
_TURING = 7.5

# The GPUs that this process computes on. Another process could not try one that admits only this one.
held: list[str] = []


@dataclass(frozen=True)
class Verdict:
    device: str  # as torch names it: "cuda:0" or "mps"
    name: str
    problem: str | None = None
    advice: str | None = None
    precision: str | None = None
    cosine: float | None = None  # between its vectors and the CPU's, for the word where they differ most
    pieces_per_second: float = 0.0
    most_processes: int = 0  # that its free memory and its mode allow
    used_bytes: int = 0

    @property
    def complaint(self) -> str:
        return f"The {self.name} is not used: {self.problem}. {self.advice}"


@cache
def torch_build() -> dict[str, Any]:
    """The version, `cuda` and `hip` of torch, or nothing if it is absent. Importing it would take two seconds."""
    package: Any = find_spec("torch")
    return runpy.run_path(str(Path(package.origin).with_name("version.py"))) if package else {}


def may_have_gpu() -> bool:
    return bool(nvidia.driver().cards or torch_build().get("hip") or _is_apple_silicon())


def examine(spec: Spec | None, seconds: float = _TRIAL_SECONDS) -> list[Verdict]:
    """Try each GPU on the encoder or, without one, on random weights of BERT's shape."""
    with ThreadPoolExecutor(8) as threads:
        verdicts = threads.map(lambda gpu: gpu if gpu.problem else _try_apart(spec, gpu, seconds), _candidates())
    return list(map(with_what_the_driver_knows, verdicts))


@cache
def own_device() -> str:
    """For a process that was assigned none: the least busy GPU that passes, or else the CPU."""
    return choose(None)


def choose(spec: Spec | None) -> str:
    if held:
        return held[0]
    verdicts = examine(spec)
    if passed := [verdict for verdict in verdicts if not verdict.problem]:
        return min(passed, key=lambda verdict: verdict.used_bytes).device
    if verdicts:
        print(verdicts[0].complaint, "Going on with the CPU.", file=sys.stderr)
        os.environ["CUDA_VISIBLE_DEVICES"] = ""  # torch's optimisers call on any GPU that they can see
    return "cpu"


def _is_apple_silicon() -> bool:
    return sys.platform == "darwin" and platform.machine() == "arm64"


def _candidates() -> list[Verdict]:
    """Each GPU, with any problem that shows without a trial."""
    driver, build = nvidia.driver(), torch_build()
    if driver.error:
        fault = f"its driver does not start ({driver.error})"
        return [Verdict("cuda", "NVIDIA GPU", fault, "Restart the machine, or install the driver again.")]
    if _is_apple_silicon():
        return [Verdict("mps", "Apple GPU")]
    if build.get("hip"):
        import torch

        return [Verdict(f"cuda:{number}", "AMD GPU") for number in range(torch.cuda.device_count())]
    problem = advice = None
    if not build.get("cuda"):
        problem, advice = "this torch was built without CUDA", f"Install another with {_INSTALL_FITTING}."
    elif driver.cuda < int(build["cuda"].partition(".")[0]):
        problem = f"this torch needs CUDA {build['cuda']}, and the driver has CUDA {driver.cuda}"
        advice = f"Update the driver, or install an older torch with {_INSTALL_FOR_CUDA_12}."
    return [Verdict(f"cuda:{number}", card.name, problem, advice) for number, card in enumerate(driver.cards)]


def _try_apart(spec: Spec | None, gpu: Verdict, seconds: float) -> Verdict:
    """In another process, since a bad device can hang, abort, or spoil all later work in its process."""
    command = [sys.executable, "-P", "-m", "wordrift.encoder.gpu.trial", gpu.device]
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))}
    try:
        answer = nvidia.run_within(seconds, command, msgspec.json.encode(spec), environment)
    except subprocess.TimeoutExpired:
        advice = "Try again, since torch may only have been slow to load from its disk. Otherwise the card hangs."
        return replace(gpu, problem=f"a trial batch did not end in {seconds:g} s", advice=advice)
    if answer.returncode:
        last_words = answer.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        return replace(gpu, problem=f"a trial batch crashed ({last_words or f'status {answer.returncode}'})")
    verdict = msgspec.json.decode(answer.stdout.splitlines()[-1], type=Verdict)
    return replace(verdict, name=gpu.name)


def with_what_the_driver_knows(verdict: Verdict) -> Verdict:
    card = {f"cuda:{number}": card for number, card in enumerate(nvidia.driver().cards)}.get(verdict.device)
    if card:
        verdict = replace(verdict, name=card.name)
    if not verdict.problem:
        return replace(verdict, most_processes=1) if card and card.is_exclusive else verdict
    if any(sign in verdict.problem.lower() for sign in ("memory", "busy", "alloc")):
        advice = "Another program may be using it: wait, or name a free card in CUDA_VISIBLE_DEVICES."
    elif card and card.capability < _TURING:
        advice = f"A card of this age needs {_INSTALL_FOR_CUDA_12}."
    elif card:
        advice = f"Install the torch that fits its driver with {_INSTALL_FITTING}, or try --precision float32."
    else:
        advice = "Update the system and torch (`pip install --upgrade torch`), or try --precision float32."
    return verdict if verdict.advice and not (card and card.capability < _TURING) else replace(verdict, advice=advice)
