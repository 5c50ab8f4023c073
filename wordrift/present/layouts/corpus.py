"""What a corpus holds, and what indexing it did."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from wordrift.errors import counted
from wordrift.present.terminal import bold, duration, layout, lines, plan_line, size, table
from wordrift.present.text import printable

if TYPE_CHECKING:
    from wordrift.diagnosis import Diagnosis
    from wordrift.indexer.dry_run import DryRun
    from wordrift.indexer.request import Outcome
    from wordrift.query.audit import Info

_SHOWN_VALUES = 12


@layout
def _info(result: "Info", colour: bool) -> Iterator[str]:
    yield bold(
        f"{counted(result.documents, 'document')}, {counted(result.sentences, 'sentence')}, "
        f"{counted(result.occurrences, 'occurrence')}",
        colour,
    )
    yield printable(f"{result.model} at {result.revision[:12]}, {result.recipe} recipe, language {result.language}")
    if result.bytes:
        yield printable(
            f"{result.dimensions} dimensions, tuning {result.tuning}, computed in {' and '.join(result.precisions)}; "
            f"{size(result.bytes)} in {result.segments} segment{'s' * (result.segments > 1)}"
        )
    for name, column in result.values.items():
        shown = [f"{value[:40]} ({count:,})" for value, count in column.documents.items()][:_SHOWN_VALUES]
        more = f", and {column.distinct - len(shown):,} more" if column.distinct > len(shown) else ""
        yield printable(f"{name}: {', '.join(shown)}{more}")
    yield ""
    yield from table(
        [
            {
                "period": period.period,
                "documents": period.documents,
                "words": period.words,
                "repeated": f"{period.duplicate_share:.1%}",
                "largest document": f"{period.largest_document_share:.0%}",
                "pieces a word": period.pieces_per_word,
                **{
                    name: ", ".join(f"{v or 'none'} {s:.0%}" for v, s in list(mix.items())[:3])
                    for name, mix in [each for each in period.metadata.items() if each[0] != "period"][:2]
                },
            }
            for period in result.periods
        ]
    )
    yield from (printable(f"! {warning}") for warning in result.warnings)


@layout
def _diagnosis(result: "Diagnosis", colour: bool) -> Iterator[str]:
    yield bold(f"Tried with {result.model}", colour)
    yield from table(
        [
            {
                "device": device.device,
                "name": device.name,
                "used": "yes" if device.used else "no",
                "precision": device.precision,
                "cosine to the CPU": device.cosine,
                "words a second": device.words_per_second,
                "processes": device.processes,
            }
            for device in result.devices
        ]
    )
    yield from (printable(f"! {gpu.device}: {gpu.problem}. {gpu.advice}") for gpu in result.devices if gpu.problem)
    if len(result.devices) == 1:
        yield "No GPU was found."
    yield ", ".join(f"{name} {version}" for name, version in result.versions.items())


@layout
def _dry_run(result: "DryRun", colour: bool) -> Iterator[str]:
    yield from lines(result.info, colour)
    yield plan_line(result.plan)


@layout
def _outcome(result: "Outcome", colour: bool) -> Iterator[str]:
    took = f" in {duration(result.seconds)}" if result.seconds else ""
    yield f"Indexed {counted(result.occurrences, 'occurrence')} from {counted(result.documents, 'document')}{took}."
    if result.resumed:
        yield f"An earlier run had done {result.resumed:,} of those documents, in whole or in part."
    if result.already_indexed:
        yield f"{result.already_indexed:,} documents were in the index already, and keep the metadata they had."
    yield f"Skipped: {result.skipped_count:,}" + (", such as" if result.skipped else "")
    firsts = {skipped.reason: skipped.source for skipped in reversed(result.skipped)}
    yield from (printable(f"  {source}: {reason}") for reason, source in list(reversed(firsts.items()))[:5])
