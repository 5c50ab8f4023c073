"""Usages for annotation tools, and vectors for NumPy."""

import random
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from wordrift.compute.arrays import Floats
from wordrift.errors import QueryError
from wordrift.present.tables import write_table
from wordrift.present.text import printable
from wordrift.query.results import Listing
from wordrift.store.outputs import Outputs
from wordrift.store.reading.usages import Usage


def save_wug(
    usages: Mapping[str, Sequence[Usage]], folder: Path, outputs: Outputs, sample: int | None = None, seed: int = 0
) -> int:
    """Write data/WORD/uses.csv for each word, with up to `sample` usages a period, and return how many in all."""
    names = {re.sub(r"[^\w-]", "_", word)[:60].lower(): word for word in usages}
    if len(names) < len(usages):
        raise QueryError("Two of these words would share a folder. Export them to different --out folders.")
    if empty := [word for word in usages if not usages[word]]:
        raise QueryError(f'"{empty[0]}" has 0 usages within these periods and filters. Try wider ones.')
    if judged := [file for name in names for file in (folder / "data" / name).glob("judgments.*")]:
        raise QueryError(f"{judged[0]} judges the uses that this export would replace. Choose another --out folder.")
    paths = [folder / "data" / name / "uses.csv" for name in names]
    for path in paths:
        outputs.check(path)
    for path in paths:
        path.parent.mkdir(parents=True, exist_ok=True)
    written = 0
    with outputs.writing(*paths) as drafts:
        for word, draft in zip(names.values(), drafts, strict=True):
            rows = [_use(word, usage) for usage in _sample(usages[word], sample, seed)]
            # The format has no quoting. A space for each tab and line break keeps the offsets true.
            lines = ["\t".join(map(printable, cells)) + "\n" for cells in [rows[0], *(row.values() for row in rows)]]
            draft.write_text("".join(lines), encoding="utf-8", newline="")
            written += len(rows)
    return written


def save_vectors(vectors: Floats, usages: Listing[Any], path: Path, outputs: Outputs) -> Path:
    """Write the array, and beside it a table of the usage in each row, whose path is returned."""
    if len(vectors) != len(usages):
        raise QueryError("The index changed during the export. Run it again.")
    table = path.with_suffix(".usages.csv")
    with outputs.writing(path, table) as (array_draft, table_draft):
        with array_draft.open("wb") as file:
            np.save(file, vectors)
        write_table(usages.rows(), table_draft, table.suffix)
    return table


def _use(word: str, usage: Usage) -> dict[str, str]:
    return {
        "lemma": word,
        "pos": "",
        "date": str(usage.year),
        "grouping": usage.period or "",
        "identifier": usage.id,
        "description": "",
        "context": usage.sentence,
        "indexes_target_token": f"{usage.start}:{usage.end}",
        "indexes_target_sentence": f"0:{len(usage.sentence)}",
    }


def _sample(usages: Sequence[Usage], size: int | None, seed: int) -> Sequence[Usage]:
    if size is None:
        return usages
    places_by_period = defaultdict(list)
    for place, usage in enumerate(usages):
        places_by_period[usage.period].append(place)
    generator = random.Random(seed)
    drawn = (generator.sample(places, min(size, len(places))) for places in places_by_period.values())
    return [usages[place] for places in drawn for place in sorted(places)]
