"""What a figure or a table was made from, in one line, so that it can stand alone in a paper."""

from collections.abc import Iterator

from wordrift.corpus.model import years_text
from wordrift.query.results import Asked
from wordrift.query.scope import Scope

_NAMED_PERIODS = 4
# How each argument reads, when it is given.
_ARGUMENTS = {
    "lemma": "all inflections",
    "pos": "tagged {}",
    "case_sensitive": "capitals as typed",
    "exclude_names": "without names and phrases",
    "period": "period {}",
    "kind": "kind: {}",
    "trend": "trend: {}",
    "side": "to the {}",
    "window": "window {}",
    "method": "method {}",
    "k": "k = {}",
    "unit": "permuted by {}",
    "seed": "seed {}",
    "shuffle_dates": "control with shuffled dates",
}


def caption(asked: Asked | None) -> str:
    if asked is None:
        return ""
    scope = asked.scope
    return " · ".join([scope.snapshot.folder.name, _periods(scope), *scope.where, *_arguments(asked)])


def _periods(scope: Scope) -> str:
    filled = [period for period, words in zip(scope.timeline.periods, scope.timeline.words, strict=True) if words]
    if not filled:
        return "no text"
    if scope.timeline.is_grouped:
        column = str(scope.periods).strip().removeprefix("by:").strip()
        first, last = min(period.first for period in filled), max(period.last for period in filled)
        return f"by {column}" + ("" if scope.documents.are_dated_by_label else f", {years_text(first, last)}")
    labels = [period.label for period in filled]
    return ", ".join(labels) if len(labels) <= _NAMED_PERIODS else f"{labels[0]} to {labels[-1]}"


def _arguments(asked: Asked) -> Iterator[str]:
    for name, wording in _ARGUMENTS.items():
        if (value := asked.arguments.get(name)) and (name, value) != ("side", "both"):
            yield wording.format(", ".join(value) if isinstance(value, list | tuple) else value)
