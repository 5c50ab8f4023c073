"""Which model, at which revision, read in which way. Nothing here imports torch."""

import hashlib
import json
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any

from wordrift.errors import ModelError

ENGLISH_MODEL = "google-bert/bert-base-uncased"
MULTILINGUAL_MODEL = "FacebookAI/xlm-roberta-base"
ENGLISH_STUDENT = "sentence-transformers/all-MiniLM-L6-v2"
MULTILINGUAL_STUDENT = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
RECIPES = ("default", "paper")
# The default recipe as a distilled model follows it. Its tuning file asks for this; a user cannot.
STUDENT_RECIPE = "student"
STUDENT_LAYERS = 6
PRECISIONS = ("int8", "bfloat16", "float16", "float32")  # lowest first
TUNING_FILE = "tuning.safetensors"
SHIPPED = Path(__file__).parent / "shipped"
SHIPPED_TUNINGS = ("senses", "plain")  # the default first
_SETTINGS_FILES = ["*.json", "*.txt", "*.model"]


@dataclass(frozen=True)
class Model:
    name: str  # a Hugging Face name, or an absolute folder
    revision: str  # its commit, or for a folder the hash of its weights
    folder: Path

    @property
    def config(self) -> dict[str, Any]:
        try:
            return dict(json.loads((self.folder / "config.json").read_bytes()))
        except (ValueError, TypeError) as error:
            raise ModelError(f"The config.json of {self.name} is damaged: {error}") from None

    @property
    def weight_files(self) -> list[Path]:
        return sorted(self.folder.glob("model*.safetensors"))


@dataclass(frozen=True)
class Spec:
    """All that a worker needs to build an encoder."""

    model: str
    revision: str | None = None
    recipe: str = "default"
    tuning: str | None = None  # file with the projection and any adapter
    precision: str | None = None  # None: the fastest that the device has
    gpu: int = 0
    tuning_checksum: str = ""  # so that a warm worker does not take a new file at the same path for the old one

    def tuned(self, folder: Path, checksum: str) -> "Spec":
        return replace(self, tuning=str(folder / TUNING_FILE), tuning_checksum=checksum)

    def check_tuning(self) -> None:
        """Before the file is read: a damaged one would give wrong vectors and no error."""
        if self.tuning and self.tuning_checksum:
            _check_file(Path(self.tuning), self.tuning_checksum)


@cache
def _check_file(path: Path, sha256: str) -> None:
    if hashlib.sha256(path.read_bytes()).hexdigest() != sha256:
        raise ModelError(f"{path} is damaged: it does not match its checksum. Restore it from a copy.")


def default_model(language: str) -> str:
    return ENGLISH_MODEL if language == "en" else MULTILINGUAL_MODEL


def default_student(language: str) -> str:
    return ENGLISH_STUDENT if language == "en" else MULTILINGUAL_STUDENT


def summed_layers(recipe: str, depth: int) -> tuple[int, ...]:
    """The hidden states that a recipe adds up; 1 is the first layer's output."""
    if recipe == "paper":
        return tuple(range(max(1, depth - 3), depth + 1))
    if recipe == STUDENT_RECIPE:
        last = min(depth, STUDENT_LAYERS)
        return tuple(range(max(1, last - 1), last + 1))
    return tuple(sorted({max(1, round(depth * 2 / 3)), max(1, round(depth * 3 / 4))}))


def resolve(name: str, revision: str | None = None, *, weights: bool = True) -> Model:
    """Find a model's files, downloading them only if they are not cached."""
    if Path(name).is_dir():
        model = _from_folder(Path(name).resolve())
        if revision and model.revision != revision:
            raise ModelError(f"The weights in {name} are revision {model.revision}, not {revision}.")
    else:
        model = _from_hub(name, revision, weights)
    if not (model.folder / "config.json").is_file():
        raise ModelError(f"{name} has no config.json, so it is not a Hugging Face model.")
    if weights and not model.weight_files:
        raise ModelError(
            f"{name} has no model.safetensors. Other weight files can run code, so they are not loaded; "
            "convert the model with transformers' save_pretrained() and pass that folder."
        )
    return model


def _from_folder(folder: Path) -> Model:
    digest = hashlib.sha256()
    for path in Model("", "", folder).weight_files:
        with path.open("rb") as file:
            digest.update(hashlib.file_digest(file, "sha256").digest())
    return Model(str(folder), digest.hexdigest()[:40], folder)


def _from_hub(name: str, revision: str | None, weights: bool) -> Model:
    from huggingface_hub import snapshot_download, try_to_load_from_cache

    try:
        cached = try_to_load_from_cache(name, "model.safetensors", revision=revision)
        if isinstance(cached, str) and all(
            Path(cached).with_name(f"{n}.json").is_file() for n in ("config", "tokenizer")
        ):
            folder = Path(cached).parent
        else:
            files = _SETTINGS_FILES + (["model*.safetensors"] if weights else [])
            folder = Path(snapshot_download(name, revision=revision, allow_patterns=files, ignore_patterns="*/*"))
    except Exception as error:  # the hub's errors share no base class with its HTTP client's
        reason = str(error).strip().partition("\n")[0]
        raise ModelError(
            f'Model "{name}" is not a folder here and could not be fetched from Hugging Face: {reason}'
        ) from error
    return Model(name, folder.name, folder)
