"""The real store and queries at 10M and 100M occurrences, with synthetic words and vectors in place of the encoder.

python benchmarks/scale.py FOLDER [--sizes 10000000,100000000]     The folder needs about 180 bytes an occurrence.

Words are Zipf-distributed. Each has two uses; a usage is its use's centre, plus a point in a 12-dimensional
space of contexts, plus a little noise in all 128 dimensions.
"""

import argparse
import itertools
import os
import shutil
import sys
import tempfile
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import msgspec
import numpy as np
import pyarrow as pa
from harness import header, ms, row, seconds, watched

import wordrift
from wordrift.compute.arrays import unit
from wordrift.compute.vector_codes import CODE_RANGE
from wordrift.corpus.options import ReadOptions
from wordrift.corpus.stream import read
from wordrift.demo import addresses
from wordrift.encoder.spec import ENGLISH_MODEL, MULTILINGUAL_MODEL, Spec
from wordrift.encoder.workers import Worker
from wordrift.indexer.shard import embed_shard
from wordrift.store.manifest import Settings
from wordrift.store.writing.runs import write_run
from wordrift.store.writing.tables import FORMS, PARTS, SENTENCES, USAGES, Tables
from wordrift.store.writing.transaction import Journal, writing

VOCABULARY, SHARD, SENTENCE, DOCUMENT, SPELLING = 200_000, 400_000, 20, 2000, 5


def fill(folder, size):
    chance = np.random.default_rng(0)

    def directions(count, width=128):
        return unit(chance.standard_normal((count, width), np.float32))

    spellings = (np.arange(VOCABULARY)[:, None] // 26 ** np.arange(SPELLING) % 26 + ord("a")).astype(np.uint8)
    spellings[:, -1] = ord(" ")
    names = pa.array([bytes(word).decode().strip() for word in spellings], pa.large_string())
    shares = np.cumsum(1 / np.arange(1, VOCABULARY + 1))
    topics = directions(2000)[chance.integers(2000, size=2 * VOCABULARY)]
    centres = (0.55 * topics + 0.55 * directions(2 * VOCABULARY)).astype(np.float32)
    noise, contexts = 0.15 * directions(1 << 14), 0.6 * directions(12)
    del topics
    with writing(folder, create=True) as writer:
        writer.make_folders()
        journal = Journal(Settings("synthetic", "0", "default", "xx", "fitted", 128, "uint8"), "float32", "scale")
        for start in range(0, size, SHARD):
            words = np.searchsorted(shares, chance.random(SHARD) * shares[-1])
            documents = np.arange(start // DOCUMENT, (start + SHARD) // DOCUMENT)
            years = chance.integers(1810, 2010, len(documents))
            uses = 2 * words + (chance.random(SHARD) < np.repeat(years - 1810, DOCUMENT) / 300)
            codes = np.empty((SHARD, 128), np.uint8)
            for chunk in (slice(at, at + 2000) for at in range(0, SHARD, 2000)):
                vectors = (
                    centres[uses[chunk]] + directions(2000, 12) @ contexts + noise[chance.integers(1 << 14, size=2000)]
                )
                codes[chunk] = (unit(vectors) + CODE_RANGE) * (255 / (2 * CODE_RANGE))
            tables = _tables(words, documents, years, spellings, names, chance)
            writer.add_run(journal, write_run(writer.run_folder, tables, codes, "float32"))
        writer.finish(journal)


def keep_embedding(model, stop):
    """What an indexer's worker does, over and over, so that its memory counts beside the store's."""
    documents = [msgspec.msgpack.encode(d) for d in read(addresses(), ReadOptions(), print)]
    settings = Settings(model, "0", "default", "en", "none", 768, "float16")
    with closing(Worker()) as worker, tempfile.TemporaryDirectory() as runs:
        for first in itertools.cycle(range(0, len(documents), 4)):
            run = worker.run(embed_shard, Spec(model), settings, documents[first : first + 4], Path(runs))
            shutil.rmtree(Path(runs) / run.name)
            if stop.is_set():
                return


def fill_beside(model, folder, size):
    stop = threading.Event()
    with ThreadPoolExecutor(1) as thread:
        embedding = thread.submit(keep_embedding, model, stop)
        try:
            fill(folder, size)
        finally:
            stop.set()
        embedding.result()


def _tables(words, documents, years, spellings, names, chance):
    count, width = SHARD // SENTENCE, SENTENCE * SPELLING
    text = pa.LargeStringArray.from_buffers(
        count, pa.py_buffer(np.arange(count + 1) * width), pa.py_buffer(spellings[words])
    )
    parts = [documents.astype(str), chance.integers(2**63, size=len(years)), documents * 0, documents]
    parts += [
        years * 10000 + 101,
        years * 10000 + 1231,
        ["year"] * len(years),
        [[]] * len(years),
        documents * 0 + DOCUMENT,
    ]
    part, place = np.divmod(np.arange(count), DOCUMENT // SENTENCE)
    sentences = [part, place * width, text, chance.integers(2**63, size=count), *[np.full(count, SENTENCE)] * 2]
    used, forms = np.unique(words, return_inverse=True)
    blank = pa.repeat(pa.scalar("", pa.large_string()), len(used))
    sentence, position = np.divmod(np.arange(SHARD), SENTENCE)
    return Tables(
        pa.table(parts, schema=PARTS),
        pa.table(sentences, schema=SENTENCES),
        pa.table([names.take(used), names.take(used), blank, blank], schema=FORMS),
        pa.table([sentence, position * SPELLING, forms], schema=USAGES),
    )


def cold(folder, action):
    """The seconds to open the index and answer, with none of its files in memory."""
    for path in filter(Path.is_file, folder.rglob("*")):
        with path.open("rb") as file:
            os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)
    return seconds(lambda: action(wordrift.open(folder)))


def time_questions(folder):
    """A rare and a common word have the same count at every size, so that only the index grows."""
    vocabulary = wordrift.open(folder).scope().vocabulary
    counts = {"rare": 400, "common": 50_000, "most frequent": vocabulary.counts.max()}
    words = {kind: vocabulary.words[np.abs(vocabulary.counts - count).argmin()] for kind, count in counts.items()}
    del vocabulary
    questions = {
        (name, kind): (name, word) for name in ("drift", "clusters", "examples") for kind, word in words.items()
    }
    index = wordrift.open(folder)
    warm = {
        key: seconds(lambda n=name, w=word, i=index: getattr(i, n)(w), 7) for key, (name, word) in questions.items()
    }
    del index  # mapped pages cannot be dropped
    return {
        key: (warm[key], cold(folder, lambda i, n=name, w=word: getattr(i, n)(w)))
        for key, (name, word) in questions.items()
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--sizes", default="10000000,100000000")
    parser.add_argument("--fill", type=int, help=argparse.SUPPRESS)
    parser.add_argument("--beside", help=argparse.SUPPRESS)
    asked = parser.parse_args()
    if asked.fill:
        return fill_beside(asked.beside, asked.folder, asked.fill) if asked.beside else fill(asked.folder, asked.fill)
    os.environ["WORDRIFT_CACHE"] = str(asked.folder / "cache")
    folders = {int(size): asked.folder / size for size in asked.sizes.split(",")}
    header("occurrences", "seconds to store", "peak GB", "bytes an occurrence", "segments")
    for size, folder in folders.items():
        if not (folder / "manifest.json").exists():
            took, memory = watched(sys.executable, __file__, folder, "--fill", size)
            info = wordrift.open(folder).info()
            row(f"{size:,}", f"{took:.0f}", f"{memory:.1f}", info.bytes // size, info.segments)
    header("20,000,000 occurrences stored beside a worker that runs", "peak GB, all processes")
    for model in (ENGLISH_MODEL, MULTILINGUAL_MODEL):
        with tempfile.TemporaryDirectory(dir=asked.folder) as scratch:
            row(model, f"{watched(sys.executable, __file__, scratch, '--fill', 20_000_000, '--beside', model)[1]:.1f}")
    times = [time_questions(folder) for folder in folders.values()]
    header("question", "word", *(f"ms at {size:,} (cold)" for size in folders), "ratio")
    for key in times[0]:
        cells = (f"{ms(each[key][0])} ({ms(each[key][1])})" for each in times)
        row(*key, *cells, f"{times[-1][key][0] / times[0][key][0]:.2f}")
    import searching

    searching.report(list(folders.values()))
    return None


if __name__ == "__main__":
    main()
