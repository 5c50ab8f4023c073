"""Affinity propagation against scikit-learn, on real usages: python benchmarks/affinity.py INDEX [WORD]

With no INDEX it makes up clustered vectors, so that it runs on a GPU machine with no model.
"""

import resource
import sys
from contextlib import closing

import numpy as np
from harness import header, row, seconds
from sklearn.cluster import AffinityPropagation
from sklearn.metrics import adjusted_rand_score

import wordrift
from wordrift.compute.nvidia import driver
from wordrift.encoder.jobs import affinity_on_gpu
from wordrift.encoder.workers import Worker
from wordrift.stats.clustering.affinity import affinity


def main(path=None, word="of"):
    chance = np.random.default_rng(0)
    if path:
        vectors = chance.permutation(np.unique(wordrift.open(path).vectors(word), axis=0))
    else:
        vectors = (
            chance.normal(size=(200, 128))[chance.integers(200, size=20_000)] + chance.normal(size=(20_000, 128))
        ).astype("f")
    header("usages", "device", "seconds", "scikit-learn seconds", "ratio", "adjusted Rand index", "peak GB")
    with closing(Worker()) as worker:
        devices = {"CPU": affinity} | ({"GPU": lambda own: worker.run(affinity_on_gpu, own)} if driver().cards else {})
        for device, cluster in devices.items():
            cluster(vectors[:100])
            labels = []
            ours = seconds(lambda cluster=cluster, labels=labels: labels.append(cluster(vectors[:4000]).labels), 3)
            theirs = seconds(
                lambda labels=labels: labels.append(AffinityPropagation(random_state=0).fit_predict(vectors[:4000]))
            )
            row(
                "4,000",
                device,
                f"{ours:.2f}",
                f"{theirs:.1f}",
                f"{theirs / ours:.1f}x",
                f"{adjusted_rand_score(*labels[-2:]):.3f}",
                "",
            )
            large = seconds(lambda cluster=cluster: cluster(vectors[:20_000]))
            memory = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
            row(f"{len(vectors[:20_000]):,}", device, f"{large:.1f}", "", "", "", f"{memory:.1f}")


if __name__ == "__main__":
    main(*sys.argv[1:])
