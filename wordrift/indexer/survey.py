"""A dry run: what a corpus holds and what indexing it would take. It meets every refusal that indexing would."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from wordrift.corpus.stream import Sources
from wordrift.indexer.build import GPU_SHARD_WORDS, check_disk, check_may_add, no_words, prepare
from wordrift.indexer.incoming.spool import open_spool
from wordrift.indexer.plan import Plan
from wordrift.indexer.pools import open_pool
from wordrift.indexer.request import Observer, Outcome, Request
from wordrift.indexer.shard import survey_shard
from wordrift.store.manifest import FORMAT, Manifest
from wordrift.store.snapshot import Snapshot
from wordrift.store.writing.transaction import nearest_existing, rehearsing


@contextmanager
def survey(
    sources: Sources, request: Request, observer: Observer, out: str | os.PathLike[str] | None = None
) -> Iterator[tuple[Snapshot, Plan]]:
    """A passing index that holds only the counts of documents and sentences. Nothing at `out` is changed."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as name, open_pool(request.scheduler) as pool:
        folder = Path(name)
        destination = Path(out).expanduser().absolute() if out else folder / "unused"
        writer = rehearsing(destination)
        check_may_add(writer, request)
        (folder / "segments").mkdir()
        with open_spool(folder, writer.annotated) as spool:
            work = prepare(sources, request, writer, spool, pool, observer, Outcome(), weights=False)
            if out:
                check_disk(nearest_existing(destination), work)
            shards = spool.shards(spool.ledger.incoming(), GPU_SHARD_WORDS)
            runs = tuple(survey_shard(work.spec, work.settings, shard, folder / "segments") for shard, _ in shards)
        snapshot = Snapshot(folder, Manifest(FORMAT, "0", work.settings, {}, runs))
        if writer.manifest is None and not any(len(segment.table("sentences")) for segment in snapshot.segments):
            raise no_words(work.plan.documents, work.settings)
        yield snapshot, work.plan
