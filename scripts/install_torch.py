"""On Linux with no NVIDIA GPU, install a CPU build of torch, which is about 3 GB smaller than the default."""

import shutil
import subprocess
import sys
from importlib.util import find_spec


def succeeds(*arguments: str) -> bool:
    return subprocess.run([sys.executable, "-m", *arguments], stderr=subprocess.DEVNULL).returncode == 0


if sys.platform == "linux" and not find_spec("torch") and not shutil.which("nvidia-smi"):
    # First wherever pip already looks, then through uv, which knows where PyTorch keeps its CPU builds.
    found = succeeds("pip", "install", "torch==2.13.0+cpu") or (
        succeeds("pip", "install", "uv") and succeeds("uv", "pip", "install", "--torch-backend", "cpu", "torch>=2.11")
    )
    print("Installed a CPU build of torch." if found else "Found no CPU build of torch, so the default one follows.")
