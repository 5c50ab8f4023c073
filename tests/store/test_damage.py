"""A flipped bit gives an error or the right answer. FLIPS=1000 makes a longer run."""

import os
import random
import shutil
from collections import Counter

import numpy as np
import pytest
from safetensors.numpy import save_file
from samples import as_format_1, speeches

import wordrift
from wordrift.errors import StoreError, WordriftError
from wordrift.store import checked, columns
from wordrift.store.snapshot import open_snapshot

FLIPS = int(os.environ.get("FLIPS", 44))
QUESTIONS = [
    lambda index: index.info().to_json(),
    lambda index: index.words("", limit=99),
    lambda index: index.usages("plane"),
    lambda index: index.usages("the river", where="side=left", limit=5),
    lambda index: index.frequency("river", lemma=True, periods="by:genre"),
    lambda index: index.vectors("thing").tolist(),
    lambda index: index.drift("plane", brief=True).to_json(),
    lambda index: index.search("river", limit=5),
]
# These are slow, so they are asked only if the file is one that they alone read.
READERS = {
    ".duckdb": lambda index: index.sql("SELECT bit_xor(hash(occurrences)) FROM occurrences"),
    ".safetensors": lambda index: index.search("The [plane] landed.", limit=5),
}


@pytest.fixture(scope="module")
def sound(quick_build, tiny_model, tmp_path_factory):
    """Two segments, with a tuning and an annotation. Most files count as large, and have several blocks."""
    folder = tmp_path_factory.mktemp("sound")
    tuning = {"mean": np.zeros(64, np.float32), "matrix": np.eye(64, 32, dtype=np.float32)}
    save_file(tuning, folder / "tuning.safetensors", {"model": str(tiny_model)})
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(checked, "SMALL", 5000)
        for count in (40, 70):
            index = quick_build(speeches(count), folder / "index", model=str(folder), append=True)
        wordrift.annotate(index.path, [{"author": "author-1", "side": "left"}])
    return index.path


def flip(path, bit):
    with path.open("r+b") as file:
        byte = os.pread(file.fileno(), 1, bit // 8)[0]
        file.seek(bit // 8)
        file.write(bytes([byte ^ 1 << bit % 8]))


@pytest.mark.parametrize("version", [1, 2])
def test_no_flipped_bit_changes_an_answer(sound, version, worker, tmp_path, monkeypatch):
    folder = shutil.copytree(sound, tmp_path / "index")
    if version == 1:
        as_format_1(folder)
    monkeypatch.setattr(checked, "SMALL", 5000)
    monkeypatch.setattr(columns, "_LOOKUP_COST", 0)  # or columns this short would be checked whole
    monkeypatch.setattr(worker, "close", lambda: None)
    monkeypatch.setattr("wordrift.index.Worker", lambda: worker)
    right = {question: question(wordrift.open(folder)) for question in (*QUESTIONS, *READERS.values())}
    paths = [path for path in sorted(folder.rglob("*.*")) if path.suffix != ".lock"]
    generator, outcomes = random.Random(version), Counter()
    for trial in range(FLIPS // 2):
        path = paths[trial % len(paths)]
        flip(path, bit := generator.randrange(8 * path.stat().st_size))
        (place := tmp_path / f"trial-{trial}").symlink_to(folder)  # a new path, so the worker reads the tuning again
        questions = [*QUESTIONS, *(question for suffix, question in READERS.items() if suffix in path.suffixes)]
        for question in questions:
            try:
                assert question(wordrift.open(place)) == right[question], (path.name, bit)
                outcomes["right"] += 1
            except WordriftError as error:
                assert "damaged" in str(error) or "Upgrade wordrift" in str(error), (path.name, bit)
                outcomes["refused"] += 1
        flip(path, bit)
    print(len(paths), "files:", outcomes)
    assert outcomes["right"] and outcomes["refused"]


def test_a_read_checks_all_of_its_rows_and_few_others(sound, tmp_path, monkeypatch):
    monkeypatch.setattr(columns, "_LOOKUP_COST", 0)
    monkeypatch.setattr(checked, "SMALL", 5000)
    folder = shutil.copytree(sound, tmp_path / "index")
    segment = open_snapshot(folder).segments[0]
    straddler = (10 * 4096 - segment.code_offset) // 32  # its last bytes lie in the next block
    flip(segment.vector_file, 8 * (segment.code_offset + 32 * straddler + 31))
    text = segment.folder / "sentences.arrow"
    flip(text, 8 * text.read_bytes().index(segment.texts("sentences", "text", [200])[0].encode()))
    for read, row, far in (
        (lambda segment, row: segment.codes(row), straddler, 0),
        (lambda segment, row: segment.codes(slice(row, row + 1)), straddler, 0),
        (lambda segment, row: segment.codes(np.array([3000, row], np.uint32)), straddler, 0),
        (lambda segment, row: segment.texts("sentences", "text", [row]), 200, 0),
        (lambda segment, row: segment.texts("sentences", "text", [*range(40), row]), 200, 0),
    ):
        segment = open_snapshot(folder).segments[0]
        read(segment, far)
        for _ in range(2):
            with pytest.raises(StoreError, match="damaged"):
                read(segment, row)
