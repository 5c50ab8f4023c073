"""Reads large annotated files in other processes, ahead of their turn. Each word costs them a Python object."""

import tempfile
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, Future
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any

import msgspec

from wordrift.corpus.files import COHA_NAME, CorpusFile
from wordrift.corpus.formats.annotated.assembly import Part, Run, assembled
from wordrift.corpus.formats.annotated.coha import coha_runs
from wordrift.corpus.formats.annotated.conllu import conllu_runs
from wordrift.corpus.formats.annotated.tei import tei_runs
from wordrift.corpus.formats.annotated.vertical import vertical_runs
from wordrift.corpus.formats.detect import TOKEN_SUFFIXES, recognise
from wordrift.corpus.model import Skip, Skipped
from wordrift.corpus.options import ReadOptions
from wordrift.errors import CorpusError

ANNOTATED: dict[str, Callable[[CorpusFile, ReadOptions, Skip], Iterator[Run]]] = {
    "coha": lambda file, options, _: coha_runs(file, options),
    "conllu": conllu_runs,
    "vertical": lambda file, options, _: vertical_runs(file, options),
    "tei": lambda file, _, __: tei_runs(file),
}
PARALLEL_BYTES = 64_000_000  # less is read in the time that starting processes would save
_MOST_PROCESSES = 8  # about as many as one process can take the results of

_Record = tuple[Part | None, Skipped | None]


class ReadAhead:
    """Ask for the files' parts in the files' order. The processes last as long as `scratch`."""

    def __init__(self, files: Sequence[CorpusFile], options: ReadOptions, scratch: ExitStack) -> None:
        self._options = options
        self._waiting: deque[CorpusFile] = deque()
        self._started: dict[str, tuple[Path, Future[None]]] = {}
        likely = [file for file in files if options.input_format in ANNOTATED or _is_named_as_annotated(file)]
        if len(likely) < 2 or sum(map(_size, likely)) < PARALLEL_BYTES:
            return
        import loky

        self._processes = min(loky.cpu_count(), len(likely), _MOST_PROCESSES)
        if self._processes > 1:
            self._folder = Path(scratch.enter_context(tempfile.TemporaryDirectory(prefix="wordrift-")))
            self._executor: Any = loky.ProcessPoolExecutor(self._processes)
            scratch.callback(self._executor.shutdown, kill_workers=True)
            self._waiting.extend(likely)

    def parts(self, file: CorpusFile, kind: str, skip: Skip) -> Iterator[Part]:
        self._start_more()
        if file.location not in self._started:
            yield from assembled(ANNOTATED[kind](file, self._options, skip))
            return
        path, job = self._started.pop(file.location)
        error = job.exception()
        if isinstance(error, BrokenExecutor | OSError):
            raise CorpusError(f"{file.label}: the process that read it failed. Is memory or TMPDIR full?") from error
        yield from _saved_parts(path, skip)
        path.unlink()
        if error:
            raise error

    def _start_more(self) -> None:
        while self._waiting and len(self._started) < 2 * self._processes:
            file = self._waiting.popleft()
            with suppress(CorpusError):  # it is raised again in the file's turn
                if file.first_bytes and (kind := self._options.input_format or recognise(file)) in ANNOTATED:
                    path = self._folder / str(len(self._waiting))
                    self._started[file.location] = path, self._executor.submit(_save, file, kind, self._options, path)


def _is_named_as_annotated(file: CorpusFile) -> bool:
    return file.suffix in TOKEN_SUFFIXES or file.suffix in (".xml", ".tei") or bool(COHA_NAME.fullmatch(file.stem))


def _size(file: CorpusFile) -> int:
    return file.path.stat().st_size if file.path.is_file() else 0


def _save(file: CorpusFile, kind: str, options: ReadOptions, path: Path) -> None:
    """Through a file, so that memory does not grow with the file's size."""
    with path.open("wb") as saved:

        def write(record: _Record) -> None:
            packed = msgspec.msgpack.encode(record)
            saved.write(len(packed).to_bytes(8, "little") + packed)

        for part in assembled(ANNOTATED[kind](file, options, lambda skipped: write((None, skipped)))):
            write((part, None))


def _saved_parts(path: Path, skip: Skip) -> Iterator[Part]:
    decoder = msgspec.msgpack.Decoder(_Record)
    with path.open("rb") as saved:
        while size := int.from_bytes(saved.read(8), "little"):
            part, skipped = decoder.decode(saved.read(size))
            if skipped:
                skip(skipped)
            if part:
                yield part
