"""The whole `wordrift index` process against the forward passes alone of the usual transformers loop.

python benchmarks/indexing.py [--corpus PATH] [--words N] [--cases default,paper,...]
On a GPU with no network: python benchmarks/indexing.py --random-weights --words 100000000 --cases default,paper
"""

import argparse
import itertools
import json
import random
import shutil
import statistics
import tempfile
from contextlib import closing
from pathlib import Path

import baseline
from harness import WORDRIFT, header, row, watched

import wordrift
from wordrift.corpus.options import ReadOptions
from wordrift.corpus.stream import read
from wordrift.corpus.text.sentences import split
from wordrift.demo import addresses
from wordrift.encoder.jobs import describe_machine
from wordrift.encoder.spec import ENGLISH_MODEL, MULTILINGUAL_MODEL, Spec
from wordrift.encoder.workers import Worker

CASES = ("default", "paper", "multilingual", "long-sentences", "short-texts", "tiny-files")
WORDS_A_FILE = 3


def texts_of(corpus, words):
    """Documents at random until there are enough words, over again if the corpus is too small."""
    every = list(read(corpus or addresses(), ReadOptions(), lambda _: None))
    random.Random(0).shuffle(every)
    for document in itertools.cycle(every):
        if words <= 0:
            return
        words -= document.text.count(" ") + 1
        yield document.text


def shaped(case, texts):
    def cut(size):
        words = " ".join(texts).translate(dict.fromkeys(map(ord, ".?!"))).split()
        return [" ".join(words[start : start + size]) for start in range(0, len(words), size)]

    sizes = {"long-sentences": 350, "short-texts": 5, "tiny-files": WORDS_A_FILE}
    return cut(sizes[case]) if case in sizes else texts


def write(case, texts, folder):
    if case == "tiny-files":
        (folder / "files").mkdir()
        for number, text in enumerate(texts):
            (folder / "files" / f"{1900 + number % 100}_{number:07}.txt").write_text(text, encoding="utf-8")
        return folder / "files"
    with (folder / "corpus.jsonl").open("w") as file:
        file.writelines(json.dumps({"id": n, "year": 1900 + n % 100, "text": t}) + "\n" for n, t in enumerate(texts))
    return folder / "corpus.jsonl"


def measure(case, texts, model, asked, folder):
    recipe, corpus = "paper" if case == "paper" else "default", write(case, texts, folder)
    with closing(Worker()) as worker:
        machine = worker.run(describe_machine, Spec(model, recipe=recipe))
    sentences, words = [], 0
    for sentence in (s for document in read(corpus, ReadOptions(), lambda _: None) for s in split(document)):
        if words >= (asked.baseline_words or (5_000_000 if machine.gpus else 100_000)):
            break
        sentences.append(sentence.text)
        words += len(sentence.spans)
    rounds, batch = [], None
    for _ in range(asked.rounds):  # in turns, since a machine's speed wanders
        shutil.rmtree(out := folder / "index", ignore_errors=True)
        took, memory = watched(WORDRIFT, "index", corpus, "--out", out, "--model", model, "--recipe", recipe)
        with closing(Worker()) as worker:
            theirs, pieces, batch = worker.run(baseline.forward_passes, model, sentences, batch)
        rounds.append((took, theirs))
    with closing(Worker()) as worker:
        short = [text for text in sentences if len(text) < 1000]
        cosine = worker.run(baseline.fidelity, model, recipe, short[:: len(short) // 60 + 1]) if short else None
    info, (took, theirs) = wordrift.open(out).info(), map(statistics.median, zip(*rounds, strict=True))
    rate, limit = info.occurrences / took, machine.pieces_per_second * words / pieces
    each = ", ".join(f"{info.occurrences / ours * other / words:.2f}" for ours, other in rounds)
    row(
        case,
        f"{info.occurrences:,}",
        f"{rate:,.0f} ({rate * pieces / words:,.0f})",
        f"{words / theirs:,.0f} (batch {batch})",
        f"{rate * theirs / words:.2f}x" + f" ({each})" * (len(rounds) > 1),
        f"{limit:,.0f} ({machine.device}, {machine.precision})",
        f"{cosine:.4f}" if cosine else "",
        f"{memory:.1f}",
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--corpus", help="default: the State of the Union addresses")
    parser.add_argument("--words", type=int, default=300_000)
    parser.add_argument("--files", type=int, default=1_000_000, help="about so many in the case of tiny files")
    parser.add_argument("--baseline-words", type=int, help="time the baseline on at most so many")
    parser.add_argument("--rounds", type=int, default=1, help="give the medians of so many runs of each side")
    parser.add_argument("--cases", default=",".join(CASES))
    parser.add_argument("--random-weights", action="store_true")
    asked = parser.parse_args()
    texts = list(texts_of(asked.corpus, asked.words))
    header("case", "words", "words/s (pieces/s)", "baseline words/s", "ratio", "limit of the products", "cosine", "GB")
    for case in asked.cases.split(","):
        with tempfile.TemporaryDirectory() as scratch:
            model = MULTILINGUAL_MODEL if case == "multilingual" else ENGLISH_MODEL
            if asked.random_weights:
                with closing(Worker()) as worker:
                    worker.run(baseline.random_bert, model := f"{scratch}/model", texts[:500])
            own = list(texts_of(asked.corpus, WORDS_A_FILE * asked.files)) if case == "tiny-files" else texts
            measure(case, shaped(case, own), model, asked, Path(scratch))


if __name__ == "__main__":
    main()
