"""Recognises and reads the annotations that the senses objective takes."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from statistics import fmean
from typing import Any

from wordrift.corpus.files import CorpusFile
from wordrift.corpus.formats.tabular.objects import json_lines, json_values
from wordrift.corpus.formats.tabular.tables import refuse, table_rows
from wordrift.corpus.formats.wug import USE_FILES, wug_rows, wug_uses
from wordrift.corpus.options import ReadOptions
from wordrift.corpus.text.lemmas import lemma_of
from wordrift.corpus.text.marked import find_mark
from wordrift.errors import CorpusError
from wordrift.training.annotations.model import Annotations, Pair, Tagged, Usage
from wordrift.training.annotations.semcor import is_semcor, read_semcor
from wordrift.training.annotations.wordnet import is_wordnet, read_wordnet

_TABLES = (".csv", ".tsv", ".jsonl", ".json", ".data")
_LABELS = {"t": 1.0, "true": 1.0, "1": 1.0, "f": 0.0, "false": 0.0, "0": 0.0}
_COLUMNS = ("text", "sentence", "sentence1", "sentence2", "sense", "label", "score")

Row = dict[str, Any]


def read_annotations(sources: Sequence[str | Path], language: str, encoding: str | None = None) -> Annotations:
    found = Annotations()
    synset_of_key: dict[str, str] = {}
    for source in map(Path, sources):
        if not source.exists():
            raise CorpusError(f"{source} does not exist.")
        before = len(found.tagged) + len(found.pairs) + len(found.synsets)
        if is_wordnet(source):
            wordnet = read_wordnet(source)
            found.synsets |= wordnet.synsets
            found.tagged += wordnet.examples
            synset_of_key |= wordnet.synset_of_key
        elif any(path for name in USE_FILES for path in source.rglob(name)):
            found.pairs += _wug_pairs(source)
        else:
            for path in sorted(filter(Path.is_file, source.rglob("*"))) if source.is_dir() else [source]:
                if is_semcor(path):
                    found.tagged += read_semcor(path)
                elif path.suffix.lower() in _TABLES:
                    _add_table(path, language, encoding, found)
        if len(found.tagged) + len(found.pairs) + len(found.synsets) == before:
            raise CorpusError(
                f"{source} holds no annotations. --objective senses takes SemCor files, a WordNet folder, "
                f"a WUG folder, or a table ({', '.join(_TABLES)}) of tagged usages or of pairs."
            )
    found.tagged = [Tagged(usage, synset_of_key.get(sense, sense)) for usage, sense in found.tagged]
    return found


def _wug_pairs(folder: Path) -> Iterator[Pair]:
    """Each judged pair once, with the mean of its judgments."""
    judgments: dict[tuple[str, ...], list[float]] = defaultdict(list)
    try:
        usages = {}
        for use in wug_uses(folder):
            (start, end), (left, right) = use.target, use.sentence
            if not left <= start < end <= right:
                left, right = 0, len(use.context)
            lemma = re.sub(r"_(nn|vb|jj|rb)$", "", use.lemma).lower()
            usages[use.lemma, use.identifier] = Usage(use.context[left:right], start - left, end - left, lemma)
        for path in sorted(folder.rglob("judgments.[ct]sv")):
            for row in wug_rows(path):
                if 1 <= (judgment := float(row["judgment"])) <= 4:  # 0 is "cannot decide"
                    judgments[row["lemma"], *sorted((row["identifier1"], row["identifier2"]))].append(judgment)
        for (lemma, first, second), scores in judgments.items():
            yield Pair(usages[lemma, first], usages[lemma, second], (fmean(scores) - 1) / 3)
    except KeyError as error:
        raise CorpusError(f"The WUG tables in {folder} lack the column or the use {error}.") from error
    except ValueError as error:
        raise CorpusError(f"The WUG tables in {folder} cannot be read: {error}.") from error


def _add_table(path: Path, language: str, encoding: str | None, found: Annotations) -> None:
    rows = _rows(path, encoding)
    if path.suffix == ".data":  # MCL-WiC keeps its labels in a second file
        tags = {row.get("id"): row.get("tag") for _, row in _rows(path.with_suffix(".gold"), encoding)}
        rows = [(source, row | {"label": tags.get(row.get("id"))}) for source, row in rows]
    for source, row in rows:
        try:
            if "sentence1" in row:
                found.pairs.append(Pair(_usage(row, "1", language), _usage(row, "2", language), _related(row)))
            else:
                usage, sense = _usage(row, "", language), str(row["sense"])
                # Sense 1 of one word is not sense 1 of another, but a WordNet key names its word.
                found.tagged.append(Tagged(usage, sense if "%" in sense else f"{usage.lemma}:{sense}"))
        except KeyError as error:
            raise CorpusError(f"{source}: there is no {error}.") from error
        except (ValueError, TypeError) as error:
            raise CorpusError(f"{source}: {error}.") from error


def _rows(path: Path, encoding: str | None) -> list[tuple[str, Row]]:
    """Each row with its place, and without its empty cells."""
    file = CorpusFile.at(path, encoding)
    records: Iterable[tuple[str, Mapping[str, Any]]]
    if file.suffix in (".csv", ".tsv"):
        records = table_rows(file, _COLUMNS.__contains__, quoted=file.suffix == ".csv", padded=True)
    elif file.suffix == ".jsonl":
        records = json_lines(file, refuse)
    else:
        records = json_values(file, ReadOptions(), refuse)
    return [(source, {name: cell for name, cell in row.items() if cell not in (None, "")}) for source, row in records]


def _usage(row: Row, side: str, language: str) -> Usage:
    text = str(row.get(f"text{side}") or row[f"sentence{side}"])
    if f"start{side}" in row:
        start, end = int(row[f"start{side}"]), int(row[f"end{side}"])
    elif marked := find_mark(text):
        text, (start, end) = marked
    else:
        raise ValueError(f"give start{side} and end{side}, or put one [word] in square brackets")
    if not 0 <= start < end <= len(text) or text[start:end].isspace():
        raise ValueError(f"characters {start} to {end} are not a word in a sentence of {len(text)}")
    lemma = row.get(f"lemma{side}") or row.get("lemma") or lemma_of(text[start:end].lower(), language)
    return Usage(text, start, end, str(lemma).lower())


def _related(row: Row) -> float:
    if "score" in row:
        if not 1 <= (score := float(row["score"])) <= 4:
            raise ValueError(f"the score is {score:g}; it must be from 1 (unrelated) to 4 (identical)")
        return (score - 1) / 3
    if (label := str(row["label"]).lower()) not in _LABELS:
        raise ValueError(f'the label is "{label}"; it must be 1 or T (same meaning), or 0 or F')
    return _LABELS[label]
