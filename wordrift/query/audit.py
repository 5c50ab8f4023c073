"""What a corpus holds in each period, and any imbalance that could pass for change."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from wordrift.query.results import Result, flat
from wordrift.query.time.moments import Gap, Moments
from wordrift.query.time.timeline import Timeline
from wordrift.store.reading.documents import Documents, Sentences
from wordrift.store.snapshot import Snapshot

_NAMED_GAPS = 3
_MIX_VALUES = 12  # a column with more is a name or a title, not a category
_LISTED_VALUES = 100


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
class ColumnValues:
    distinct: int
    documents: dict[str, int]  # of the commonest values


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
    values: dict[str, ColumnValues]
    periods: list[PeriodAudit]
    gaps: list[Gap]
    warnings: list[str]

    def rows(self) -> list[dict[str, Any]]:
        return [flat(period) for period in self.to_json()["periods"]]


def info(snapshot: Snapshot, timeline: Timeline) -> Info:
    documents, manifest, settings = snapshot.kept(Documents), snapshot.manifest, snapshot.settings
    sentences = documents.sentences()
    periods = list(_audits(documents, sentences, timeline))
    is_undated = documents.are_dated_by_label or not len(documents.keys)
    gaps = [] if is_undated else Moments(documents.first_days, documents.last_days).gaps()
    return Info(
        documents=len(np.unique(documents.keys)),
        sentences=len(sentences.words),
        occurrences=int(sentences.words.sum()),
        language=settings.language,
        model=settings.model,
        revision=settings.revision,
        recipe=settings.recipe,
        tuning=settings.tuning,
        dimensions=settings.dimensions,
        precisions=sorted({precision for entry in manifest.segments for precision in entry.precisions}),
        segments=len(manifest.segments),
        bytes=sum(file.size for file in manifest.all_files().values()),
        format=manifest.format,
        version=manifest.version,
        corpus_hash=f"{int((documents.keys ^ documents.digests).sum()):016x}",
        listed_words=None if settings.words is None else list(settings.words),
        columns=list(documents.column_names),
        values=_values(documents),
        periods=periods,
        gaps=gaps,
        warnings=[*_gap_warnings(gaps), *_imbalances([period for period in periods if period.words]), *timeline.notes],
    )


def _audits(documents: Documents, sentences: Sentences, timeline: Timeline) -> Iterator[PeriodAudit]:
    sentence_periods = timeline.part_periods.astype(np.int16)[sentences.parts]
    mixes = _mixes(documents, timeline)
    for number, period in enumerate(timeline.periods):
        parts, inside = timeline.part_periods == number, np.flatnonzero(sentence_periods == number)
        sizes = np.bincount(np.unique(documents.keys[parts], return_inverse=True)[1], documents.words[parts])
        total, embedded = int(sizes.sum()), int(sentences.words[inside].sum())
        distinct = int(sentences.words[inside[np.unique(sentences.digests[inside], return_index=True)[1]]].sum())
        yield PeriodAudit(
            period.label,
            period.first,
            period.last,
            documents=len(sizes),
            words=total,
            duplicate_share=round(1 - distinct / embedded, 4) if embedded else 0.0,
            largest_document_share=round(float(sizes.max()) / total, 4) if total else 0.0,
            pieces_per_word=round(int(sentences.pieces[inside].sum()) / embedded, 3) if embedded else None,
            metadata={
                name: {value: round(words / total, 4) for value, words in mix[number].most_common()}
                for name, mix in mixes.items()
            },
        )


def _values(documents: Documents) -> dict[str, ColumnValues]:
    found, firsts = {}, np.unique(documents.keys, return_index=True)[1]
    for name in documents.column_names:
        values, numbers = documents.column(name)
        counts = Counter(dict(zip(values, np.bincount(numbers[firsts], minlength=len(values)).tolist(), strict=True)))
        del counts[""]
        found[name] = ColumnValues(len(counts), dict(counts.most_common(_LISTED_VALUES)))
    return found


def _mixes(documents: Documents, timeline: Timeline) -> dict[str, list[Counter[str]]]:
    """For each categorical column and each period, the words under each value."""
    mixes, dated = {}, timeline.part_periods >= 0
    for name in documents.column_names:
        values, numbers = documents.column(name)
        if len(values) <= _MIX_VALUES:
            table = np.zeros((len(timeline.periods), len(values)), np.int64)
            np.add.at(table, (timeline.part_periods[dated], numbers[dated]), documents.words[dated])
            # The plus sign drops the values that a period lacks.
            mixes[name] = [+Counter(dict(zip(values, words, strict=True))) for words in table.tolist()]
    return mixes


def _gap_warnings(gaps: list[Gap]) -> Iterator[str]:
    def named(gap: Gap) -> str:
        if gap.after.isdigit() and gap.before.isdigit():
            return f"from {int(gap.after) + 1} to {int(gap.before) - 1}"
        return f"between {gap.after} and {gap.before}"

    if gaps:
        more = f", or in {len(gaps) - _NAMED_GAPS} more" if len(gaps) > _NAMED_GAPS else ""
        listed = " or ".join(map(named, gaps[:_NAMED_GAPS]))
        yield f"There is no text {listed}{more}. A change in such a gap cannot be dated more closely than the gap."


def _imbalances(periods: list[PeriodAudit]) -> Iterator[str]:
    def named(chosen: list[PeriodAudit]) -> str:
        first_few = ", ".join(period.period for period in chosen[:6])
        return f"{first_few} and {len(chosen) - 6} more" if len(chosen) > 6 else first_few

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
