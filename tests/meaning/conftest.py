"""Norms for the sample corpus, in which flight is concrete and geometry abstract."""

import pytest
from samples import EVERYDAY, FLIGHT, GEOMETRY

import wordrift
from wordrift.query.concreteness.norms import download


@pytest.fixture(autouse=True)
def _no_publisher(monkeypatch):
    """A test that forgets its norms fails here, and never reaches a publisher."""
    monkeypatch.setattr(download, "PUBLICATIONS", {})


@pytest.fixture(scope="session")
def norms(tmp_path_factory):
    groups = ((GEOMETRY, 1.5), (EVERYDAY, 4.0), (FLIGHT, 6.5))
    rows = [f"{word},{middle + (place - 5) / 20}" for words, middle in groups for place, word in enumerate(words)]
    path = tmp_path_factory.mktemp("norms") / "ratings.csv"
    path.write_text("\n".join(["word,concreteness", *rows, "plane,4", "river,4"]))
    return path


@pytest.fixture(scope="session")
def items(tmp_path_factory):
    rows = [f"{word}\tN\t1\tthe {word} {' '.join(FLIGHT[:4])} .\t{6 + n / 10}" for n, word in enumerate(FLIGHT[4:])]
    rows += [
        f"{word}\tN\t1\tthe {word} {' '.join(GEOMETRY[:4])} .\t{1 + n / 10}" for n, word in enumerate(GEOMETRY[4:])
    ]
    path = tmp_path_factory.mktemp("items") / "items.tsv"
    path.write_text("\n".join(["TARGET\tPOS\tINDEX\tTEXT\tMEAN", *rows]))
    return path


@pytest.fixture
def warm(monkeypatch, worker):
    """Everything that would start a worker of its own gets the suite's."""

    class Borrowed:
        run, submit = worker.run, worker.submit

        def close(self):
            pass

    for module in ("index", "building"):
        monkeypatch.setattr(f"wordrift.{module}.Worker", Borrowed)


@pytest.fixture
def asked(index, warm):
    return wordrift.open(index.path)


@pytest.fixture
def modelless(index, monkeypatch):
    """The index, on which any use of the model fails."""
    opened = wordrift.open(index.path)
    monkeypatch.setattr(opened.scope().worker, "submit", None)
    return opened
