"""Cells of any type as the text that a user would have typed."""

import datetime
from collections import Counter
from collections.abc import Iterable, Mapping
from functools import lru_cache

from wordrift.corpus.parts import tidy


def cell_text(value: object, separator: str = "; ") -> str:
    """Empty for a missing value."""
    if isinstance(value, str):
        return value.strip()
    if isinstance(value, int):
        return str(value)
    if isinstance(value, bytes):
        return value.decode(errors="replace").strip()
    if hasattr(value, "tolist"):  # numpy's scalars and arrays
        return cell_text(str(value) if type(value).__name__ == "datetime64" else value.tolist(), separator)
    if isinstance(value, list | tuple):
        return separator.join(filter(None, (cell_text(item, separator) for item in value)))
    if value is None or (text := str(value)) in ("nan", "NaT", "<NA>"):
        return ""
    if isinstance(value, datetime.datetime):
        return text.removesuffix(" 00:00:00")
    return text.removesuffix(".0") if isinstance(value, float) else text


@lru_cache(maxsize=4096)
def field_name(name: str) -> str:
    return tidy(" ".join(name.lower().split()))


def distinct(names: Iterable[str]) -> list[str]:
    """A name that comes again gets a number: genre, genre 2."""
    seen: Counter[str] = Counter()
    numbered = []
    for name in names:
        seen[name] += 1
        numbered.append(f"{name} {seen[name]}" if name and seen[name] > 1 else name)
    return numbered


def as_metadata(cells: Mapping[str, object]) -> dict[str, str]:
    fields = zip(distinct(map(field_name, cells)), cells.values(), strict=True)
    return {field: tidy(text) for field, value in fields if (text := cell_text(value))}
