import shutil
from pathlib import Path

import pandas
import pytest
from click.testing import CliRunner
from samples import speeches

import wordrift
from wordrift.cli import cli
from wordrift.errors import CorpusError

SIDES = [{"author": f"author-{number}", "side": "left" if number < 3 else "right"} for number in range(10)]


def sides(index):
    return {usage.document: usage.metadata.get("side") for usage in index.usages("plane")}


def test_a_column_by_another_reaches_filters_periods_and_sql(quick_build, own_index, tmp_path):
    quick_build(speeches(50), own_index.path, append=True)
    untouched = {path: path.stat().st_mtime_ns for path in own_index.path.glob("segments/*/[!p]*")}
    rows = "".join(f"{row['author']};{row['side']}\n" for row in SIDES)
    (tmp_path / "sides.csv").write_text(f"Author;Side\n{rows}nobody;left\n")
    done = CliRunner().invoke(cli, ["annotate", str(own_index.path), str(tmp_path / "sides.csv")])
    assert "side by author for 50 documents" in done.stdout and '"nobody"' in done.stderr
    assert {path: path.stat().st_mtime_ns for path in untouched} == untouched
    assert len(list(own_index.path.glob("segments/*/parts*"))) == 2
    for _ in ("annotated", "compacted"):
        assert len(own_index.usages("plane", where="side=left")) == 45
        assert [row.usages for row in own_index.frequency("plane", periods="by:side")] == [45, 105]
        for view, count in (("occurrences WHERE word = 'plane' AND", 45), ("documents WHERE", 15)):
            assert own_index.sql(f"SELECT count(*) AS n FROM {view} metadata['side'] = 'left'") == [{"n": count}]
        wordrift.verify(own_index.path)
        wordrift.compact(own_index.path)


def test_a_row_corrects_its_own_cells_and_no_date(own_index):
    frame = pandas.DataFrame({"genre": ["verse", None], "id": ["speech-0", "speech-1"], "year": [1700, 1700]})
    done = wordrift.annotate(own_index.path, frame)
    assert (done.by, done.columns, done.documents, done.changed) == ("id", ["genre"], 2, 1)
    assert "year" in done.notes[0]
    (usage, *_) = own_index.usages("plane", where="genre=verse")
    assert (usage.document, usage.year, usage.metadata) == ("speech-0", 1850, {"genre": "verse", "author": "author-0"})
    assert own_index.usages("plane", where="document=speech-1")[0].metadata["genre"] == "news"


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([*SIDES, {"author": "author-0", "side": "right"}], 'both side "left" and "right"'),
        ([{"author": "nobody", "genre": "news", "side": "left"}], '"nobody"'),
        ([{"speaker": "author-0", "side": "left"}], '--by.*"author", "genre"'),
        ([{"id": "speech-0", "year": 1700}], "--replace"),
        ([], "No row"),
    ],
)
def test_a_doubtful_table_changes_nothing(own_index, rows, message):
    before = own_index.info().version
    with pytest.raises(CorpusError, match=message):
        wordrift.annotate(own_index.path, rows)
    assert own_index.info().version == before


def test_annotations_outlast_a_replacement(quick_build, own_index):
    wordrift.annotate(own_index.path, SIDES)
    corpus, before = list(speeches(41)), sides(own_index)
    corpus[0]["text"] = "A plane."
    outcome = quick_build(corpus, own_index.path, replace=True).outcome
    assert outcome.replaced == 1 and "Annotate again" in outcome.notes[-1]
    assert sides(own_index) == before | {"speech-40": None}


def test_files_may_be_listed_by_name_alone(quick_build, tmp_path):
    for name in ("1901.txt", "1960.txt"):
        (tmp_path / name).write_text("The plane.")
    index = quick_build(tmp_path, tmp_path / "i")
    wordrift.annotate(index.path, [{"file": "1901.txt", "side": "left"}, {"file": "1960", "side": "right"}])
    assert list(sides(index).values()) == ["left", "right"]


def test_a_format_1_index_takes_annotations(tmp_path):
    shutil.unpack_archive(Path(__file__).parents[1] / "store/saved/format-1.zip", tmp_path)
    wordrift.annotate(tmp_path / "index", [{"side": "left", "decade": 1850}], by="decade")
    usages = wordrift.open(tmp_path / "index").usages("plane")
    assert {(usage.year < 1900, usage.metadata.get("side")) for usage in usages} == {(True, "left"), (False, None)}
