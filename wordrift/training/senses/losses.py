"""The losses of the senses objective. Each takes a batch's unit vectors and the numbers of their usages."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional

from wordrift.encoder.spec import Model
from wordrift.training.annotations.model import Synset, Tagged
from wordrift.training.senses.prototypes import sense_prototypes

CLOSENESS_WEIGHT = 2.0
OTHER_WORDS_WEIGHT = 0.3
OWN_SENSES_SCALE = 10.0
OTHER_WORDS_SCALE = 15.0
# The cosine at which a pair is as likely related as not, and how fast that changes.
PAIR_MIDPOINT = 0.55
PAIR_SCALE = 10.0


class Inventory:
    """Numbers the senses, and lists for each tagged usage the senses that its lemma can have."""

    def __init__(self, tagged: Sequence[Tagged], synsets: Mapping[str, Synset]) -> None:
        senses_of: dict[tuple[str, str], set[str]] = defaultdict(set)
        for usage, sense in tagged:
            senses_of[usage.lemma, usage.pos].add(sense)
        for name, synset in synsets.items():
            for lemma in synset.lemmas:
                if (lemma, synset.pos) in senses_of:
                    senses_of[lemma, synset.pos].add(name)
        self.senses = sorted(set().union(*senses_of.values()))
        number = {sense: n for n, sense in enumerate(self.senses)}
        row = {word: n for n, word in enumerate(senses_of)}
        lists = [torch.tensor(sorted(number[sense] for sense in senses)) for senses in senses_of.values()]
        self.choices = nn.utils.rnn.pad_sequence(lists, batch_first=True, padding_value=-1)
        self.words = torch.tensor([row[usage.lemma, usage.pos] for usage, _ in tagged])
        self.labels = torch.tensor([number[sense] for _, sense in tagged])


class SenseLoss(nn.Module):
    """Pulls a usage to its sense's prototype, and from its lemma's other senses and the batch's.

    The tagged usages are numbered from 0.
    """

    def __init__(self, inventory: Inventory, prototypes: Tensor, weights: Tensor) -> None:
        super().__init__()
        self.choices, self.words = nn.Buffer(inventory.choices), nn.Buffer(inventory.words)
        self.labels, self.weights = nn.Buffer(inventory.labels), nn.Buffer(weights)
        self.prototypes = nn.Buffer(prototypes)

    def forward(self, vectors: Tensor, usages: Tensor) -> Tensor:
        tagged = usages < len(self.labels)
        if not tagged.any():
            return vectors[:0].sum()
        vectors, usages = vectors[tagged], usages[tagged]
        choices = self.choices[self.words[usages]]
        senses, columns = torch.where(choices < 0, choices[:, :1], choices).unique(return_inverse=True)
        similarity = vectors @ self.prototypes[senses].T
        right = similarity.gather(1, torch.searchsorted(senses, self.labels[usages])[:, None])
        own = similarity.gather(1, columns).masked_fill(choices < 0, -torch.inf)
        losses = (
            ((own - right) * OWN_SENSES_SCALE).logsumexp(1)
            + OTHER_WORDS_WEIGHT * ((similarity - right) * OTHER_WORDS_SCALE).logsumexp(1)
            + CLOSENESS_WEIGHT * (1 - right[:, 0])
        )
        return losses @ self.weights[usages] / self.weights[usages].sum()


def sense_loss(
    tagged: Sequence[Tagged], synsets: Mapping[str, Synset], evidence: Tensor, vectors: Tensor, model: Model
) -> SenseLoss:
    """`evidence` numbers the usages that place the prototypes, and `vectors` has a unit row for each."""
    inventory = Inventory(tagged, synsets)
    labels = inventory.labels[evidence]
    prototypes = sense_prototypes(inventory.senses, synsets, vectors, labels, model)
    # Frequent senses would otherwise drown the rare ones, which are where change shows.
    weights = labels.bincount(minlength=len(prototypes)).clamp_min(1).rsqrt()[inventory.labels]
    return SenseLoss(inventory, prototypes, weights)


class PairLoss(nn.Module):
    """Makes the cosine of two usages predict how related they were judged."""

    def __init__(self, pairs: Tensor, relatedness: Tensor) -> None:
        super().__init__()
        self.pairs, self.relatedness = nn.Buffer(pairs), nn.Buffer(relatedness)

    def forward(self, vectors: Tensor, usages: Tensor) -> Tensor:
        present = torch.isin(self.pairs, usages).all(1)
        if not present.any():
            return vectors[:0].sum()
        ordered, rows = usages.sort()
        first, second = vectors[rows[torch.searchsorted(ordered, self.pairs[present])]].unbind(1)
        logits = ((first * second).sum(1) - PAIR_MIDPOINT) * PAIR_SCALE
        return functional.binary_cross_entropy_with_logits(logits, self.relatedness[present])


class AnchorLoss(nn.Module):
    """Holds the `anchored` usages where the untuned encoder put them."""

    def __init__(self, untuned: Tensor, anchored: Tensor) -> None:
        super().__init__()
        self.untuned, self.anchored = nn.Buffer(untuned), nn.Buffer(anchored)

    def forward(self, vectors: Tensor, usages: Tensor) -> Tensor:
        held = self.anchored[usages]
        distances = 1 - (vectors[held] * self.untuned[usages[held]]).sum(1)
        return CLOSENESS_WEIGHT * distances.sum() / max(1, len(distances))
