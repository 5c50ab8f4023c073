import csv
import io
import re
from collections import Counter

import numpy as np
import pyarrow.parquet as pq
import pytest
from click.testing import CliRunner
from hostile import SENTENCE

from wordrift import WordriftError
from wordrift.cli import cli
from wordrift.corpus.formats.wug import wug_uses
from wordrift.present.exports import save_wug
from wordrift.present.output import write_csv
from wordrift.present.tables import save_table
from wordrift.query.results import Listing
from wordrift.store.outputs import Outputs
from wordrift.store.reading.usages import Usage

START = SENTENCE.index("plane")
USAGE = Usage("a\tb:0", "plane", 1999, "1999", "1990s", "a\tb", SENTENCE, START, START + 5, {"genre": "@news"})


def run(*arguments):
    done = CliRunner().invoke(cli, list(map(str, arguments)), catch_exceptions=False)
    assert done.exit_code == 0, done.output
    return done


def read_csv(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def test_a_table_has_the_same_rows_in_every_format(index, tmp_path):
    for suffix in ("csv", "parquet", "tex"):
        assert not run("rank", index.path, "--top", 4, "--export", tmp_path / f"rank.{suffix}").stdout
    rows = index.rank(limit=4).rows()
    words = [row["word"] for row in rows]
    assert pq.read_table(tmp_path / "rank.parquet").to_pylist() == rows
    assert [row["word"] for row in read_csv(tmp_path / "rank.csv")] == words
    assert re.findall(r"^(?:\\raggedright )?(\w+) [&(]", (tmp_path / "rank.tex").read_text(), re.MULTILINE) == [
        "word",
        *words,
    ]


def test_a_spreadsheet_gets_text_and_parquet_the_original(tmp_path):
    other = Usage(**{**{name: getattr(USAGE, name) for name in USAGE.__slots__}, "metadata": {"author": "x"}})
    for suffix in ("csv", "parquet"):
        save_table(Listing([USAGE, other]), tmp_path / f"usages.{suffix}", Outputs())
    row = read_csv(tmp_path / "usages.csv")[0]
    assert (row["sentence"], row["metadata.genre"]) == (f"'{SENTENCE}", "'@news")
    table = pq.read_table(tmp_path / "usages.parquet").to_pydict()
    assert table["sentence"] == [SENTENCE] * 2 and table["metadata.author"] == [None, "x"]


@pytest.mark.parametrize(
    ("sentence", "form"),
    [("- The plane.", "plane"), ("=1+plane", "plane"), ("Hi @ann", "@ann"), ("@ann hi", "@ann"), ("-5 or -5", "-5")],
)
def test_offsets_stay_true_of_a_protected_sentence(sentence, form):
    start, file = sentence.rindex(form), io.StringIO()
    write_csv([{"form": form, "sentence": sentence, "start": start, "end": start + len(form)}], file)
    (row,) = csv.DictReader(io.StringIO(file.getvalue()))
    assert row["sentence"][int(row["start"]) : int(row["end"])] == row["form"]
    assert row["sentence"].replace("'", "") == sentence and not {row["sentence"][0], row["form"][0]} & set("=+-@")


def test_wug_usages_read_back_with_their_targets(index, tmp_path):
    run("export-wug", index.path, "plane", "river", "--lemma", "--sample", 7, "--out", tmp_path)
    uses = list(wug_uses(tmp_path))
    assert Counter((use.lemma, use.grouping) for use in uses) == {
        (word, period): 7 for word in ("plane", "river") for period in ("1850s", "1990s")
    }
    assert {use.context[slice(*use.target)] for use in uses} == {"plane", "river", "rivers"}


def test_wug_survives_tabs_and_stays_in_its_folder(tmp_path):
    save_wug({"../plane": [USAGE]}, tmp_path / "out", Outputs())
    (use,) = wug_uses(tmp_path / "out" / "data")
    assert use.context[slice(*use.target)] == "plane"
    with pytest.raises(WordriftError, match="share a folder"):
        save_wug({"a b": [USAGE], "a,b": [USAGE]}, tmp_path, Outputs())


def test_vectors_come_with_their_usages(index, tmp_path):
    run("export-vectors", index.path, "plane", "--where", "genre=news", "--out", tmp_path / "plane.npy")
    vectors, usages = np.load(tmp_path / "plane.npy"), read_csv(tmp_path / "plane.usages.csv")
    by_id = dict(zip((usage.id for usage in index.usages("plane")), index.vectors("plane"), strict=True))
    assert len(usages) == 60 and np.array_equal(vectors, [by_id[usage["id"]] for usage in usages])


def test_csv_on_a_terminal_has_no_escapes():
    terminal = type("Terminal", (io.StringIO,), {"isatty": lambda _: True})()
    write_csv([{"sentence": SENTENCE}], terminal)
    assert "\x1b" not in terminal.getvalue() and "[31m pilot" in terminal.getvalue()


def test_wug_uses_that_were_judged_are_not_replaced(tmp_path):
    save_wug({"plane": [USAGE]}, tmp_path, Outputs())
    (tmp_path / "data/plane/judgments.csv").touch()
    with pytest.raises(WordriftError, match="another --out"):
        save_wug({"plane": [USAGE, USAGE]}, tmp_path, Outputs())
    assert len(list(wug_uses(tmp_path))) == 1
