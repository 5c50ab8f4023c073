"""Trains a student to give each word the vector that an index holds for it."""

from itertools import chain
from pathlib import Path

import numpy as np
import torch
from safetensors.numpy import save_file
from torch import Tensor, nn

from wordrift.compute.arrays import Ints
from wordrift.encoder.masking.mask_jobs import mask_model
from wordrift.encoder.pieces import Splitter
from wordrift.encoder.spec import STUDENT_RECIPE, TUNING_FILE, Spec, resolve
from wordrift.encoder.torch_device import pick_device
from wordrift.errors import CorpusError
from wordrift.store.snapshot import Snapshot, open_snapshot
from wordrift.training.annotations.model import Annotations, Tagged
from wordrift.training.annotations.sources import read_annotations
from wordrift.training.distil.lessons import Lessons
from wordrift.training.distil.student import Student
from wordrift.training.distil.teacher import from_annotations, from_index
from wordrift.training.loop import Schedule, Task, held_out_count, mixed_precision, progress_bar, train
from wordrift.training.run import Report, Run
from wordrift.training.senses.losses import SenseLoss, sense_loss
from wordrift.training.senses.replacement import replaced_copies

LONGEST_SENTENCE = 192  # pieces; attention over longer ones costs more than they teach
LAYER_RATE = 5e-4
WORD_RATE = 1.5e-4  # Adam takes long steps on a row that is seldom seen
HEAD_RATE = 5e-4
SENSE_WEIGHT = 0.03
HEAD_FITTING_BATCHES = 8
HEAD_RIDGE = 1e-3  # as a share of the states' mean variance


def train_student(run: Run) -> Report:
    """`run.data` is an index, then any sense-tagged data."""
    snapshot = open_snapshot(Path(run.data[0]))
    teacher = Spec.of_index(snapshot.folder, snapshot.settings, snapshot.manifest.files)
    annotations = _annotations(run)
    tagged = annotations.tagged + replaced_copies(annotations.tagged, run.seed)
    checkpoint = run.checkpoint(repr((snapshot.manifest.version, annotations)).encode())
    lessons = _lessons(run, snapshot, teacher, tagged)

    torch.manual_seed(run.seed)
    device, generator = pick_device(), np.random.default_rng(run.seed)
    pieces = np.unique(np.concatenate([lessons.ids, lessons.prefix, lessons.suffix]))
    student = Student(run.model, pieces, lessons.targets(np.arange(1)).shape[1])
    training, held_out = _split(lessons, min(LONGEST_SENTENCE, len(student.positions)), generator)
    senses = _sense_loss(lessons, tagged, annotations, teacher) if tagged else None
    modules = nn.ModuleList([student, *filter(None, [senses])]).to(device)
    _fit_head(student, lessons, lessons.groups(training, generator)[:HEAD_FITTING_BATCHES])
    words = int(lessons.word_counts[training].sum())
    run.say(f"Training on {words:,} words, {len(annotations.tagged):,} of them tagged with a sense.")

    def loss(sentences: Ints) -> Tensor:
        batch = lessons.batch(sentences)
        vectors = student(batch)
        wanted = (lessons.targets(batch.words), lessons.weights[batch.words], lessons.tagged[batch.words])
        targets, weights, usages = (torch.as_tensor(values, device=device) for values in wanted)
        with torch.autocast(device.type, enabled=False):
            total: Tensor = (1 - (vectors * targets).sum(1)) @ weights / weights.sum()
            if senses is not None:
                total = total + SENSE_WEIGHT * senses(vectors[usages >= 0], usages[usages >= 0])
        return total

    checks = lessons.groups(held_out, generator) if len(held_out) else []
    task = Task(
        modules,
        [
            {"params": [*student.layers.parameters(), *student.embedding_norm.parameters()], "lr": LAYER_RATE},
            {"params": [student.words], "lr": WORD_RATE},
            {"params": [student.mean, student.matrix], "lr": HEAD_RATE},
        ],
        lambda shuffler: lessons.groups(training, shuffler),
        loss,
        lambda: float(np.mean([loss(group).item() for group in checks])) if checks else None,
    )
    history = train(task, Schedule(run.epochs, run.minutes, run.seed), checkpoint, run.progress)

    def write(folder: Path) -> None:
        filler, filler_revision = mask_model(teacher)
        metadata = {"model": run.model.name, "revision": run.model.revision, "recipe": STUDENT_RECIPE}
        metadata |= {"mask_model": filler, "mask_revision": filler_revision or ""}
        save_file(student.tuning(), folder / TUNING_FILE, metadata)

    return run.finish(write, words, history)


def _annotations(run: Run) -> Annotations:
    annotations = read_annotations(run.data[1:], run.language, run.read_options.encoding)
    if annotations.pairs:
        raise CorpusError("--objective distil takes tagged usages, not pairs. Teach those to the index's encoder.")
    return annotations.without(run.exclude_lemmas, run.language)


def _lessons(run: Run, snapshot: Snapshot, teacher: Spec, tagged: list[Tagged]) -> Lessons:
    if not snapshot.rows:
        raise CorpusError(f"{snapshot.folder} holds no words to learn from.")
    taught = chain(from_index(snapshot, run.seed), from_annotations(tagged, teacher, run.language) if tagged else ())
    with progress_bar(run.progress) as bar:
        return Lessons(bar.track(taught, description="Asking the teacher"), Splitter(run.model.folder))


def _split(lessons: Lessons, window: int, generator: np.random.Generator) -> tuple[Ints, Ints]:
    """The sentences to train on, and those held out. Tagged ones have altered copies, so none is held out."""
    usable = np.flatnonzero(lessons.lengths <= window)
    if not len(usable):
        raise CorpusError(f"The index has no sentence of {window} word pieces or fewer.")
    untagged = usable[np.maximum.reduceat(lessons.tagged, lessons.first_words[:-1])[usable] < 0]
    held_out = generator.choice(untagged, held_out_count(len(untagged), most=600), replace=False)
    return np.setdiff1d(usable, held_out), held_out


def _sense_loss(lessons: Lessons, tagged: list[Tagged], annotations: Annotations, teacher: Spec) -> SenseLoss:
    originals = np.flatnonzero((lessons.tagged >= 0) & (lessons.tagged < len(annotations.tagged)))
    evidence, vectors = torch.from_numpy(lessons.tagged[originals]), torch.from_numpy(lessons.targets(originals))
    return sense_loss(tagged, annotations.synsets, evidence, vectors, resolve(teacher.model, teacher.revision))


@torch.no_grad()
def _fit_head(student: Student, lessons: Lessons, groups: list[Ints]) -> None:
    """A ridge fit, so that the first steps do not undo what the layers already know."""
    batches = [lessons.batch(group) for group in groups]
    with mixed_precision(student.mean.device):
        states = torch.cat([student.states(batch) for batch in batches]).cpu().double()
    targets = torch.from_numpy(lessons.targets(np.concatenate([batch.words for batch in batches]))).double()
    mean = states.mean(0)
    products = (states - mean).T @ (states - mean)
    products.diagonal().add_(HEAD_RIDGE * products.diagonal().mean() + 1e-9)
    matrix = torch.linalg.solve(products, (states - mean).T @ targets)
    student.mean.copy_(mean)
    # Length is divided out afterwards, but it sets how far one step turns a vector.
    student.matrix.copy_(matrix * 10)
