"""Word usage graph (WUG) folders: data/LEMMA/uses.csv, and the tables beside them."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from wordrift.corpus.model import Span
from wordrift.errors import CorpusError

USE_FILES = ("uses.csv", "uses.tsv")


class Use(NamedTuple):
    lemma: str
    identifier: str
    grouping: str
    date: str
    context: str
    target: Span
    sentence: Span


def wug_rows(path: Path) -> Iterator[dict[str, str]]:
    """Rows of any WUG table. They are tab-separated whatever the suffix, and quotes are plain text."""
    with path.open(encoding="utf-8-sig", newline="\n") as lines:
        header = next(lines, "").rstrip("\r\n").split("\t")
        for line in lines:
            if line.strip():
                yield dict(zip(header, line.rstrip("\r\n").split("\t"), strict=False))


def wug_uses(folder: Path) -> Iterator[Use]:
    """Every use under a folder, by lemma and then in file order."""
    paths = sorted(path for name in USE_FILES for path in folder.rglob(name))
    if not paths:
        raise CorpusError(f"{folder} is not a WUG folder: it has no data/LEMMA/uses.csv.")
    for path in paths:
        for row in wug_rows(path):
            whole = f"0:{len(row['context'])}"
            yield Use(
                row["lemma"],
                row["identifier"],
                row["grouping"],
                row["date"],
                row["context"],
                _span(row["indexes_target_token"]),
                _span(row.get("indexes_target_sentence") or whole),
            )


def _span(indexes: str) -> Span:
    start, end = indexes.split(":")
    return int(start), int(end)
