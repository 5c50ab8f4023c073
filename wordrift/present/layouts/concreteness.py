"""Concreteness."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from wordrift.errors import counted
from wordrift.present.terminal import bold, in_context, layout, table
from wordrift.present.text import percent, printable

if TYPE_CHECKING:
    from wordrift.query.concreteness.sentences import SentenceConcreteness
    from wordrift.query.concreteness.words import WordConcreteness
    from wordrift.query.results import Listing

_EXAMPLE_WIDTH = 100


@layout
def _items(result: "Listing[SentenceConcreteness]", colour: bool) -> Iterator[str]:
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


@layout
def _sentence(result: "SentenceConcreteness", colour: bool) -> Iterator[str]:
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


@layout
def _word(result: "WordConcreteness", colour: bool) -> Iterator[str]:
    title = printable(f"{result.word}: concreteness {result.score:.1f}")
    yield f"{bold(title, colour)} over {counted(result.scored, 'usage')}, from 1 (abstract) to 7 (concrete)"
    if result.coverage is not None:
        norm = "It has no norm" if result.norm is None else f"Its norm is {result.norm:.1f}"
        yield printable(f"{norm}. The norms ({'; '.join(result.norms)}) cover {result.coverage:.0%} of the index.")
    yield ""
    yield from table(
        [
            {"cluster": c.cluster, "name": c.name, "score": c.score, "share": percent(c.share)}
            | {"substitutes": ", ".join(c.substitutes)}
            for c in result.clusters
        ]
    )
    yield ""
    yield from table([vars(period) | {"": "█" * round(4 * (period.score - 1))} for period in result.periods])
    yield ""
    for name, usage in (("Most abstract", result.most_abstract), ("Most concrete", result.most_concrete)):
        yield f"{name}: {usage.year}  {in_context(usage, colour, _EXAMPLE_WIDTH)}"


def _marked(result: "SentenceConcreteness") -> str:
    text = result.sentence
    return f"{text[: result.start]}[{text[result.start : result.end]}]{text[result.end :]}"
