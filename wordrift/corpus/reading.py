"""Any corpus as a stream of documents."""

import csv
import hashlib
import json
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from wordrift.corpus.model import Date, Document, Skipped
from wordrift.corpus.options import ReadOptions
from wordrift.corpus.parts import parts


def read(sources: Any, options: ReadOptions, skip: Callable[[Skipped], None]) -> Iterator[Document]:
    for source in [sources] if isinstance(sources, str | Path) else sources:
        if isinstance(source, Document):
            yield source
        elif isinstance(source, dict):
            yield from _record(source)
        else:
            root = Path(source)
            for path in sorted(root.rglob("*.txt")) if root.is_dir() else [root]:
                with path.open(encoding="utf-8-sig") as lines:
                    if path.suffix == ".txt":
                        name = f"{path.parent.name}/{path.name}"
                        year = int(re.findall(r"\d{4}", name)[0])
                        yield from parts(name, Date.years(year, year), lines, {}, str(path))
                        continue
                    csv.field_size_limit(2**30)
                    for row in csv.DictReader(lines) if path.suffix == ".csv" else map(json.loads, lines):
                        yield from _record(dict(row))


def _record(row: dict[str, Any]) -> Iterator[Document]:
    year, text = int(str(row.get("year") or row["date"])[:4]), row["text"]
    name = str(row.get("id") or hashlib.sha256(f"{year}{text}".encode()).hexdigest()[:16])
    metadata = {key: str(value) for key, value in row.items() if key not in ("id", "year", "date", "text")}
    return parts(name, Date.years(year, year), [text], metadata, name)
