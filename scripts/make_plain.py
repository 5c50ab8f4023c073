"""Fits the projection of the untuned English encoder on general text.

python scripts/make_plain.py SEMCOR WORDNET wordrift/encoder/shipped/plain.safetensors
"""

import random
from collections import Counter
from pathlib import Path

import click
from safetensors.numpy import save_file

from wordrift.corpus.model import Sentence
from wordrift.corpus.text.sentences import marked
from wordrift.corpus.text.words import word_key, word_spans
from wordrift.encoder.encoder import Encoder
from wordrift.encoder.projection import fit_projection
from wordrift.encoder.spec import ENGLISH_MODEL, Spec, resolve
from wordrift.training.annotations import semcor
from wordrift.training.annotations.wordnet import read_wordnet

BROWN_SENTENCES = 5000
WORDNET_EXAMPLES = 3000
# Without a cap, function words would decide the axes.
USAGES_A_WORD = 10


def sample_sentences(semcor_folder: Path, wordnet_folder: Path) -> list[Sentence]:
    generator = random.Random(0)
    files = [path for path in sorted(semcor_folder.rglob("*")) if path.is_file() and semcor.is_semcor(path)]
    brown = [text for path in files for text, _ in semcor.sentences(path)]
    examples = [example.usage.text for example in read_wordnet(wordnet_folder).examples]
    texts = generator.sample(brown, BROWN_SENTENCES) + generator.sample(examples, WORDNET_EXAMPLES)
    generator.shuffle(texts)
    seen: Counter[str] = Counter()
    sentences = []
    for text in texts:
        spans = []
        for start, end in word_spans(text):
            word = word_key(text[start:end])
            seen[word] += 1
            if seen[word] <= USAGES_A_WORD:
                spans.append((start, end))
        if spans:
            sentences.append(marked(text, spans))
    return sentences


@click.command(help=__doc__)
@click.argument("semcor_folder", type=click.Path(exists=True, path_type=Path))
@click.argument("wordnet_folder", type=click.Path(exists=True, path_type=Path))
@click.argument("out", type=click.Path(path_type=Path))
def main(semcor_folder: Path, wordnet_folder: Path, out: Path) -> None:
    model = resolve(ENGLISH_MODEL)
    vectors = Encoder(Spec(model.name, model.revision)).vectors(sample_sentences(semcor_folder, wordnet_folder))
    mean, matrix = fit_projection(vectors)
    save_file({"mean": mean, "matrix": matrix}, out, {"model": model.name, "revision": model.revision})
    click.echo(f"Fitted on {len(vectors):,} usages.")


if __name__ == "__main__":
    main()
