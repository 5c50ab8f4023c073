"""The torch side of the encoder's tests. These functions run in a worker process."""

import functools

import numpy as np

from wordrift.corpus.text.sentences import marked
from wordrift.corpus.text.words import word_spans
from wordrift.encoder.jobs import encoder_for
from wordrift.encoder.spec import resolve


def sentences(texts):
    return [marked(text, word_spans(text))._replace(after_gap=True) for text in texts]


def ours(spec, texts, method="vectors"):
    """At exactly `spec.precision`, whether or not this processor is quick at it."""
    from unittest import mock

    from wordrift.encoder import encoder

    with mock.patch.object(encoder, "pick_precision", lambda *_: spec.precision):
        built = encoder.Encoder(spec)
    built.batch_pieces = 100
    return getattr(built, method)(sentences(texts)), type(built.network).__name__


def reference(model, texts, layers, deltas=None):
    """transformers in float32, a sentence at a time."""
    import torch
    import transformers

    folder = resolve(model).folder
    tokenizer, network = (
        transformers.AutoTokenizer.from_pretrained(folder),
        transformers.AutoModel.from_pretrained(folder, dtype=torch.float32),
    )
    vectors = []
    with torch.no_grad():
        for name, delta in (deltas or {}).items():
            network.get_parameter(name).add_(torch.from_numpy(delta))
        for text in texts:
            encoded = tokenizer(text, return_offsets_mapping=True, return_tensors="pt")
            states = network(encoded["input_ids"], output_hidden_states=True).hidden_states
            summed, offsets = sum(states[layer][0] for layer in layers), encoded["offset_mapping"][0].tolist()
            for start, end in word_spans(text):
                vectors.append(summed[[i for i, (a, b) in enumerate(offsets) if a < end and b > start]].mean(0))
    return np.stack(vectors)


def with_scarce_memory(spec, texts, room):
    encoder = encoder_for(spec)
    network, before = encoder.network, encoder.batch_pieces
    whole = encoder.vectors(sentences(texts))

    @functools.wraps(network)
    def scarce(ids, *rest):
        if len(ids) > room:
            raise encoder.kernels.out_of_memory
        return network(ids, *rest)

    encoder.network = scarce
    try:
        return whole, encoder.vectors(sentences(texts)), encoder.batch_pieces
    finally:
        encoder.network, encoder.batch_pieces = network, before


def mask_logits(model, texts):
    """Ours and transformers', in float32, with a mask in place of each text's second piece."""
    from unittest import mock

    import torch

    from wordrift.encoder import hardware
    from wordrift.encoder.masking import padded_head
    from wordrift.encoder.masking.filler import Filler

    filler = Filler(resolve(model))
    rows = sorted((filler.splitter.tokenizer.encode(text).ids for text in texts), key=len)
    rows = [[*row[:2], filler.mask, *row[3:]] for row in rows]
    with (
        mock.patch.object(hardware, "pick_precision", lambda *_: "float32"),
        mock.patch.object(padded_head, "compute_type", lambda _: torch.float32),
    ):
        theirs = padded_head.PlainPredictor(resolve(model))
        return type(filler.predictor).__name__, filler.predictor.logits(rows), theirs.logits(rows)
