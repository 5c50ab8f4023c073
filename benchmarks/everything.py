"""Every speed benchmark, as Markdown tables. It takes about an hour on two cores; keep the machine idle.

python benchmarks/everything.py [--corpus PATH] [--norms FILE] [--scale]
"""

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path

from harness import header, row, seconds

import wordrift
from wordrift.demo import addresses


def run(script, *arguments):
    print(f"\n## {script}", flush=True)
    subprocess.run([sys.executable, Path(__file__).with_name(f"{script}.py"), *map(str, arguments)], check=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--corpus", help="for indexing and the small index; default: State of the Union addresses")
    parser.add_argument("--norms", help="English concreteness norms; without them concreteness is not timed")
    parser.add_argument("--scale", action="store_true", help="add the 100M-occurrence store, which needs 20 GB of disk")
    asked = parser.parse_args()
    run("indexing", *(["--corpus", asked.corpus] if asked.corpus else []))
    with tempfile.TemporaryDirectory() as scratch:
        small, large = f"{scratch}/small", f"{scratch}/large"
        wordrift.build(asked.corpus or addresses(((1850, 1860), (1990, 2010))), small)
        header("work", "seconds")
        row("index all State of the Union addresses", f"{seconds(lambda: wordrift.build(addresses(), large)):.0f}")
        run("questions", small, large, *(["--norms", asked.norms] if asked.norms else []))
        run("searching", large)
        run("affinity", large)
        run("load", large, "energy", "post", "mass", "power")
        if asked.scale:
            run("scale", f"{scratch}/scale")
    run("finetune")
    run("readers")


if __name__ == "__main__":
    main()
