"""Shared by the corpus tests."""

from pathlib import Path

from hypothesis import HealthCheck, settings

from wordrift.corpus.model import Date
from wordrift.corpus.options import ReadOptions
from wordrift.corpus.stream import read
from wordrift.corpus.text.sentences import split

seeded = settings(
    derandomize=True, max_examples=40, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)


def read_all(sources, **options):
    """The documents, and what was skipped."""
    skipped = []
    return list(read(sources, ReadOptions(**options), skipped.append)), skipped


def documents(sources, **options):
    found, skipped = read_all(sources, **options)
    assert skipped == []
    return found


def write(folder: Path, name: str, content: str | bytes) -> Path:
    path = folder / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def words(document, language="en"):
    """The words of each sentence, as written."""
    return [[sentence.text[start:end] for start, end in sentence.spans] for sentence in split(document, language)]


def tagged(document):
    return [(document.text[start:end], lemma, pos) for start, end, lemma, pos in document.tokens]


def year(number: int) -> Date:
    return Date.years(number, number)


def day(number: int) -> Date:
    return Date(number, number, "day")
