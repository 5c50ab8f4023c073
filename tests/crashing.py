"""Runs a writer in a forked copy of this process that dies, as by kill -9, at its nth write, sync or rename."""

import os
import shutil
import sys
from concurrent.futures import Future
from itertools import count
from pathlib import Path

import numpy as np
from samples import contents, speeches

import wordrift
from wordrift.encoder.jobs import Machine
from wordrift.errors import StoreError
from wordrift.indexer import build, pools, shard
from wordrift.indexer.request import Observer, Request
from wordrift.store.writing import runs, transaction


class Inline:
    """An executor with no process, so that the worker's writes are killed too."""

    def submit(self, job, *args):
        future = Future()
        future.set_result(job(*args))
        return future


class Encoder:
    precision = "float32"

    def codes(self, sentences):
        words = sum(len(sentence.spans) for sentence in sentences)
        return np.ones((words, 4), np.float16), np.ones(words, np.int64)


def die_at(step):
    steps = count()

    def wrap(owner, name):
        original = getattr(owner, name)

        def fatal(*args, **kwargs):
            if next(steps) == step:
                if name == "write_bytes":
                    original(args[0], bytes(args[1])[: len(args[1]) // 2])
                os._exit(9)
            return original(*args, **kwargs)

        setattr(owner, name, fatal)

    for name in ("fsync", "replace", "rmdir"):
        wrap(os, name)
    for name in ("_write_tables", "_write_vectors"):
        wrap(runs, name)
    wrap(Path, "write_bytes")


def in_child(action, step=None):
    """Whether the action ran to its end."""
    if not (child := os.fork()):
        if step is not None:
            die_at(step)
        try:
            action()
        except BaseException:
            sys.excepthook(*sys.exc_info())
            os._exit(1)
        os._exit(0)
    code = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    assert code in (0, 9), f"step {step}: exit {code}"
    return code == 0


def version(folder):
    try:
        wordrift.verify(folder)
    except StoreError as error:
        assert "not finished" in str(error) or "no index" in str(error), error
        return None
    index = wordrift.open(folder)
    return contents(index), len(index.scope().snapshot.segments), index.info().columns


def main(scratch, model):
    import duckdb  # noqa: F401  (imported once here, not in each child)
    import faiss  # noqa: F401
    import pandas  # noqa: F401
    import pyarrow.dataset  # noqa: F401

    pools.describe_machine = lambda spec: Machine("CPU", 0, "float32", 4, 1e6)
    pools.warm_up = lambda: None
    shard.encoder_for = lambda spec: Encoder()
    build.CPU_SHARD_WORDS, transaction.SEGMENT_ROWS = 50, 1000
    documents, folder, start = list(speeches(3)), scratch / "index", scratch / "start"

    def index(chosen, **options):
        return lambda: build.build(chosen, folder, Request("en", model, **options), Observer(), Inline())

    def reset():
        shutil.rmtree(folder, ignore_errors=True)
        if start.exists():
            shutil.copytree(start, folder)

    for name, action in (
        ("build", index(documents[:2])),
        ("append", index(documents, append=True)),
        ("replace", index([documents[0] | {"text": "A plane."}], replace=True)),
        ("annotate", lambda: wordrift.annotate(folder, [{"genre": "news", "side": "left"}])),
        ("compact", lambda: wordrift.compact(folder)),
    ):
        reset()
        old = version(folder)
        in_child(action)
        new = version(folder)
        assert new not in (None, old)
        # Up to its commit, a replacement takes the steps of an append.
        for step in count(step=5 if name == "replace" else 1):
            reset()
            if in_child(action, step):
                break
            assert version(folder) in (old, new), f"{name}, step {step}"
            # Killed while clearing up, a first build has nothing left to do.
            if name != "build" or version(folder) is None or (folder / "staging" / "journal.json").exists():
                in_child(action)
                assert len(list((folder / "segments").iterdir())) == new[1]
            assert version(folder) == new, f"{name}, step {step}"
        print(name, step)
        shutil.rmtree(start, ignore_errors=True)
        shutil.copytree(folder, start)


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2])
