"""The one way in which wordrift writes a file that a user has named."""

import os
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from wordrift.errors import WordriftError
from wordrift.store import cache, disk
from wordrift.store.manifest import MANIFEST


@dataclass(frozen=True)
class Outputs:
    """What a command may replace: never its `inputs`, and without `force` only what wordrift left there itself."""

    inputs: Sequence[Path] = ()  # files and folders
    force: bool = False

    def check(self, path: Path) -> None:
        target = Path(os.path.realpath(path))
        for folder in target.parents:
            if (folder / MANIFEST).is_file() and (folder / "segments").is_dir():
                raise WordriftError(f"{path} lies inside the index {folder}. Choose a place outside it.")
        if not os.path.lexists(target):
            return
        if not target.is_file():
            raise WordriftError(f"{path} is not an ordinary file. Choose another name.")
        for source in self.inputs:
            if _holds(source, target):
                what = "an input" if source.is_file() else f"part of {source}, an input"
                raise WordriftError(
                    f"{path} is {what} of this command, and is never written over. Choose another name."
                )
        if not os.access(target, os.W_OK):
            raise WordriftError(f"{path} is read-only. Choose another name.")
        if not self.force and not is_unedited_output(target):
            raise WordriftError(
                f"{path} exists, and wordrift did not write it or it was edited since. "
                "Choose another name, or add --force to replace it."
            )

    @contextmanager
    def writing(self, *paths: Path) -> Iterator[list[Path]]:
        """A draft to fill for each path. They take their places once all are complete, and otherwise vanish."""
        for path in paths:
            self.check(path)
        targets = [Path(os.path.realpath(path)) for path in paths]  # a link stays a link
        drafts = [target.with_name(f".wordrift-{disk.unique_name()}.tmp") for target in targets]
        try:
            yield drafts
            for draft, target in zip(drafts, targets, strict=True):
                disk.sync(draft)
                if target.exists():
                    shutil.copymode(target, draft)
            for draft, target in zip(drafts, targets, strict=True):
                draft.replace(target)
                cache.remember("output", _identity(target))
        except OSError as error:
            raise WordriftError(f"{paths[0]} cannot be written: {error.strerror or error}.") from None
        finally:
            for draft in filter(Path.exists, drafts):
                draft.unlink()

    def write(self, path: Path, content: bytes) -> None:
        with self.writing(path) as (draft,):
            draft.write_bytes(content)


def is_unedited_output(file: Path) -> bool:
    return cache.remembers("output", _identity(file.resolve()))


def _identity(file: Path) -> tuple[str, str]:
    return str(file), disk.checksum(file)


def _holds(source: Path, file: Path) -> bool:
    """Whether `source` is this file under any name, or a folder that leads to it, if only through links."""
    wanted, waiting, visited = file.stat(), [os.fspath(source)], set()
    while waiting:
        place = waiting.pop()
        try:
            status = os.stat(place)  # noqa: PTH116  (a corpus may have a million files)
            if os.path.samestat(status, wanted):
                return True
            if (status.st_dev, status.st_ino) not in visited and os.path.isdir(place):  # noqa: PTH112
                visited.add((status.st_dev, status.st_ino))
                waiting += [entry.path for entry in os.scandir(place)]
        except OSError:  # what cannot be reached is no input
            continue
    return False
