"""The training loop that every objective shares: optimiser, schedule, precision, progress and resume."""

import math
import time
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Generic, TypeVar

import numpy as np
import torch
from rich.console import Console
from rich.progress import Progress

from wordrift.encoder.torch_device import compute_type
from wordrift.errors import ModelError

Batch = TypeVar("Batch")

CHECKPOINT_SECONDS = 120.0
WARM_UP = 0.06


@dataclass(frozen=True)
class Task(Generic[Batch]):
    """What an objective supplies. The parameters in `groups` are all that a checkpoint keeps of a model."""

    module: torch.nn.Module
    groups: list[dict[str, Any]]  # for AdamW, each with its peak `lr`
    batches: Callable[[np.random.Generator], Sequence[Batch]]  # one epoch's, in order
    loss: Callable[[Batch], torch.Tensor]
    held_out_loss: Callable[[], float | None]


@dataclass(frozen=True)
class Schedule:
    epochs: int
    minutes: float | None = None
    seed: int = 0


@dataclass
class History:
    epoch: int = 0
    batch: int = 0  # the next one in this epoch
    steps: int = 0
    seconds: float = 0.0
    done: float = 0.0  # the share of the epochs or of the time, whichever is greater
    epochs: float = 0.0
    held_out: list[float] = field(default_factory=list)  # before training, then after each epoch
    resumed: bool = False


def held_out_count(examples: int, most: int) -> int:
    return min(examples // 20, most)


def mixed_precision(device: torch.device) -> torch.autocast:
    dtype = compute_type(device)
    return torch.autocast(device.type, dtype=dtype, enabled=dtype != torch.float32)


def progress_bar(shown: bool) -> Progress:
    console = Console(stderr=True, quiet=not shown)
    return Progress(console=console, transient=True, disable=not (shown and console.is_terminal))


def train(task: Task[Batch], schedule: Schedule, checkpoint: Path, progress: bool) -> History:
    """Continues from `checkpoint` if it exists, to the weights that an unbroken run would reach."""
    parameters = [parameter for group in task.groups for parameter in group["params"]]
    device = parameters[0].device
    peaks = [group["lr"] for group in task.groups]
    optimiser = torch.optim.AdamW(task.groups, weight_decay=0.01, fused=True)
    scaler = torch.amp.GradScaler(device.type, enabled=compute_type(device) == torch.float16)
    history = _restore(checkpoint, parameters, optimiser, scaler) if checkpoint.exists() else History()
    budget = 60 * schedule.minutes if schedule.minutes else math.inf

    with progress_bar(progress) as bar:
        row = bar.add_task("Training", total=1.0)

        def validate(when: str) -> None:
            task.module.eval()
            with torch.no_grad(), mixed_precision(device):
                loss = task.held_out_loss()
            if loss is not None:
                history.held_out.append(loss)
                bar.console.print(f"Held-out loss {when}: {loss:.4f}")

        if history.resumed:
            bar.console.print(f"Resuming at step {history.steps}.")
        else:
            validate("before training")
        saved = time.monotonic()
        while history.done < 1:
            batches = task.batches(np.random.default_rng([schedule.seed, history.epoch]))
            task.module.train()
            while history.batch < len(batches) and history.done < 1:
                started = time.monotonic()
                # Seeding each step spares the checkpoint the state of every device's generator.
                torch.manual_seed(schedule.seed * 1_000_003 + history.steps)
                rate = _rate(history.done, 1 / (len(batches) * schedule.epochs))
                for group, peak in zip(optimiser.param_groups, peaks, strict=True):
                    group["lr"] = peak * rate
                with mixed_precision(device):
                    loss = task.loss(batches[history.batch])
                if not (scaler.is_enabled() or loss.isfinite()):
                    raise ModelError(f"The loss is not finite at step {history.steps}; nothing was written.")
                scaler.scale(loss).backward()
                scaler.unscale_(optimiser)
                torch.nn.utils.clip_grad_norm_(parameters, 1.0)
                scaler.step(optimiser)
                scaler.update()
                optimiser.zero_grad()

                history.batch += 1
                history.steps += 1
                history.seconds += time.monotonic() - started
                history.epochs = history.epoch + history.batch / len(batches)
                history.done = max(history.epochs / schedule.epochs, history.seconds / budget)
                bar.update(row, completed=history.done, description=f"Epoch {history.epoch + 1}")
                if time.monotonic() - saved >= CHECKPOINT_SECONDS and history.done < 1:
                    _save(checkpoint, parameters, optimiser, scaler, history)
                    saved = time.monotonic()
                    if bar.disable:  # a log file gets a line where a terminal has the bar
                        bar.console.print(f"{history.done:.0%} done, loss {loss.item():.4f}")
            validate(f"after epoch {round(history.epochs, 2):g}")
            history.epoch, history.batch = history.epoch + 1, 0
    task.module.eval()
    return history


def _rate(done: float, step: float) -> float:
    """A linear rise and fall. It follows `done`, so a run that the clock ends is annealed too."""
    return min((done + step) / WARM_UP, (1 - done) / (1 - WARM_UP), 1.0)


def _save(
    path: Path,
    parameters: list[torch.Tensor],
    optimiser: torch.optim.Optimizer,
    scaler: torch.amp.GradScaler,
    history: History,
) -> None:
    state = {
        "parameters": [parameter.detach() for parameter in parameters],
        "optimiser": optimiser.state_dict(),
        "scaler": scaler.state_dict(),
        "history": asdict(history),
    }
    partial = path.with_suffix(".partial")
    torch.save(state, partial)
    partial.replace(path)


def _restore(
    path: Path, parameters: list[torch.Tensor], optimiser: torch.optim.Optimizer, scaler: torch.amp.GradScaler
) -> History:
    try:
        state = torch.load(path, map_location="cpu", weights_only=True)
        with torch.no_grad():
            for parameter, saved in zip(parameters, state["parameters"], strict=True):
                parameter.copy_(saved)
        optimiser.load_state_dict(state["optimiser"])
        if state["scaler"]:
            scaler.load_state_dict(state["scaler"])
        return History(**state["history"] | {"resumed": True})
    except Exception as error:  # unpickling a damaged file can raise almost anything
        raise ModelError(f"The checkpoint {path} cannot be read. Delete it to start again.") from error
