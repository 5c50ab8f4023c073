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
    documents = [msgspec.msgpack.encode(document) for document in read(addresses(), ReadOptions(), print)]
    with tempfile.TemporaryDirectory() as scratch, closing(Worker()) as worker:
        folder = Path(scratch)
        runs, *working = worker.run(write_runs, [documents[first::5] for first in range(5)] * 4, folder)
        sources = [Segment(folder / run.name, run, SETTINGS) for run in runs]
        write_segment(folder, sources[:1], SETTINGS)  # imports the libraries
        segment, *merging = timed(lambda: write_segment(folder, sources, SETTINGS))
    header("process", "words/s", "words a second of processor time")
    for name, times in (("a worker", working), ("the driver", merging)):
        row(name, *(f"{segment.rows / took:,.0f}" for took in times))


if __name__ == "__main__":
    main()
