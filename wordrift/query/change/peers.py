"""A word's change beside that of the words nearest to it in frequency."""

from itertools import islice

import numpy as np

from wordrift.corpus.text.words import word_key
from wordrift.query.change.measuring.comparison import Comparison, compare
from wordrift.query.change.measuring.setting import Setting, Sizes
from wordrift.query.lookup import find_key
from wordrift.query.scope import Scope
from wordrift.stats.samples import scramble
from wordrift.store.snapshot import Snapshot

_PEERS, _MIN_PEERS, _TRIED = 25, 10, 240
_QUICK = Sizes(scored=1000, tested=120)


def percentile(comparison: Comparison, word: str) -> float | None:
    """By excess over the null score. The peers get small samples, and so, to be fair to them, does the word."""
    asked, method, min_count = comparison.setting.asked, comparison.setting.method, comparison.setting.min_count
    if method.published and method.clusterer:
        return None  # so many more clusterings would take minutes
    setting = Setting(asked, method, min_count, _QUICK)
    known = asked.snapshot.kept(_known_excesses, repr((asked.cache_key, method, min_count)))

    def excess_of(peer: str) -> float | None:
        if peer not in known:
            other = compare(setting, find_key(setting.scope, peer))
            known[peer] = other.excess if other else None
        return known[peer]

    peers = _nearest_in_frequency(asked, word_key(word), comparison.hits.total)
    excesses = list(islice((each for each in map(excess_of, peers) if each is not None), _PEERS))
    if len(excesses) < _MIN_PEERS:
        return None
    own = compare(setting, comparison.hits) or comparison
    return round(100 * float(np.mean(np.array(excesses) < own.excess)))


def _known_excesses(_snapshot: Snapshot, _question: str) -> dict[str, float | None]:
    """Filled as peers are measured, since words of like frequency share them."""
    return {}


def _nearest_in_frequency(scope: Scope, key: str, usages: int) -> list[str]:
    vocabulary = scope.vocabulary
    tie_breaks = scramble(np.arange(len(vocabulary.counts), dtype=np.uint64), 0) / 2**74
    gaps = np.abs(np.log(vocabulary.counts / (vocabulary.count(key) or usages))) + tie_breaks
    nearest = np.argpartition(gaps, min(_TRIED, len(gaps) - 1))[:_TRIED]
    words = (vocabulary.words[number] for number in nearest[np.argsort(gaps[nearest])].tolist())
    return [word for word in words if word != key]
