"""What NVIDIA's driver says of this machine. It is asked in a process of its own, which runs this file.

A process that has started the driver can no longer fork safely, or hide a bad card from torch.
"""

import ctypes
import json
import subprocess
import sys
import threading
from functools import cache
from typing import Any, NamedTuple

# From cuda.h.
_COMPUTE_MODE, _CAPABILITY_MAJOR, _CAPABILITY_MINOR = 20, 75, 76
_STUB_LIBRARY, _NO_DEVICE = 34, 100


class Card(NamedTuple):
    name: str
    capability: float  # 7.0 for a V100
    is_exclusive: bool  # it admits one process at most


class Driver(NamedTuple):
    cuda: int = 0  # the latest major version that it runs
    cards: tuple[Card, ...] = ()
    error: str | None = None


@cache
def driver() -> Driver:
    if _library() is None:
        return Driver()
    try:
        answer = run_within(30, [sys.executable, "-I", __file__])
        answer.check_returncode()
    except subprocess.SubprocessError:
        return Driver(error="it crashed or hung")
    cuda, cards, error = json.loads(answer.stdout.splitlines()[-1])
    return Driver(cuda, tuple(map(Card._make, cards)), error)


def run_within(
    seconds: float, command: list[str], given: bytes = b"", environment: dict[str, str] | None = None
) -> subprocess.CompletedProcess[bytes]:
    """As `subprocess.run`, which would wait for the process that it kills. One stuck in a driver may never end."""
    pipe = subprocess.PIPE
    process = subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=pipe, env=environment)
    try:
        output, errors = process.communicate(given, seconds)
    except BaseException:
        process.kill()
        threading.Thread(target=process.communicate, daemon=True).start()
        raise
    return subprocess.CompletedProcess(command, process.returncode, output, errors)


def _library() -> Any:
    try:
        return ctypes.CDLL("nvcuda.dll" if sys.platform == "win32" else "libcuda.so.1")
    except OSError:
        return None


def _ask(library: Any) -> Driver:
    def number(function: Any, *arguments: int) -> int:
        value = ctypes.c_int()
        function(ctypes.byref(value), *arguments)
        return value.value

    if status := library.cuInit(0):
        return Driver() if status in (_STUB_LIBRARY, _NO_DEVICE) else Driver(error=f"CUDA error {status}")
    cards = []
    for ordinal in range(number(library.cuDeviceGetCount)):
        card, name = number(library.cuDeviceGet, ordinal), ctypes.create_string_buffer(256)
        library.cuDeviceGetName(name, len(name), card)
        major, minor, mode = (
            number(library.cuDeviceGetAttribute, attribute, card)
            for attribute in (_CAPABILITY_MAJOR, _CAPABILITY_MINOR, _COMPUTE_MODE)
        )
        cards.append(Card(name.value.decode(errors="replace"), major + minor / 10, mode != 0))
    return Driver(number(library.cuDriverGetVersion) // 1000, tuple(cards))


if __name__ == "__main__":
    print(json.dumps(_ask(_library())))
