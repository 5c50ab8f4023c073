"""`wordrift doctor`: which devices indexing would use here, and how fast."""

import platform
from contextlib import closing
from dataclasses import dataclass
from importlib.metadata import version
from typing import Any

import loky

from wordrift.compute import nvidia
from wordrift.encoder.jobs import describe_cpu
from wordrift.encoder.spec import ENGLISH_MODEL, Spec, cached_folder
from wordrift.encoder.verdict import Verdict, examine, torch_build
from wordrift.encoder.workers import Worker
from wordrift.indexer.plan import words_per_second
from wordrift.indexer.pools import assign_gpus
from wordrift.query.results import Result, flat

_TRIAL_SECONDS = 40  # with the CPU's turn, under a minute


@dataclass(frozen=True)
class DeviceReport:
    device: str
    name: str
    used: bool
    precision: str | None
    cosine: float | None  # to the CPU's float32 vectors
    words_per_second: int | None  # of indexing, from the trial's speed and the host's
    processes: int
    problem: str | None = None
    advice: str | None = None


@dataclass
class Diagnosis(Result):
    model: str
    devices: list[DeviceReport]
    versions: dict[str, str]

    def rows(self) -> list[dict[str, Any]]:
        return [flat(device) for device in self.to_json()["devices"]]


def doctor() -> Diagnosis:
    """Try each device. Nothing is downloaded: without the default model, random weights of its shape stand in."""
    folder = cached_folder(ENGLISH_MODEL, None)
    spec = Spec(ENGLISH_MODEL, folder.name) if folder and (folder / "model.safetensors").is_file() else None
    with closing(Worker()) as worker:
        gpus = [_gpu_report(verdict) for verdict in worker.run(examine, spec, _TRIAL_SECONDS)]
        cpu = worker.run(describe_cpu, spec)
        driver = worker.run(nvidia.driver)  # it has asked already, and a hung driver would be waited for again
    rate = round(words_per_second(cpu.pieces_per_second, 1, on_gpu=False))
    name = f"CPU, {loky.cpu_count(only_physical_cores=True)} cores"
    cpu_report = DeviceReport("cpu", name, not any(gpu.used for gpu in gpus), cpu.precision, None, rate, 1)
    model = ENGLISH_MODEL if spec else f"random weights in the shape of {ENGLISH_MODEL}"
    return Diagnosis(model, [cpu_report, *gpus], _versions(driver))


def _gpu_report(gpu: Verdict) -> DeviceReport:
    if gpu.problem:
        return DeviceReport(gpu.device, gpu.name, False, gpu.precision, gpu.cosine, None, 0, gpu.problem, gpu.advice)
    processes = len(assign_gpus([gpu]))
    rate = round(words_per_second(gpu.pieces_per_second, processes, on_gpu=True))
    return DeviceReport(gpu.device, gpu.name, True, gpu.precision, gpu.cosine, rate, processes)


def _versions(driver: nvidia.Driver) -> dict[str, str]:
    versions = {"system": platform.platform(), "python": platform.python_version()}
    versions |= {name: version(name) for name in ("wordrift", "transformers", "numba")}
    versions["torch"] = torch_build().get("__version__", "not installed")
    return versions | ({"cuda_driver": str(driver.cuda)} if driver.cards else {})
