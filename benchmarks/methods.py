"""Every drift method on a WUG folder: python benchmarks/methods.py WUG_FOLDER WORK_FOLDER

The three indexes are built in the work folder, and used again if they are there.
"""

import sys
from pathlib import Path

from harness import header, row

from wordrift.evaluation.change import evaluate_change
from wordrift.query.options import CLUSTERERS, METHODS

ENCODERS = {"senses": {"tuning": "senses"}, "plain": {"tuning": "plain"}, "paper": {"recipe": "paper"}}


def main(data, work):
    header("method", *ENCODERS)
    for method in METHODS:
        cells = []
        for name, options in ENCODERS.items():
            result = evaluate_change(data, index=Path(work) / f"dwug-{name}.idx", method=method, **options)
            agreement = f" ({result.rand_index:.2f})" if method in CLUSTERERS else ""
            cells.append(f"{result.spearman:.2f}{agreement}")
        row(f"`{method}`", *cells)


if __name__ == "__main__":
    main(*sys.argv[1:])
