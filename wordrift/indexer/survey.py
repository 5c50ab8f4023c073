"""A dry run: what a corpus holds and what indexing it would take, with no weights loaded."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from wordrift.corpus.stream import Sources, read
from wordrift.encoder.spec import Spec
from wordrift.indexer.build import GPU_SHARD_WORDS, make_plan
from wordrift.indexer.matching import Matching
from wordrift.indexer.plan import Plan
from wordrift.indexer.pools import open_pool
from wordrift.indexer.request import Observer, Request
from wordrift.indexer.settings import new_settings
from wordrift.indexer.shard import survey_shard
from wordrift.indexer.spool import open_spool
from wordrift.store.manifest import FORMAT, Manifest
from wordrift.store.snapshot import Snapshot


@contextmanager
def survey(sources: Sources, request: Request, observer: Observer) -> Iterator[tuple[Snapshot, Plan]]:
    """A passing index that holds only the counts of documents and sentences."""
    settings, _ = new_settings(request, weights=False)
    spec = Spec(settings.model, settings.revision, settings.recipe, precision=request.precision)
    with (
        tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as name,
        open_pool(request.scheduler) as pool,
    ):
        probing, folder = pool.describe(spec), Path(name)
        (folder / "segments").mkdir()
        observer.stage("Reading the corpus")
        with open_spool(folder) as spool:
            spool.fill(read(sources, request.read, observer.skipped))
            Matching(spool, request).settle(observer.skipped)
            todo, machine = spool.ledger.plan(), probing.result()
            shards = spool.shards(spool.ledger.todo(), GPU_SHARD_WORDS)
            runs = tuple(survey_shard(spec, settings, shard, folder / "segments") for shard, _ in shards)
        plan = make_plan(todo, settings, machine, max(machine.gpus, 1))
        yield Snapshot(folder, Manifest(FORMAT, "0", settings, {}, runs)), plan
