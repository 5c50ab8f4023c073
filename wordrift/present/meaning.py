"""Concreteness and substitutes as lines for a person at a terminal."""

from collections.abc import Iterator

from wordrift.evaluation.concreteness import ConcretenessScores
from wordrift.evaluation.substitutes import SubstituteScores
from wordrift.present.terminal import bold, cell, in_context, lines, listed, table
from wordrift.present.text import printable
from wordrift.query.concreteness.sentences import SentenceConcreteness
from wordrift.query.concreteness.words import WordConcreteness
from wordrift.query.substitutes import Substitute

_EXAMPLE_WIDTH = 80


@listed.register(Substitute)
def _substitutes(_first: Substitute, result: list[Substitute], colour: bool) -> Iterator[str]:
    yield from table(
        [
            {"word": each.word, "score": each.score, "source": each.source}
            | (
                {"year": usage.year, "example": in_context(usage, False, _EXAMPLE_WIDTH)}
                if (usage := each.example)
                else {}
            )
            for each in result
        ]
    )


@listed.register(SentenceConcreteness)
def _items(_first: SentenceConcreteness, result: list[SentenceConcreteness], colour: bool) -> Iterator[str]:
    yield from table(
        [
            {
                "target": each.target,
                "score": each.score,
                "rating": each.rating,
                "norm": each.norm,
                "rated words": f"{each.rated_words} of {each.words}",
                "sentence": _marked(each),
            }
            for each in result
        ]
    )


@lines.register
def _sentence(result: SentenceConcreteness, colour: bool) -> Iterator[str]:
    yield printable(_marked(result))
    yield (
        bold(f"Concreteness {result.score:.1f}", colour) + f" from 1 (abstract) to 7 (concrete), method {result.method}"
    )
    parts = {"its norm": result.norm, "its vector": result.probe, "the words around it": result.context}
    if reasons := [f"{name} {value:.1f}" for name, value in parts.items() if value is not None]:
        yield f"By {', '.join(reasons)}."
    yield f"The norms cover {result.rated_words} of the sentence's {result.words} words."
    if result.substitutes:
        shown = (f"{s.word} {'?' if s.concreteness is None else f'{s.concreteness:.1f}'}" for s in result.substitutes)
        yield printable(f"Substitutes: {', '.join(shown)}")


@lines.register
def _word(result: WordConcreteness, colour: bool) -> Iterator[str]:
    title = printable(f"{result.word}: concreteness {result.score:.1f}")
    yield f"{bold(title, colour)} over {result.scored:,} usages, from 1 (abstract) to 7 (concrete)"
    if result.coverage is not None:
        norm = "It has no norm" if result.norm is None else f"Its norm is {result.norm:.1f}"
        yield printable(f"{norm}. The norms ({'; '.join(result.norms)}) cover {result.coverage:.0%} of the index.")
    yield ""
    yield from table(
        [
            {"cluster": c.cluster, "name": c.name, "score": c.score, "share": f"{c.share:.0%}"}
            | {"substitutes": ", ".join(c.substitutes)}
            for c in result.clusters
        ]
    )
    yield ""
    yield from table([vars(period) | {"": "█" * round(4 * (period.score - 1))} for period in result.periods])
    yield ""
    for name, usage in (("Most abstract", result.most_abstract), ("Most concrete", result.most_concrete)):
        yield f"{name}: {usage.year}  {in_context(usage, colour, _EXAMPLE_WIDTH + 20)}"


@lines.register
def _concreteness_scores(result: ConcretenessScores, colour: bool) -> Iterator[str]:
    yield f"Method {result.method}: {result.items:,} items; 95% intervals in brackets."
    for name, value, interval in (
        ("Spearman", result.spearman, result.spearman_interval),
        ("Pearson", result.pearson, result.pearson_interval),
    ):
        if interval:
            yield f"{name}: {cell(value)} ({cell(interval[0])} to {cell(interval[1])})"
    if result.pairs:
        yield f"The literal use scores higher in {result.pair_accuracy:.1%} of {result.pairs:,} pairs."


@lines.register
def _substitute_scores(result: SubstituteScores, colour: bool) -> Iterator[str]:
    low, high = result.precision_at_1_interval
    yield f"Source {result.source}: {result.items:,} items."
    yield f"Precision at 1: {result.precision_at_1:.3f} (95% interval {low:.3f} to {high:.3f})"
    yield f"Precision at 3: {result.precision_at_3:.3f}; recall at 10: {result.recall_at_10:.3f}"
    ratio = f"; ours is {result.ratio:.2f} times that" if result.ratio else ""
    yield f"Plain mask filling, precision at 1: {result.baseline_precision_at_1:.3f}{ratio}"


def _marked(result: SentenceConcreteness) -> str:
    text = result.sentence
    return f"{text[: result.start]}[{text[result.start : result.end]}]{text[result.end :]}"
