import json
import shutil
from pathlib import Path

import duckdb
import faiss
import numpy as np
import pytest
from corpus.support import write, year
from samples import as_format_1, contents, speeches

import wordrift
from wordrift.compute.vector_codes import decode
from wordrift.corpus.model import Document
from wordrift.errors import CorpusError, StoreError
from wordrift.store import edits
from wordrift.store.manifest import FORMAT, read_manifest
from wordrift.store.reading.usages import Usages
from wordrift.store.vectors import empty_index
from wordrift.store.writing import runs

SAVED = Path(__file__).parent / "saved"


def files(index):
    return [path for path in sorted(index.path.rglob("*")) if path.is_file() and path.suffix != ".lock"]


@pytest.mark.parametrize("version", range(1, FORMAT + 1))
def test_an_index_of_each_format_gives_its_recorded_answers(version, tmp_path):
    shutil.unpack_archive(SAVED / f"format-{version}.zip", tmp_path)
    index, recorded = wordrift.open(tmp_path / "index"), json.loads((tmp_path / "answers.json").read_text())
    wordrift.verify(index.path)
    assert index.info().occurrences == recorded["occurrences"]
    assert [[u.id, u.date, u.sentence, u.start, u.metadata] for u in index.usages("plane")] == recorded["usages"]
    np.testing.assert_allclose(index.vectors("plane"), recorded["vectors"], atol=1e-4)
    for view, count in (("occurrences", recorded["occurrences"] - 1), ("excluded", 1)):
        assert index.sql(f"SELECT count(*) AS n FROM {view}") == [{"n": count}]
    assert recorded["name"] in [cluster.name for cluster in index.clusters("plane").clusters]


@pytest.mark.parametrize("version", range(1, edits.FORMAT + 1))
def test_edits_of_each_format_keep_their_names_on_their_usages(version, tmp_path):
    """Each was saved, with its answers, by the code of its time."""
    for archive in ("format-1.zip", f"edits-{version}.zip"):
        shutil.unpack_archive(SAVED / archive, tmp_path)
    index, recorded = wordrift.open(tmp_path / "index"), json.loads((tmp_path / "answers.json").read_text())
    for step in (index.history, lambda: index.name_cluster("plane", 1, "new"), lambda: wordrift.compact(index.path)):
        step()
        names = {cluster.cluster: cluster.name for cluster in index.clusters("the").clusters}
        found = {usage.id: names[usage.cluster] for usage in index.examples("the", limit=None)}
        assert recorded["names"].items() <= found.items()
        assert [usage.id for usage in index.excluded()] == recorded["excluded"]


def test_vectors_written_in_batches_make_the_file_that_faiss_would(index, tmp_path, monkeypatch):
    snapshot = index.scope().snapshot
    segment, order = snapshot.segments[0], np.random.default_rng(0).permutation(2 * snapshot.rows)[5:]
    monkeypatch.setattr(runs, "_BATCH_BYTES", 10_000)
    runs._write_vectors(tmp_path / "ours", [segment, segment], order, snapshot.settings)
    theirs = empty_index(snapshot.settings.dimensions, snapshot.settings.code)
    theirs.add_sa_codes(segment.codes(order % snapshot.rows))
    assert (tmp_path / "ours").read_bytes() == faiss.serialize_index(theirs).tobytes()


def test_faiss_and_duckdb_read_the_files_alone(index, tmp_path):
    shutil.unpack_archive(SAVED / f"format-{FORMAT}.zip", tmp_path)
    for opened in (index, wordrift.open(tmp_path / "index")):  # float16, and 8 bits
        snapshot = opened.scope().snapshot
        segment = snapshot.segments[0]
        stored = faiss.read_index(str(segment.folder / "vectors.faiss"))
        ours = decode(segment.codes().view(snapshot.settings.code))
        np.testing.assert_allclose(stored.reconstruct_n(0, stored.ntotal), ours, atol=1e-5)
        with duckdb.connect(segment.folder / "tables.duckdb", read_only=True) as database:
            rows = database.sql(
                'SELECT document, decade, sentence, start, "end" FROM occurrences ORDER BY vector'
            ).fetchall()
        usages = Usages(snapshot, np.arange(stored.ntotal)).records()
        assert rows == [(u.document, u.year // 10 * 10, u.sentence, u.start, u.end) for u in usages]


def test_verify_names_any_altered_file(own_index):
    for path in files(own_index):
        sound = path.read_bytes()
        place = sound.index(b'"rows": ') + 8 if path.name == "manifest.json" else len(sound) // 2
        path.write_bytes(sound[:place] + bytes([sound[place] ^ 1]) + sound[place + 1 :])
        with pytest.raises(StoreError, match=path.name):
            wordrift.verify(own_index.path)
        path.write_bytes(sound)
    assert wordrift.verify(own_index.path) == len(files(own_index))


def test_a_cut_or_missing_file_stops_opening(own_index):
    for path in files(own_index):
        sound = path.read_bytes()
        for damage in (lambda p=path, s=sound: p.write_bytes(s[:-9]), path.unlink):
            damage()
            with pytest.raises(StoreError, match=path.name):
                wordrift.open(own_index.path)
        path.write_bytes(sound)


def test_a_rewrite_does_not_bless_damage(own_index):
    path = next(own_index.path.rglob("vectors.faiss"))
    path.write_bytes(path.read_bytes()[:-4] + b"oops")
    with pytest.raises(StoreError, match=r"vectors\.faiss"):
        wordrift.remove(own_index.path, "speech-0")


def test_a_format_1_index_takes_appends_and_keeps_its_documents(quick_build, index, tmp_path):
    folder = shutil.copytree(index.path, tmp_path / "old")
    as_format_1(folder)
    before = contents(wordrift.open(folder))
    grown = quick_build(speeches(42), folder, append=True)
    assert grown.outcome.documents == 2 and set(before) < set(contents(grown))
    assert [entry.files["vectors.faiss"].has_blocks for entry in read_manifest(folder).segments] == [False, False]
    wordrift.compact(folder)
    assert [entry.files["vectors.faiss"].has_blocks for entry in read_manifest(folder).segments] == [True]
    assert read_manifest(folder).format == FORMAT and wordrift.verify(folder) == len(files(grown))


def test_a_newer_format_is_refused_by_name(own_index):
    (own_index.path / "manifest.json").write_text('{"format": 99, "anything": "else"}')
    with pytest.raises(StoreError, match="format version 99"):
        wordrift.open(own_index.path)


def test_questions_write_nothing_into_the_index(own_index):
    before = {path: path.stat().st_mtime_ns for path in (own_index.path, *own_index.path.rglob("*"))}
    own_index.rank(lemma=True), own_index.search("plane"), own_index.sql("FROM documents")
    assert {path: path.stat().st_mtime_ns for path in (own_index.path, *own_index.path.rglob("*"))} == before


def test_files_that_now_read_differently_stay_as_a_format_1_index_has_them(quick_build, tmp_path):
    book = "A licence.\n*** START OF THE PROJECT GUTENBERG EBOOK ***\nThe plane."
    export = "1 of 1 DOCUMENTS\n\n    Courier\n\n    March 8, 1994\n\nLENGTH: 2 words\n\nThe river."
    czech = "Večer přišel k řece a čekal.".encode("iso8859-2")
    files = {"texts/1851.txt": book.encode(), "texts/2015.txt": export.encode(), "texts/1950.txt": czech}
    as_read_then = [
        Document(name, year(int(name[6:10])), content.decode("latin-1"), source=name) for name, content in files.items()
    ]
    folder = quick_build([*as_read_then, {"year": 1530, "text": "A thing."}], tmp_path / "old", language="cs").path
    as_format_1(folder)
    before = contents(wordrift.open(folder))
    for name, content in files.items():
        write(tmp_path, name, content)
    for number in (1990, 1991):  # the first append leaves format 2
        write(tmp_path, f"texts/{number}.txt", "Plane.")
        grown = quick_build(tmp_path / "texts", folder, append=True, language="cs")
        assert grown.outcome.documents == 1 and grown.outcome.notes[0].startswith("3 documents")
    assert set(before) < set(contents(grown)) and len(contents(grown)) == len(before) + 2
    with pytest.raises(CorpusError, match="--replace"):
        quick_build(write(tmp_path, "1995-03-04.csv", "time,text\n1530,A thing.\n"), folder, append=True, language="cs")
    assert quick_build(tmp_path / "texts", folder, replace=True, language="cs").outcome.replaced == 2

    new = quick_build(tmp_path / "texts", tmp_path / "new", language="cs").path
    write(tmp_path, "texts/1851.txt", book + " Corrected.")
    with pytest.raises(CorpusError, match="--replace"):
        quick_build(tmp_path / "texts", new, append=True, language="cs")
