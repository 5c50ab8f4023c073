"""One training run: what was asked for, the folder that it owns, and its report."""

import hashlib
import json
import shutil
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from wordrift.corpus.options import ReadOptions
from wordrift.encoder.spec import Model
from wordrift.errors import ModelError

if TYPE_CHECKING:
    from wordrift.training.loop import History

REPORT_FILE = "finetune.json"
# Its presence marks the folder as an unfinished run's.
_WORK = ".unfinished"


@dataclass(frozen=True)
class Report:
    objective: str
    out: str
    model: str
    revision: str
    examples: int  # sequences for mlm; tagged usages and pairs for senses
    epochs: float
    steps: int
    seconds: float
    held_out_loss: list[float]  # before training, then after each epoch; empty if there is too little data
    resumed: bool


@dataclass(frozen=True)
class Run:
    objective: str
    data: Sequence[Any]
    folder: Path
    model: Model
    language: str
    epochs: int
    minutes: float | None
    seed: int
    read_options: ReadOptions
    exclude_lemmas: tuple[str, ...]
    progress: bool

    def say(self, message: str) -> None:
        if self.progress:
            print(message, file=sys.stderr, flush=True)

    def checkpoint(self, examples: bytes) -> Path:
        """Named by all that shapes the run, so that no other run continues from it."""
        digest = hashlib.sha256(examples)
        digest.update(repr((self.objective, self.model.revision, self.epochs, self.minutes, self.seed)).encode())
        path = self.folder / _WORK / f"{digest.hexdigest()[:16]}.pt"
        if any(other != path for other in path.parent.glob("*.pt")):
            raise ModelError(
                f"{self.folder} holds an unfinished run with other data or options. "
                "Repeat that command to resume it, delete the folder, or choose another --out."
            )
        return path

    def finish(self, write: Callable[[Path], object], examples: int, history: "History") -> Report:
        """Has `write` fill a staging folder, then moves its files into place, the weights last."""
        report = Report(
            self.objective,
            str(self.folder),
            self.model.name,
            self.model.revision,
            examples,
            round(history.epochs, 2),
            history.steps,
            round(history.seconds, 1),
            history.held_out,
            history.resumed,
        )
        staging = self.folder / _WORK / "staging"
        shutil.rmtree(staging, ignore_errors=True)
        staging.mkdir()
        write(staging)
        record = asdict(report) | {"seed": self.seed, "excluded_lemmas": self.exclude_lemmas}
        (staging / REPORT_FILE).write_text(json.dumps(record, indent=2) + "\n", encoding="utf-8")
        (staging / "README.md").write_text(_card(report), encoding="utf-8")
        for path in sorted(staging.iterdir(), key=lambda path: path.suffix == ".safetensors"):
            path.replace(self.folder / path.name)
        return report


@contextmanager
def claimed(folder: Path) -> Iterator[Path]:
    """Holds a folder that is new, empty or an unfinished run's. Nothing else is ever written into."""
    from filelock import FileLock, Timeout

    work, existed = folder / _WORK, folder.exists()
    if existed and not work.is_dir() and (not folder.is_dir() or any(folder.iterdir())):
        # Even a model of ours stays, since an index may depend on its weights.
        what = "already holds a trained model" if (folder / REPORT_FILE).exists() else "is not an empty folder"
        raise ModelError(f"{folder} {what}. Choose another --out.")
    lock = FileLock(work / "lock")
    try:
        work.mkdir(parents=True, exist_ok=True)
        lock.acquire(blocking=False)
    except Timeout as error:
        raise ModelError(f"Another process is training into {folder}.") from error
    except OSError as error:
        raise ModelError(f"{folder} cannot be written: {error.strerror}. Choose another --out.") from error
    finished = False
    try:
        yield folder
        finished = True
    finally:
        lock.release()
        if finished or not any(work.glob("*.pt")):
            shutil.rmtree(work)
            if not existed and not any(folder.iterdir()):
                folder.rmdir()


def _card(report: Report) -> str:
    losses = ", ".join(f"{loss:.4f}" for loss in report.held_out_loss) or "not measured"
    is_regressor = report.objective == "concreteness"
    use = "concreteness INDEX QUERY --regressor" if is_regressor else "index CORPUS --out INDEX --model"
    return (
        f"# {report.model}, tuned by wordrift\n\n"
        f"- Base model: `{report.model}` at revision `{report.revision}`. Its licence applies here too.\n"
        f"- Objective: `{report.objective}`, {report.epochs:g} epochs over {report.examples:,} examples.\n"
        f"- Held-out loss before training and after each epoch: {losses}.\n\n"
        f"Use it with `wordrift {use} THIS_FOLDER`.\n"
    )
