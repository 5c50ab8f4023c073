"""Scores a shipped part-of-speech model on CoNLL-U files, read as plain text, beside each word's most frequent tag.

Only words that wordrift cuts as the treebank does are scored; the first line says how many content words those are.

python scripts/score_tagger.py senses GUM_fiction_time.conllu GUM_speech_nixon.conllu
"""

from pathlib import Path

import click
import numpy as np

from wordrift.compute.vector_codes import decode
from wordrift.corpus.model import Span
from wordrift.corpus.text.sentences import marked
from wordrift.corpus.text.words import word_spans
from wordrift.encoder.encoder import Encoder
from wordrift.encoder.spec import SHIPPED, Spec, tuning_base
from wordrift.encoder.tagger import OPENING_CHARACTERS, TAGS, shipped_tagger

CONTENT = ("NOUN", "VERB", "ADJ", "ADV", "PROPN")


def read_gold(path: Path) -> list[tuple[str, dict[Span, str]]]:
    """Each sentence as written, and the tag at each token's place in it."""
    read = []
    for block in path.read_text(encoding="utf-8").strip().split("\n\n"):
        lines = block.split("\n")
        text = next(line.removeprefix("# text = ") for line in lines if line.startswith("# text = "))
        tags, end = {}, 0
        for number, form, _, tag, *_ in (line.split("\t") for line in lines if not line.startswith("#")):
            if number.isdigit() and (start := text.find(form, end)) >= 0:
                end = start + len(form)
                tags[start, end] = tag
        read.append((text, tags))
    return read


@click.command(help=__doc__)
@click.argument("tuning")
@click.argument("files", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
def main(tuning: str, files: tuple[Path, ...]) -> None:
    if (tagger := shipped_tagger(tuning)) is None:
        raise click.ClickException(f"{tuning} has no part-of-speech model.")
    sentences = [sentence for path in files for sentence in read_gold(path)]
    words = [
        (text[a:b], a <= OPENING_CHARACTERS, tags.get((a, b), ""))
        for text, tags in sentences
        for a, b in word_spans(text)
    ]
    forms, opens, gold = map(np.array, zip(*words, strict=True))
    file = SHIPPED / f"{tuning}.safetensors"
    codes, _ = Encoder(Spec(*tuning_base(file), tuning=str(file))).codes(
        [marked(t, word_spans(t)) for t, _ in sentences]
    )
    predicted = np.array(TAGS)[tagger.tag(decode(codes), tagger.form_inputs(forms.tolist(), opens.tolist()))]
    # The baseline has the same training text. It takes an unknown word for a noun, or with a capital for a name.
    counts = tagger.counts(forms.tolist())
    guesses = np.where([form[0].isupper() for form in forms], "PROPN", "NOUN")
    baseline = np.where(counts.any(1), np.array(TAGS)[counts.argmax(1)], guesses)
    every = sum(tag in CONTENT for _, tags in sentences for tag in tags.values())
    click.echo(f"{np.isin(gold, CONTENT).sum():,} of {every:,} content words are scored.")
    groups = {tag: gold == tag for tag in CONTENT} | {"content": np.isin(gold, CONTENT), "all": gold != ""}
    for name, chosen in groups.items():
        model, usual = ((tags == gold)[chosen].mean() for tags in (predicted, baseline))
        click.echo(f"{name}: {model:.1%} of {chosen.sum():,} (most frequent tag {usual:.1%})")


if __name__ == "__main__":
    main()
