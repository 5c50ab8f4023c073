"""Scores tuning files on word-in-context pairs, so that settings are chosen without change gold.

Prints the area under the ROC curve of the pairs' cosines, with a 95% bootstrap interval over lemmas.

python scripts/score_tuning.py PAIRS wordrift/encoder/shipped/*.safetensors
"""

from pathlib import Path

import click
import numpy as np
from sklearn.metrics import roc_auc_score
from sklearn.preprocessing import normalize

from wordrift.corpus.text.sentences import marked
from wordrift.encoder.encoder import Encoder
from wordrift.encoder.spec import Spec
from wordrift.encoder.tuning import read_header
from wordrift.training.annotations.sources import read_annotations

RESAMPLES = 1000


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, path_type=Path))
@click.argument("tunings", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
def main(data: Path, tunings: tuple[Path, ...]) -> None:
    pairs = read_annotations([data], "en").pairs
    usages = {usage: row for row, usage in enumerate(dict.fromkeys(u for pair in pairs for u in pair[:2]))}
    first, second = np.array([(usages[pair.first], usages[pair.second]) for pair in pairs]).T
    same = np.array([pair.relatedness > 0.5 for pair in pairs])
    lemmas, lemma_of = np.unique([pair.first.lemma for pair in pairs], return_inverse=True)
    draws = np.random.default_rng(0).multinomial(len(lemmas), [1 / len(lemmas)] * len(lemmas), RESAMPLES)
    for tuning in tunings:
        header = read_header(tuning)
        encoder = Encoder(Spec(header.model, header.revision, header.recipe, str(tuning)))
        vectors = normalize(encoder.vectors([marked(u.text, [(u.start, u.end)]) for u in usages]))
        cosines = (vectors[first] * vectors[second]).sum(axis=1)
        resampled = [roc_auc_score(same, cosines, sample_weight=draw[lemma_of]) for draw in draws]
        low, high = np.quantile(resampled, [0.025, 0.975])
        click.echo(f"{tuning.name}: {roc_auc_score(same, cosines):.3f} ({low:.3f} to {high:.3f})")


if __name__ == "__main__":
    main()
