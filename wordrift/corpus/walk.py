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
from typing import IO

from wordrift.corpus import limits
from wordrift.corpus.dates.parse import is_date_name
from wordrift.corpus.files import CorpusFile, plain_name
from wordrift.corpus.parts import storable
from wordrift.errors import CorpusError

_ARCHIVE = re.compile(r"\.(zip|tar|tgz|tbz2|txz|tar\.(gz|bz2|xz))$", re.I)
_CLUTTER = re.compile(r"\.|~\$|(__MACOSX|__pycache__|Thumbs\.db|desktop\.ini)$|.*~$", re.I)
_ARCHIVE_DEPTH = 3


def find_files(paths: Sequence[Path], encoding: str | None, scratch: ExitStack) -> list[list[CorpusFile]]:
    """The files of each path, in order. Archives are unpacked into folders that last as long as `scratch`."""
    groups = []
    for path in paths:
        if not path.exists():
            raise CorpusError(f"{path} does not exist.")
        if not path.is_dir() and not path.is_file():
            raise CorpusError(f"{path} is a pipe or device. Save it as a file first.")
        groups.append((path.resolve() if path.is_dir() else path.parent.resolve() / path.name, path))
    found = [list(_walk(place, str(path), (), scratch, frozenset(), 0)) for place, path in groups]
    # us/1970/a.txt and uk/1970/a.txt, named as two folders, differ only in those folders' names.
    tops = Counter(top for entries in found for top in {below[0] for _, _, below in entries if len(below) > 1})
    shared = any(count > 1 for count in tops.values())
    aboves = [{is_inside: _above(place, is_inside) for is_inside in (False, True)} for place, _ in groups]
    return [
        [_describe(location, label, above[bool(below)], below, shared, encoding) for location, label, below in entries]
        for above, entries in zip(aboves, found, strict=True)
    ]


def _above(place: Path, is_inside: bool) -> tuple[tuple[str, ...], bool]:
    """The folder that was named, or that holds the named file; with those above it, if one of them is a date."""
    above = place.parent.parts[1:] + ((_ARCHIVE.sub("", place.name),) if is_inside else ())
    dated = [index for index in range(max(0, len(above) - 3), len(above)) if is_date_name(above[index])]
    return above[dated[0] :] if dated else above[-1:], bool(dated)


def _describe(
    location: str,
    label: str,
    above: tuple[tuple[str, ...], bool],
    below: tuple[str, ...],
    shared: bool,
    encoding: str | None,
) -> CorpusFile:
    """An id runs from the file's own folder, or from higher up where that tells files apart."""
    (outer, dated), inner = above, below[:-1]
    folders = outer + inner
    name = "/".join([*(folders if dated or shared or not inner else inner), plain_name(location.rpartition(os.sep)[2])])
    return CorpusFile(location, storable(label), encoding, unicodedata.normalize("NFC", storable(name)), folders)


def _walk(
    path: Path, label: str, below: tuple[str, ...], scratch: ExitStack, parents: frozenset[Path], depth: int
) -> Iterator[tuple[str, str, tuple[str, ...]]]:
    if path.is_dir():
        real = path.resolve()
        if real in parents or _is_index(path):
            return
        try:
            names = sorted(
                (entry.name, entry.is_file()) for entry in os.scandir(path) if not _CLUTTER.match(entry.name)
            )
        except OSError as error:
            raise CorpusError(f"{label} cannot be read: {error.strerror}.") from None
        parents |= {real}
        prefix = str(path).removesuffix(os.sep) + os.sep
        for name, is_file in names:
            if is_file and not _ARCHIVE.search(name):
                yield prefix + name, f"{label}/{name}", (*below, name)
            else:
                yield from _walk(path / name, f"{label}/{name}", (*below, name), scratch, parents, depth)
    elif _ARCHIVE.search(path.name):
        if depth == _ARCHIVE_DEPTH:
            raise CorpusError(f"{label}: archives are nested past the limit of {_ARCHIVE_DEPTH} levels.")
        stem = _ARCHIVE.sub("", path.name)
        folder = Path(scratch.enter_context(tempfile.TemporaryDirectory(prefix="wordrift-")))
        _unpack(path, label, folder)
        # An archive of one folder reads as that folder does.
        if (folder / stem).is_dir() and all(e.name == stem or _CLUTTER.match(e.name) for e in folder.iterdir()):
            folder, label = folder / stem, f"{label}/{stem}"
        yield from _walk(folder, label, below and (*below[:-1], stem), scratch, parents, depth + 1)
    elif path.is_file() or not path.exists():  # a broken link is an error when it is opened
        yield str(path), label, below


def _is_index(folder: Path) -> bool:
    """An index may be written inside the corpus's folder."""
    return (folder / "segments").is_dir() and any((folder / name).exists() for name in ("manifest.json", "writer.lock"))


def _unpack(archive: Path, label: str, folder: Path) -> None:
    packed, unpacked = archive.stat().st_size, 0
    try:
        for name, size, member in _members(archive, label):
            unpacked += size + 512  # so that a host of empty members counts too
            limits.check_ratio(label, packed, unpacked)
            steps = [
                step
                for step in PurePosixPath(name.replace("\\", "/")).parts
                if step.strip("/.") and ":" not in step[:2]
            ]
            target = folder.joinpath(*steps)
            target.parent.mkdir(parents=True, exist_ok=True)
            with target.open("wb") as copy:
                shutil.copyfileobj(member, copy)
    except (zipfile.BadZipFile, tarfile.TarError, zlib.error, OSError, EOFError, RuntimeError) as error:
        raise CorpusError(f"{label} cannot be unpacked: {error}.") from None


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
