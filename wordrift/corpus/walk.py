"""The files under the paths that a user names, and the id of each."""

import os
import re
import shutil
import tarfile
import tempfile
import unicodedata
import zipfile
import zlib
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from pathlib import Path, PurePosixPath
from typing import IO, NamedTuple

from wordrift.corpus import limits
from wordrift.corpus.dates.parse import is_date_name
from wordrift.corpus.files import CorpusFile, plain_name
from wordrift.corpus.model import Skip, Skipped
from wordrift.corpus.options import ReadOptions
from wordrift.corpus.parts import storable
from wordrift.errors import CorpusError

_ARCHIVE = re.compile(r"\.(zip|tar|tgz|tbz2|txz|tzst|tar\.(gz|bz2|xz|zst))$", re.I)
# What systems and editors leave behind, such as .git, .DS_Store, ._a.txt, ~$a.xlsx and a.txt~.
_CLUTTER = re.compile(r"\.[a-z][^. ]*$|\.[_~#]|~\$|(__MACOSX|__pycache__|Thumbs\.db|desktop\.ini)$|.*~$", re.I)
_HIDDEN = re.compile(r"\.[^\W\d]")  # "...And then" and ".45 Colt" are titles
_ARCHIVE_DEPTH = 3
_DATED_FOLDERS_ABOVE = 3  # as in 1905/03/14


class _Found(NamedTuple):
    location: str
    label: str
    steps: tuple[str, ...]  # from the path that the user named, down to the file; none if it is that path


class _Above(NamedTuple):
    """The folder that was named, or that holds the named file; with those above it, if one of them is a date."""

    folders: tuple[str, ...]
    is_dated: bool

    @classmethod
    def of(cls, folders: tuple[str, ...]) -> "_Above":
        for start in range(max(0, len(folders) - _DATED_FOLDERS_ABOVE), len(folders)):
            if is_date_name(folders[start]):
                return cls(folders[start:], True)
        return cls(folders[-1:], False)


def find_files(paths: Sequence[Path], options: ReadOptions, scratch: ExitStack, skip: Skip) -> list[list[CorpusFile]]:
    """The files of each path, in order. Archives are unpacked into folders that last as long as `scratch`."""
    places = [_place(path) for path in paths]
    walker = _Walker(scratch, skip)
    groups = [list(walker.walk(place, str(path))) for place, path in zip(places, paths, strict=True)]
    # us/1970/a.txt and uk/1970/a.txt, named as two folders, differ only in those folders' names.
    subfolders = Counter(name for group in groups for name in {f.steps[0] for f in group if len(f.steps) > 1})
    share_subfolders = any(count > 1 for count in subfolders.values())
    return [_describe(place, group, share_subfolders, options) for place, group in zip(places, groups, strict=True)]


def _place(path: Path) -> Path:
    if not path.exists():
        raise CorpusError(f"{path} does not exist.")
    if not path.is_dir() and not path.is_file():
        raise CorpusError(f"{path} is a pipe or device. Save it as a file first.")
    return path.resolve() if path.is_dir() else path.parent.resolve() / path.name


def _describe(place: Path, group: list[_Found], share_subfolders: bool, options: ReadOptions) -> list[CorpusFile]:
    """An id runs from the file's own folder, or from higher up where that tells files apart."""
    is_container = any(found.steps for found in group)
    parents = place.parent.parts[1:]
    above = _Above.of((*parents, _ARCHIVE.sub("", place.name)) if is_container else parents)
    files = []
    for location, label, steps in group:
        subfolders = steps[:-1]
        folders = above.folders + subfolders
        id_folders = folders if above.is_dated or share_subfolders or not subfolders else subfolders
        file_id = "/".join([*id_folders, plain_name(location.rpartition(os.sep)[2])])
        file_id = unicodedata.normalize("NFC", storable(file_id))
        files.append(CorpusFile(location, storable(label), options.encoding, file_id, folders, options.language))
    return files


class _Walker(NamedTuple):
    scratch: ExitStack
    skip: Skip

    def walk(
        self, path: Path, label: str, steps: tuple[str, ...] = (), parents: tuple[Path, ...] = (), depth: int = 0
    ) -> Iterator[_Found]:
        """`parents` stops a link from leading in a circle, and `depth` counts the archives around `path`."""
        if path.is_dir():
            real = path.resolve()
            if real in parents or _is_index(path):
                return
            prefix = str(path).removesuffix(os.sep) + os.sep
            for name, is_file in _entries(path, label):
                if _HIDDEN.match(name):
                    self.skip(Skipped(storable(f"{label}/{name}"), "its name starts with a dot, so it is hidden"))
                elif is_file and not _ARCHIVE.search(name):
                    yield _Found(prefix + name, f"{label}/{name}", (*steps, name))
                else:
                    yield from self.walk(path / name, f"{label}/{name}", (*steps, name), (*parents, real), depth)
        elif _ARCHIVE.search(path.name):
            if depth == _ARCHIVE_DEPTH:
                raise CorpusError(f"{label}: archives are nested past the limit of {_ARCHIVE_DEPTH} levels.")
            stem = _ARCHIVE.sub("", path.name)
            folder = Path(self.scratch.enter_context(tempfile.TemporaryDirectory(prefix="wordrift-")))
            _unpack(path, label, folder, self.skip)
            # An archive of one folder reads as that folder does.
            if [entry for entry in _entries(folder, label) if not _HIDDEN.match(entry[0])] == [(stem, False)]:
                folder, label = folder / stem, f"{label}/{stem}"
            yield from self.walk(folder, label, (*steps[:-1], stem) if steps else (), parents, depth + 1)
        elif path.is_file() or not path.exists():  # a broken link is an error when it is opened
            yield _Found(str(path), label, steps)


def _entries(folder: Path, label: str) -> list[tuple[str, bool]]:
    """Each name in the folder, and whether it is a file's."""
    try:
        return sorted((entry.name, entry.is_file()) for entry in os.scandir(folder) if not _CLUTTER.match(entry.name))
    except OSError as error:
        raise CorpusError(f"{label} cannot be read: {error.strerror}.") from None


def _is_index(folder: Path) -> bool:
    """An index may be written inside the corpus's folder."""
    marks = ("manifest.json", "writer.lock", "staging/journal.json")
    return (folder / "segments").is_dir() and any((folder / name).exists() for name in marks)


def _unpack(archive: Path, label: str, folder: Path, skip: Skip) -> None:
    packed, unpacked = archive.stat().st_size, 0
    try:
        for name, size, member in _members(archive, label):
            unpacked += size + 512  # so that a host of empty members counts too
            limits.check_ratio(label, packed, unpacked)
            target = folder.joinpath(*_safe_steps(name))
            if target.is_file():
                skip(Skipped(storable(f"{label}/{name}"), "a later member of the archive has the same name"))
            target.parent.mkdir(parents=True, exist_ok=True)
            with target.open("wb") as copy:
                shutil.copyfileobj(member, copy)
    except (zipfile.BadZipFile, tarfile.TarError, zlib.error, OSError, EOFError, RuntimeError) as error:
        raise CorpusError(f"{label} cannot be unpacked: {error}.") from None


def _safe_steps(name: str) -> list[str]:
    """A member's path, without the root, drive or ".." that would lead out of its folder."""
    steps = PurePosixPath(name.replace("\\", "/")).parts
    return [re.sub("^(.):", r"\1_", step) for step in steps if step.strip("/.") and step[1:] != ":"]


def _members(archive: Path, label: str) -> Iterator[tuple[str, int, IO[bytes]]]:
    """Regular files only. Neither library reads past the size that a member declares."""
    if archive.suffix.lower() == ".zip":
        with zipfile.ZipFile(archive) as zipped:
            for entry in zipped.infolist():
                if not entry.is_dir():
                    with zipped.open(entry) as member:
                        yield entry.filename, entry.file_size, member
        return
    with CorpusFile(str(archive), label).binary() as stream, tarfile.open(fileobj=stream, mode="r|") as tar:
        for item in tar:
            if item.isfile() and (content := tar.extractfile(item)):
                yield item.name, item.size, content
