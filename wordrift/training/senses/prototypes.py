"""A fixed point for each sense, towards which its usages are trained.

Points that were free to move would push apart senses that WordNet splits too finely. These are built from
what is known of each sense, so that related senses lie close and even a sense with no usages has one.
"""

from collections.abc import Mapping, Sequence

import torch
from torch import Tensor
from torch.nn.functional import embedding_bag, normalize, one_hot

from wordrift.encoder.pieces import Splitter
from wordrift.encoder.spec import Model
from wordrift.encoder.weights import Weights
from wordrift.training.annotations.model import Synset

# Beside a weight of 1 for the definition.
USAGES_WEIGHT = 0.7
SUPERSENSE_WEIGHT = 0.4
SMOOTHING_STEPS = 2
# A piece that occurs this often in the definitions counts half.
COMMON_PIECE = 100


def sense_prototypes(
    senses: Sequence[str], synsets: Mapping[str, Synset], vectors: Tensor, labels: Tensor, model: Model
) -> Tensor:
    """A unit row for each sense, in the space of `vectors`: the untuned unit vectors of labelled usages."""
    counts = labels.bincount(minlength=len(senses))
    centres = normalize(vectors.new_zeros(len(senses), vectors.shape[1]).index_add_(0, labels, vectors))
    known = {number: synsets[sense] for number, sense in enumerate(senses) if sense in synsets}
    if len(known) <= vectors.shape[1]:  # too few to span the space
        return centres

    def for_all_senses(rows: Tensor) -> Tensor:
        return vectors.new_zeros(len(senses), rows.shape[1]).index_copy_(0, torch.tensor(list(known)), rows)

    graph = _graph(senses, known)
    definitions = for_all_senses(_definition_vectors(list(known.values()), model))
    supersenses = for_all_senses(one_hot(torch.tensor([s.supersense for s in known.values()])).float())
    trust = (counts / (counts + 1)).sqrt()[:, None]
    features = torch.hstack(
        [
            _smooth(definitions, graph),
            USAGES_WEIGHT * _smooth(trust * centres, graph),
            SUPERSENSE_WEIGHT * supersenses,
        ]
    )
    features -= features[counts > 0].mean(0)
    seen = features[counts > 0]
    axes = torch.linalg.eigh(seen.T @ seen).eigenvectors[:, -vectors.shape[1] :]
    points = normalize(features @ axes)
    # Rotated onto the untuned vectors, so that training starts near its goal.
    left, _, right = torch.linalg.svd(points.T @ centres)
    rotated: Tensor = points @ left @ right
    return rotated


def _definition_vectors(synsets: Sequence[Synset], model: Model) -> Tensor:
    """The model's input embeddings, summed over each synset's lemmas and definition."""
    texts = [" ".join([*synset.lemmas[:4], synset.definition]).replace("_", " ") for synset in synsets]
    pieces = Splitter(model.folder).split(texts, [[] for _ in texts])
    ids, starts = torch.from_numpy(pieces.ids), torch.from_numpy(pieces.bounds[:-1])
    used, ids, counts = ids.unique(return_inverse=True, return_counts=True)
    table = torch.from_numpy(Weights(model)("embeddings.word_embeddings.weight"))[used]
    table = normalize(table - table.mean(0)) * (COMMON_PIECE / (COMMON_PIECE + counts))[:, None]
    means = embedding_bag(ids, table, starts)
    return normalize(means - means.mean(0))


def _graph(senses: Sequence[str], known: Mapping[int, Synset]) -> Tensor:
    """Links between relatives, both ways. A sense with many relatives says less about each."""
    number_of = {sense: number for number, sense in enumerate(senses)}
    links = [(a, number_of[b]) for a, synset in known.items() for b in synset.relatives if b in number_of]
    edges = torch.tensor(sorted({*links, *((b, a) for a, b in links)}), dtype=torch.long).reshape(-1, 2).T
    weights = edges[0].bincount()[edges[1]].rsqrt()
    return torch.sparse_coo_tensor(edges, weights, (len(senses),) * 2, check_invariants=True).coalesce()


def _smooth(rows: Tensor, graph: Tensor) -> Tensor:
    smoothed = rows
    for _ in range(SMOOTHING_STEPS):
        smoothed = normalize(rows + normalize(graph @ smoothed))
    return smoothed
