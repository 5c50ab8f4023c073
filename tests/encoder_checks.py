"""The torch side of the encoder's tests. These functions run in a worker process."""

import functools

import numpy as np

from wordrift.corpus.sentences import marked
from wordrift.corpus.words import word_spans
from wordrift.encoder.jobs import encoder_for
from wordrift.encoder.spec import resolve


def sentences(texts):
    return [marked(text, word_spans(text))._replace(after_gap=True) for text in texts]


def ours(spec, texts):
    """At exactly `spec.precision`, whether or not this processor is quick at it."""
    from unittest import mock

    from wordrift.encoder import encoder

    with mock.patch.object(encoder, "pick_precision", lambda *_: spec.precision):
        built = encoder.Encoder(spec)
    built.batch_pieces = 100
    return built.vectors(sentences(texts)), type(built.network).__name__


def reference(model, texts, layers, deltas=None):
    """transformers in float32, a sentence at a time."""
    import torch
    import transformers

    folder = resolve(model).folder
    tokenizer, network = (
        transformers.AutoTokenizer.from_pretrained(folder),
        transformers.AutoModel.from_pretrained(folder),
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
    import torch

    encoder = encoder_for(spec)
    network, before = encoder.network, encoder.batch_pieces
    whole = encoder.vectors(sentences(texts))

    @functools.wraps(network)
    def scarce(ids, lengths):
        if len(ids) > room:
            raise torch.OutOfMemoryError
        return network(ids, lengths)

    encoder.network = scarce
    try:
        return whole, encoder.vectors(sentences(texts)), encoder.batch_pieces
    finally:
        encoder.network, encoder.batch_pieces = network, before


def flash_and_grouped(lengths):
    """The GPU's attention call, with a plain loop that keeps flash attention's contract in its place."""
    import inspect
    from unittest import mock

    import torch
    from torch.nn.attention import varlen

    from wordrift.encoder.floats import FloatKernels

    signature = inspect.signature(varlen.varlen_attn)

    def stand_in(*args):
        query, key, value, bounds, _, longest, _ = signature.bind(*args).args
        assert bounds.dtype == torch.int32 and longest == max(lengths) and query.stride(-1) == 1
        parts = (tensor.transpose(0, 1).tensor_split(bounds[1:-1].tolist(), 1) for tensor in (query, key, value))
        attended = map(torch.nn.functional.scaled_dot_product_attention, *parts)
        return torch.cat(list(attended), 1).transpose(0, 1)

    kernels, qkv = FloatKernels(torch.float32, torch.device("cpu")), torch.randn(sum(lengths), 3, 2, 8)
    grouped = kernels.attention(np.array(lengths))(qkv)
    kernels.flash = True
    with mock.patch.object(varlen, "varlen_attn", stand_in):
        return kernels.attention(np.array(lengths))(qkv).numpy(), grouped.numpy()
