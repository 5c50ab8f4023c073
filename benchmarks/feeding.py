"""All of indexing but the model, which is what bounds a GPU: python benchmarks/feeding.py

A worker splits, tokenises and writes shards of a GPU's size, and the driver merges them into a segment.
"""

import tempfile
import time
from contextlib import closing
from pathlib import Path

import msgspec
import numpy as np
from harness import header, row

from wordrift.corpus.options import ReadOptions
from wordrift.corpus.stream import read
from wordrift.demo import addresses
from wordrift.encoder.pieces import Splitter
from wordrift.encoder.spec import ENGLISH_MODEL, resolve
from wordrift.encoder.workers import Worker
from wordrift.indexer import shard
from wordrift.indexer.incoming.spool import open_spool
from wordrift.store.manifest import Settings
from wordrift.store.segment import Segment
from wordrift.store.writing.runs import write_segment

SETTINGS = Settings(ENGLISH_MODEL, "0", "default", "en", "plain", 128, "uint8")


class Tokeniser:
    """An encoder's work on the host."""

    precision = "float16"

    def __init__(self):
        self.splitter = Splitter(resolve(ENGLISH_MODEL, weights=False).folder)

    def codes(self, sentences):
        pieces = self.splitter.split([s.model_text for s in sentences], [s.model_spans for s in sentences])
        self.splitter.sequences(pieces.ids, pieces.bounds, 512)
        return np.ones((len(pieces.word_first), 128), np.uint8), pieces.word_stop - pieces.word_first


def write_runs(shards, folder):
    tokeniser = Tokeniser()
    shard.encoder_for = lambda _: tokeniser
    return timed(lambda: [shard.embed_shard(None, SETTINGS, each, folder) for each in shards])


def timed(action):
    wall, cpu = time.perf_counter(), time.process_time()
    return action(), time.perf_counter() - wall, time.process_time() - cpu


def main():
    texts = list(addresses())
    with tempfile.TemporaryDirectory() as scratch, closing(Worker()) as worker:
        folder = Path(scratch)
        with open_spool(folder) as spool:
            spool.fill(read(texts[:1], ReadOptions(), print))  # imports the libraries
            _, *reading = timed(lambda: spool.fill(read(texts, ReadOptions(), print)))
        documents = [msgspec.msgpack.encode(document) for document in read(texts, ReadOptions(), print)]
        worker.run(write_runs, [documents[:1]], folder)
        runs, *working = worker.run(write_runs, [documents[first::5] for first in range(5)], folder)
        sources = [Segment(folder / run.name, run, SETTINGS) for run in runs]
        write_segment(folder, sources[:1], SETTINGS)
        segment, *merging = timed(lambda: write_segment(folder, sources * 4, SETTINGS))  # a full segment
    header("process", "words/s", "words a second of processor time")
    words = sum(run.rows for run in runs)
    row("a worker", *(f"{words / took:,.0f}" for took in working))
    row("the driver, reading", *(f"{words / took:,.0f}" for took in reading))
    row("the driver, merging", *(f"{segment.rows / took:,.0f}" for took in merging))


if __name__ == "__main__":
    main()
