"""How true clusters are.

python benchmarks/clusters.py judged WUG_FOLDER INDEX    the index is from `wordrift evaluate change --index`
python benchmarks/clusters.py corpus INDEX PERIODS       two periods, such as 1829-1850,1974-2026
"""

import sys
from collections import Counter, defaultdict
from pathlib import Path

import numpy as np
from harness import header, row

import wordrift
from wordrift.corpus.formats.wug import wug_rows, wug_uses
from wordrift.evaluation.wug_index import usage_id
from wordrift.query.clusters.describe import clusters
from wordrift.query.clusters.membership import Clustering, model_of
from wordrift.query.clusters.methods import cluster_method
from wordrift.stats.clustering.partition import Partition, example_at
from wordrift.store.reading.ids import rows_of
from wordrift.store.reading.ranges import UsageRanges
from wordrift.store.reading.usages import Usages

DRAWS, SHUFFLES, SIZEABLE, TOP, WORDS = 5, 3, 30, 60, 100


def judged(data, path):
    scope, folder, by_lemma = wordrift.open(path).scope(), Path(data), defaultdict(list)
    for use in wug_uses(folder):
        by_lemma[use.lemma].append(use)
    # The index knows only the two periods, so each use is given its year here.
    days = scope.documents.first_days = scope.documents.first_days.copy()
    words = []
    for lemma, uses in by_lemma.items():
        years = {each["identifier"]: int(each["date"]) for each in wug_rows(folder / "data" / lemma / "uses.csv")}
        human = {each["identifier"]: each["cluster"] for each in wug_rows(folder / "clusters/opt" / f"{lemma}.csv")}
        rows = rows_of(scope.snapshot, list(map(usage_id, uses)))
        usages, names = Usages(scope.snapshot, rows[rows >= 0]), np.array([use.identifier for use in uses])[rows >= 0]
        days[usages.parts] = [years[name] * 10000 + 101 for name in names]
        words.append((lemma, usages, np.array([int(human.get(name, -1)) for name in names])))

    fitted = [(clustered(scope, lemma, usages), gold) for lemma, usages, gold in words]
    sizes, right = np.array([each for word in fitted for each in first_attestations(*word)]).T
    header("first attestation", "clusters", "in the cluster's commonest human cluster")
    for name, chosen in (("all", sizes > 0), (f"{SIZEABLE} usages or more", sizes >= SIZEABLE)):
        row(name, chosen.sum(), f"{right[chosen].mean():.0%}")

    header("human clusters defined", "random example", "in random order", "typical example", "majority")
    for least in (1, 5):
        scores = np.mean([defined(*word, least) for word in fitted], 0)
        row(f"{least} usages or more", *(f"{score:.0%}" for score in scores))

    header("dates", "words with a gained or lost cluster")
    row("real", f"{np.mean([has_verdict(clusters(clustering)) for clustering, _ in fitted]):.1%}")
    verdicts = []
    for seed in range(SHUFFLES):
        for lemma, usages, _ in words:
            days[usages.parts] = np.random.default_rng(seed).permutation(days[usages.parts])
            verdicts.append(has_verdict(clusters(clustered(scope, lemma, usages))))
    row("shuffled", f"{np.mean(verdicts):.1%}")


def clustered(scope, lemma, usages):
    hits, method = UsageRanges.of(Usages(scope.snapshot, usages.rows, usages.periods * 0)), cluster_method()
    return Clustering(scope, lemma, method, model_of(scope, lemma, hits, method), hits)


def has_verdict(result):
    return any(cluster.change for cluster in result.clusters)


def first_attestations(clustering, gold):
    """People left the usages of cluster -1 unjudged."""
    days, placed = clustering.scope.documents.first_days[clustering.usages.parts], clustering.placed
    for number in clustering.model.numbers:
        members = (placed.clusters == number) & (gold >= 0)
        if len(sure := np.flatnonzero(members & ~placed.doubtful)):
            yield members.sum(), gold[sure[days[sure].argmin()]] == np.bincount(gold[members]).argmax()


def defined(clustering, gold, least):
    """The shares of the other usages that get their human cluster. The largest is defined first, or else any."""
    space, directions = clustering.model.space, clustering.scope.directions(clustering.usages)
    senses = [sense for sense, size in Counter(gold[gold >= 0].tolist()).most_common() if size >= least]
    groups = [np.flatnonzero(gold == sense) for sense in senses]

    def others(examples):
        return np.setdiff1d(np.concatenate(groups), examples)

    def accuracy(examples):
        partition = Partition(list(map(space.node, clustering.model.pin.centres)), space.scale)
        for example in examples:
            partition.define(100 + int(gold[example]), "sense", [example_at(directions[example], space.scale)])
        return np.mean((partition.clusters(directions) - 100 == gold)[others(examples)])

    generator = np.random.default_rng(0)
    draws = [[generator.choice(group) for group in groups] for _ in range(DRAWS)]
    typical = [group[(directions[group] @ directions[group].mean(0)).argmax()] for group in groups]
    in_order, in_any = map(accuracy, draws), map(accuracy, map(generator.permutation, draws))
    return np.mean([*in_order]), np.mean([*in_any]), accuracy(typical), np.mean(gold[others(typical)] == senses[0])


def corpus(path, periods):
    index = wordrift.open(path)
    moves = {}
    for ranked in index.rank(periods=periods, limit=TOP):
        shares = [cluster.shares.values() for cluster in index.clusters(ranked.word, periods=periods).clusters]
        moves[ranked.word] = max(max(each) - min(each) for each in shares)
    header("measure", "share of words")
    missed = [word for word, move in moves.items() if move < 0.4]
    row(f"top {TOP}: a cluster moves 40 points", f"{1 - len(missed) / len(moves):.1%}, not {', '.join(missed)}")

    common = [each.word for each in index.words(limit=2100)][100 :: 2000 // WORDS]
    documents, verdicts = index.scope().documents, []
    for seed in range(SHUFFLES):
        documents.first_days = np.random.default_rng(seed).permutation(documents.first_days)
        verdicts += [has_verdict(index.clusters(word)) for word in common]
    row("dates shuffled: a gained or lost cluster", f"{np.mean(verdicts):.1%}")


if __name__ == "__main__":
    {"judged": judged, "corpus": corpus}[sys.argv[1]](*sys.argv[2:])
