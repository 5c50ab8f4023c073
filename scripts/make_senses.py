"""Trains the sense-tuned English encoder that ships in the package.

python scripts/make_senses.py SEMCOR WORDNET SCRATCH wordrift/encoder/shipped/senses.safetensors
"""

import shutil
from pathlib import Path

import click

from wordrift.encoder.spec import ENGLISH_MODEL, TUNING_FILE
from wordrift.training.objectives import finetune

EPOCHS = 1
# The targets of DWUG EN 3.0.0, which include SemEval-2020's. They stay out of the loss, so that scores on
# those sets are scores on unseen words.
EVALUATION_LEMMAS = """
afternoon attack bag ball bar bit chairman chef circle contemplation donkey edge face fiction gas graft
grain head heel include land lane lass maxim multitude ounce part pick pin plane player prop quilt rag
rally record relationship risk savage stab stroke thump tip tree twist word
"""


@click.command(help=__doc__)
@click.argument("semcor", type=click.Path(exists=True, path_type=Path))
@click.argument("wordnet", type=click.Path(exists=True, path_type=Path))
@click.argument("scratch", type=click.Path(path_type=Path))
@click.argument("out", type=click.Path(path_type=Path))
def main(semcor: Path, wordnet: Path, scratch: Path, out: Path) -> None:
    # brownv tags only verbs, and would add a third to the time for a fifth more usages.
    report = finetune(
        [semcor / "brown1", semcor / "brown2", wordnet],
        scratch,
        objective="senses",
        model=ENGLISH_MODEL,
        epochs=EPOCHS,
        exclude_lemmas=EVALUATION_LEMMAS.split(),
        progress=True,
    )
    shutil.copyfile(scratch / TUNING_FILE, out)
    click.echo(report)


if __name__ == "__main__":
    main()
