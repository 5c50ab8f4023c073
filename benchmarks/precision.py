"""Can precision pass for change? python benchmarks/precision.py [CORPUS]

One text is indexed as two periods, in int8 and in the next precision up. Identical text hides small effects, so
alternate passages are compared too: with no effect, at most 5% of words reach p < 0.05.
"""

import sys
import tempfile

from harness import header, row
from indexing import texts_of

import wordrift


def main(corpus=None, words=100_000):
    sentences = " ".join(texts_of(corpus, words)).split(". ")
    texts = [". ".join(sentences[start : start + 10]) for start in range(0, len(sentences), 10)]
    header("text", "precisions", "words", "p < 0.05", "q < 0.05")
    with tempfile.TemporaryDirectory() as scratch:
        for year, precision in ((1900, "int8"), (2000, "bfloat16")):
            documents = [
                {"id": f"{year}-{n}", "year": year, "half": "own" if n % 2 == year // 2000 else "other", "text": text}
                for n, text in enumerate(texts)
            ]
            index = wordrift.build(documents, f"{scratch}/index", precision=precision, append=True)
        for name, where in (("the same in both", ()), ("a half in each", "half=own")):
            ranking = index.rank(where=where)
            share = sum(word.p < 0.05 for word in ranking) / len(ranking)
            row(
                name,
                " and ".join(index.info().precisions),
                len(ranking),
                f"{share:.1%}",
                sum(word.q < 0.05 for word in ranking),
            )


if __name__ == "__main__":
    main(*sys.argv[1:])
