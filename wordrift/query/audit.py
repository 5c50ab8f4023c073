"""What a corpus holds in each period, and any imbalance that could pass for change."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from wordrift.compute.arrays import Array
from wordrift.query.results import Result, flat
from wordrift.query.view import View

_MIX_VALUES = 12  # a column with more is a name or a title, not a category


@dataclass
class PeriodAudit:
    period: str
    first: int
    last: int
    documents: int
    words: int
    duplicate_share: float  # of words, in sentences that repeat one in the same period
    largest_document_share: float
    pieces_per_word: float | None
    metadata: dict[str, dict[str, float]]  # each value's share of the words


@dataclass
class Info(Result):
    documents: int
    sentences: int
    occurrences: int
    language: str
    model: str
    revision: str
    recipe: str
    tuning: str
    dimensions: int
    precisions: list[str]
    segments: int
    bytes: int
    format: int
    version: str
    corpus_hash: str
    listed_words: list[str] | None
    columns: list[str]
    periods: list[PeriodAudit]
    warnings: list[str]

    def rows(self) -> list[dict[str, Any]]:
        return [flat(period) for period in self.to_json()["periods"]]


def info(view: View) -> Info:
    snapshot = view.snapshot
    segments, manifest, settings = snapshot.segments, snapshot.manifest, snapshot.settings

    def column(table: str, name: str) -> Array:
        return np.concatenate([segment.numbers(table, name) for segment in segments])

    keys, part_words, part_periods = (
        column("parts", "key"),
        column("parts", "words"),
        np.concatenate(view.part_periods),
    )
    sentence_periods = np.concatenate(
        [
            own.astype(np.int16)[s.numbers("sentences", "part")]
            for s, own in zip(segments, view.part_periods, strict=True)
        ]
    )
    digests, words, pieces = (column("sentences", name) for name in ("digest", "words", "pieces"))
    mixes = _mixes(view)
    periods = []
    for number, period in enumerate(view.periods):
        parts, sentences = part_periods == number, np.flatnonzero(sentence_periods == number)
        sizes = np.bincount(np.unique(keys[parts], return_inverse=True)[1], part_words[parts])
        total, embedded = int(sizes.sum()), int(words[sentences].sum())
        distinct = int(words[sentences[np.unique(digests[sentences], return_index=True)[1]]].sum())
        periods.append(
            PeriodAudit(
                *period,
                len(sizes),
                total,
                round(1 - distinct / embedded, 4) if embedded else 0.0,
                round(float(sizes.max()) / total, 4) if total else 0.0,
                round(int(pieces[sentences].sum()) / embedded, 3) if embedded else None,
                {
                    name: {v: round(n / total, 4) for v, n in mix[number].most_common() if n}
                    for name, mix in mixes.items()
                },
            )
        )
    return Info(
        len(np.unique(keys)),
        len(words),
        int(words.sum()),
        settings.language,
        settings.model,
        settings.revision,
        settings.recipe,
        settings.tuning,
        settings.dimensions,
        sorted({precision for entry in manifest.segments for precision in entry.precisions}),
        len(segments),
        sum(file.size for file in manifest.all_files().values()),
        manifest.format,
        manifest.version,
        f"{int((keys ^ column('parts', 'digest')).sum()):016x}",
        None if settings.words is None else list(settings.words),
        sorted({name for segment in segments for name in segment.metadata_columns}),
        periods,
        [*_imbalances([period for period in periods if period.words]), *view.notes],
    )


def _mixes(view: View) -> dict[str, list[Counter[str]]]:
    """For each categorical column and each period, the words under each value."""
    segments, mixes = view.snapshot.segments, {}
    for name in sorted({name for segment in segments for name in segment.metadata_columns}):
        columns = [segment.metadata_values(name) for segment in segments]
        if len({value for values, _ in columns for value in values[: _MIX_VALUES + 1]}) > _MIX_VALUES:
            continue
        mix: list[Counter[str]] = [Counter() for _ in view.periods]
        for segment, periods, (values, parts) in zip(segments, view.part_periods, columns, strict=True):
            cells = (periods * len(values) + parts)[periods >= 0]
            totals = np.bincount(cells, segment.numbers("parts", "words")[periods >= 0])
            for cell in np.flatnonzero(totals).tolist():
                mix[cell // len(values)][values[cell % len(values)]] += int(totals[cell])
        mixes[name] = mix
    return mixes


def _imbalances(periods: list[PeriodAudit]) -> Iterator[str]:
    def named(chosen: list[PeriodAudit]) -> str:
        return ", ".join(period.period for period in chosen[:6]) + (f" and {len(chosen) - 6} more" * (len(chosen) > 6))

    if len(periods) < 2:
        yield "Fewer than two periods have text, so nothing can be compared. Try other --periods."
        return
    usual = np.median([period.words for period in periods])
    if thin := [period for period in periods if period.words < usual / 5]:
        yield f"{named(thin)}: under a fifth of the median period's words, so few words can be compared there."
    if led := [period for period in periods if period.largest_document_share > 0.5]:
        yield f"{named(led)}: one document holds over half the words, and its topic can pass for change."
    if copied := [period for period in periods if period.duplicate_share > 0.1]:
        yield f"{named(copied)}: over a tenth of the text repeats itself. Drift counts it once; frequency does not."
    cleanest = min((period.pieces_per_word for period in periods if period.pieces_per_word), default=0)
    if noisy := [period for period in periods if (period.pieces_per_word or 0) > cleanest * 1.1]:
        yield f"{named(noisy)}: over 10% more pieces a word than elsewhere, a sign of OCR noise or old spelling."
    # A column that differs in every document, such as a title, says nothing about the mix.
    for name in periods[0].metadata:
        shares = {v: [p.metadata[name].get(v, 0.0) for p in periods] for q in periods for v in q.metadata[name]}
        value = max(shares, key=lambda each: (np.ptp(shares[each]), bool(each)))
        low, high = (periods[int(pick(shares[value]))] for pick in (np.argmin, np.argmax))
        if (
            np.ptp(shares[value]) > 0.3
            and name not in ("period", "grouping")
            and len(shares) < sum(p.documents for p in periods)
        ):
            yield (
                f'{name}="{value}" is {min(shares[value]):.0%} of {low.period} but {max(shares[value]):.0%} of '
                f"{high.period}, which can pass for change. --where compares like with like."
            )
