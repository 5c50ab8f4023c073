"""A dry run: what a corpus holds and what indexing it would take, with no weights loaded."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from wordrift.corpus.stream import Sources
from wordrift.encoder.spec import Spec
from wordrift.indexer.build import GPU_SHARD_WORDS, make_plan
from wordrift.indexer.intake import Intake
from wordrift.indexer.matching import Matching
from wordrift.indexer.plan import Plan
from wordrift.indexer.pools import open_pool
from wordrift.indexer.request import Observer, Outcome, Request
from wordrift.indexer.settings import new_settings
from wordrift.indexer.shard import survey_shard
from wordrift.indexer.spool import open_spool
from wordrift.store.manifest import FORMAT, Manifest
from wordrift.store.snapshot import Snapshot


@contextmanager
def survey(sources: Sources, request: Request, observer: Observer) -> Iterator[tuple[Snapshot, Plan]]:
    """A passing index that holds only the counts of documents and sentences."""
    intake = Intake(request, new_settings(request, weights=False)[0].language if request.language else None)
    with (
        tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as name,
        open_pool(request.scheduler) as pool,
    ):
        pool.warm_up()
        folder = Path(name)
        (folder / "segments").mkdir()
        observer.stage("Reading the corpus")
        with open_spool(folder) as spool:
            spool.fill(intake.documents(sources, observer.skipped))
            settings, _ = new_settings(intake.conclude(observer, Outcome()), weights=False)
            spec = Spec(settings.model, settings.revision, settings.recipe, precision=request.precision)
            probing = pool.describe(spec)
            Matching(spool, request).settle(observer.skipped)
            todo, machine = spool.ledger.plan(), probing.result()
            shards = spool.shards(spool.ledger.todo(), GPU_SHARD_WORDS)
            runs = tuple(survey_shard(spec, settings, shard, folder / "segments") for shard, _ in shards)
        plan = make_plan(todo, settings, machine, max(machine.gpus, 1))
        yield Snapshot(folder, Manifest(FORMAT, "0", settings, {}, runs)), plan
