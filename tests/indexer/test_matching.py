"""An append counts each document once, and --replace swaps in corrections."""

import pytest
from samples import contents, speeches

from wordrift.errors import CorpusError
from wordrift.indexer.incoming.corrections import Text, alike_pairs

ROWS = [
    {"year": 1901, "text": "The rivre is wide. A ferry crosses it."},
    {"year": 1901, "text": "The garden lies by the river."},
    {"year": 1960, "text": "The river froze."},
]
CORRECTED = [ROWS[0] | {"text": "The river is wide. A ferry crosses it."}, *ROWS[1:]]
FILES = {"1901.txt": "The river is wide.", "1960.txt": "The river froze."}


@pytest.fixture
def add(quick_build, tmp_path):
    return lambda corpus, **options: quick_build(corpus, tmp_path / "i", **{"append": True} | options)


@pytest.fixture
def folder(tmp_path):
    def make(name, files):
        for path, text in files.items():
            (tmp_path / name / path).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name / path).write_text(text)
        return tmp_path / name

    return make


def documents(index, word="river"):
    return [usage.document for usage in index.usages(word)]


def test_a_renamed_folder_or_file_is_not_counted_twice(add, folder):
    add(folder("letters", FILES))
    renamed = folder(
        "final", {"1901.txt": FILES["1901.txt"], "1960-frost.txt": FILES["1960.txt"], "1980.txt": "A river."}
    )
    index = add(renamed)
    assert documents(index) == ["letters/1901.txt", "letters/1960.txt", "final/1980.txt"]
    assert index.outcome.already_indexed == 2 and "--keep-both" in index.outcome.notes[0]
    assert len(documents(add(renamed, keep_both=True))) == 5


def test_a_file_rewritten_in_a_renamed_folder_waits_for_replace(add, folder):
    add(folder("letters", FILES))
    renamed = folder("final", FILES | {"1960.txt": "Ice covers the river and the other river."})
    with pytest.raises(CorpusError, match=r'final/1960.txt .* "letters/1960.txt".*--replace'):
        add(renamed)
    assert documents(add(renamed, replace=True)) == ["letters/1901.txt", "letters/1960.txt", "letters/1960.txt"]
    assert add(renamed).outcome.documents == 0


def test_namesakes_in_another_folder_are_other_documents(add, folder):
    add(folder("us", FILES))
    index = add(folder("uk", {"1901.txt": "Barges went down the river.", "1960.txt": "A river flooded."}), replace=True)
    assert len(documents(index)) == 4 and not index.outcome.notes


def test_given_ids_tell_equal_texts_apart(add):
    for name in ("posts/1", "1234567890123456", "posts/2"):
        index = add([ROWS[2] | {"id": name}])
    assert len(documents(index)) == 3 and not index.outcome.notes


def test_two_speakers_may_say_the_same(add):
    ames, bell, cole = (ROWS[2] | {"speaker": name} for name in ("Ames", "Bell", "Cole"))
    index = add([ames, bell, bell])
    assert [skipped.reason for skipped in index.outcome.skipped] == ["it repeats an earlier document"]
    before = {usage.metadata["speaker"]: usage.id for usage in index.usages("froze")}
    assert list(before) in (["Ames", "Bell"], ["Bell", "Ames"])
    after = {usage.metadata["speaker"]: usage.id for usage in add([cole, bell, ames]).usages("froze")}
    assert after == before | {"Cole": after["Cole"]} and index.info().documents == 3
    assert add([ROWS[2] | {"speaker": "Dunn"}, ROWS[1]]).info().documents == 5


def test_other_metadata_throughout_is_no_new_corpus(add):
    add([row | {"likes": 1} for row in ROWS])
    liked = [row | {"likes": 2} for row in ROWS]
    index = add(liked)
    assert index.info().documents == 3 and "annotate" in index.outcome.notes[0]
    assert [usage.metadata["likes"] for usage in add(liked, replace=True).usages("river")] == ["2", "2"]


@pytest.mark.parametrize("version", [CORRECTED, [ROWS[0] | {"year": 1910}, *ROWS[1:]]])
def test_a_corrected_row_without_an_id_waits_for_replace(add, version):
    add(ROWS)
    with pytest.raises(CorpusError, match=r"document 1 looks like a corrected.*--replace.*--keep-both"):
        add(version)
    index = add(version, replace=True)
    (ferry,) = index.usages("ferry")
    assert (index.outcome.replaced, index.info().documents, ferry.year) == (1, 3, version[0]["year"])
    assert index.usages("wide")[0].sentence in version[0]["text"]
    assert add(version).outcome.already_indexed == 3


def test_a_like_row_in_a_new_table_is_added_with_a_note(add):
    (old,) = documents(add(ROWS), "ferry")
    index = add([CORRECTED[0], {"year": 1901, "text": "The pilot lands by the house."}])
    (note,) = index.outcome.notes
    assert index.info().documents == 5 and old in note and "remove" in note and "more" not in note


def test_replacing_gives_the_index_of_the_corrected_corpus(quick_build, own_index, tmp_path):
    corpus = list(speeches())
    corpus[0]["text"], corpus[1]["year"], corpus[2]["genre"] = "A plane.", 1900, "verse"
    with pytest.raises(CorpusError, match=r'"speech-0".*1 more.*--replace'):
        quick_build(corpus, own_index.path, append=True)
    assert quick_build(corpus, own_index.path, replace=True).outcome.replaced == 3
    fresh = quick_build(corpus, tmp_path / "fresh")
    assert contents(own_index) == contents(fresh) and own_index.usages("plane") == fresh.usages("plane")


def test_a_long_document_that_lost_its_last_part_has_changed(add):
    opening = "The river froze.".ljust(49_990) + "\n\n"
    add([{"id": "a", "year": 1901, "text": opening + "The ferry stopped."}])
    shorter = [{"id": "a", "year": 1901, "text": opening}]
    with pytest.raises(CorpusError, match="other text"):
        add(shorter)
    assert add(shorter, replace=True).info().occurrences == 3


@pytest.mark.parametrize(
    ("new", "old", "is_alike"),
    [
        ("The plane landed.", "The plaen landed.", True),
        ("The plane landed.", "The plane flew.", False),
        ("昨日の朝、電車が駅に着いた。", "昨日の朝、雷車が駅に着いた。", True),
        ("Preface. " + next(speeches())["text"], next(speeches())["text"], True),
        (next(speeches(seed=1))["text"], next(speeches())["text"], False),
    ],
)
def test_what_counts_as_a_correction(new, old, is_alike):
    assert list(alike_pairs([Text.of(1901, new)], [Text.of(1960, old), Text.of(1901, old)])) == [(0, 1)] * is_alike
