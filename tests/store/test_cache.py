import os
import random
import shutil
from pathlib import Path

import numpy as np
import pytest

import wordrift
from wordrift.errors import StoreError
from wordrift.store import cache

ARRAYS = {
    "matrix": np.arange(12, dtype=np.float32).reshape(3, 4).T,
    "odd": np.arange(5, dtype=np.uint8),
    "none": np.empty((0, 7)),
    "one": np.array(2.5),
    "text": np.array(["plane", "été"]),
}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("WORDRIFT_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache" / "entries"


def is_built(key, arrays=ARRAYS):
    calls = []
    found = cache.cached("test", key, lambda: calls.append(key) or arrays)
    for name, array in arrays.items():
        np.testing.assert_array_equal(found[name], array, strict=True)
    return bool(calls)


def test_an_entry_is_built_once_for_each_key():
    assert [is_built(key) for key in (1, 1, 2, 1)] == [True, False, True, False]


def test_a_damaged_entry_is_built_again(folder):
    is_built(1)
    (path,) = folder.iterdir()
    sound = path.read_bytes()
    flipped = (int.from_bytes(sound) ^ 1 << bit for bit in random.Random(0).sample(range(8 * len(sound)), 100))
    for content in (b"", sound[:5], sound[:-1], *(number.to_bytes(len(sound)) for number in flipped)):
        path.write_bytes(content)
        assert is_built(1) and not is_built(1)


def test_the_entries_used_longest_ago_make_room(folder, monkeypatch):
    monkeypatch.setenv("WORDRIFT_CACHE_GB", "0.000035")
    arrays = {"bytes": np.zeros(10_000, np.uint8)}
    for key in (1, 2, 3):
        is_built(key, arrays)
        for path in folder.iterdir():
            os.utime(path, (path.stat().st_mtime - 10,) * 2)
    (folder / "notes.txt").write_text("not an entry")
    assert [is_built(key, arrays) for key in (1, 4, 1, 3, 2)] == [False, True, False, False, True]
    assert is_built(5, {"bytes": np.zeros(40_000, np.uint8)})
    assert 30_000 < sum(path.stat().st_size for path in folder.glob("*.arrays")) <= 35_000
    assert (folder / "notes.txt").exists()
    monkeypatch.setenv("WORDRIFT_CACHE_GB", "plenty")
    with pytest.raises(StoreError, match="WORDRIFT_CACHE_GB"):
        is_built(6)


def test_a_cache_that_cannot_be_written_costs_only_time(folder):
    folder.parent.write_text("a file where the folder should be")
    assert is_built(1) and is_built(1)


def test_only_the_code_behind_an_entry_outdates_it(tmp_path, monkeypatch):
    package = Path(wordrift.__file__).parent
    copy = shutil.copytree(package, tmp_path / "wordrift", ignore=shutil.ignore_patterns("shipped", "__pycache__"))
    monkeypatch.setattr(cache, "__file__", str(copy / "store" / "cache.py"))
    monkeypatch.setattr(cache, "_source", cache._source.__wrapped__)

    def outdates(name):
        before = cache._code_checksum.__wrapped__("wordrift.store.reading.cells")
        (copy / name).write_text((copy / name).read_text() + "# changed\n")
        return cache._code_checksum.__wrapped__("wordrift.store.reading.cells") != before

    assert outdates("store/reading/cells.py") and outdates("compute/vector_codes.py") and outdates("store/disk.py")
    assert not outdates("cli.py") and not outdates("web/app.py")
