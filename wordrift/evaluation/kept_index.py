"""The index that an evaluation asks: made for the run, or kept for the next."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from wordrift.building import Place, build
from wordrift.corpus.model import Document
from wordrift.corpus.options import ReadOptions
from wordrift.corpus.stream import read
from wordrift.errors import StoreError
from wordrift.index import Index
from wordrift.indexer.incoming.spool import part_digest
from wordrift.indexer.request import Request
from wordrift.indexer.settings import check_fits
from wordrift.store.manifest import MANIFEST


@contextmanager
def indexed(documents: list[Document], keep: Place | None, building: dict[str, Any]) -> Iterator[Index]:
    """An index that is already at `keep` is used, but only if it holds these very documents."""
    if keep is not None and (Path(keep) / MANIFEST).exists():
        opened = Index(keep)
        snapshot = opened.scope().snapshot
        request = Request(**{name: value for name, value in building.items() if name != "progress"})
        check_fits(request, snapshot.settings, snapshot.manifest.files, str(keep), "Use another --index.")
        held = set(opened.scope().documents.digests.tolist())
        if held != {part_digest(part) for part in read(documents, ReadOptions(), lambda _: None)}:
            raise StoreError(f"{keep} is an index of other text. Give --index a new path, or leave it out.")
        yield opened
        return
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        yield build(documents, keep or Path(scratch) / "index", **building)
