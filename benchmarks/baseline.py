"""What a competent user would write with transformers. These functions run in a worker process.

Sentences are sorted by length and padded within the batch, in the fastest float type and batch size for the
device. All layers run, and the last four are summed and brought to the host. Nothing is stored.
"""

import time
from functools import cache

import numpy as np


@cache
def load(model, head="AutoModel"):
    import torch
    import transformers

    from wordrift.encoder.hardware import fast_precisions
    from wordrift.encoder.spec import resolve
    from wordrift.encoder.torch_device import pick_device

    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    found, device = resolve(model), pick_device()
    dtype = getattr(torch, next(name for name in fast_precisions(found) if name != "int8"))
    network = getattr(transformers, head).from_pretrained(found.folder, dtype=dtype).to(device).eval()
    return transformers.AutoTokenizer.from_pretrained(found.folder), network


def _batches(tokenizer, network, texts, size):
    # Longer sentences are cut into several, so that the baseline embeds every word too.
    ids = sorted(
        tokenizer(texts, truncation=True, max_length=512, return_overflowing_tokens=True)["input_ids"], key=len
    )
    groups = (ids[start : start + size] for start in range(0, len(ids), size))
    return [tokenizer.pad({"input_ids": group}, return_tensors="pt").to(network.device) for group in groups]


def forward_passes(model, texts, size=None):
    """The seconds that the forward passes alone take, the number of pieces, and the batch size."""
    import torch

    tokenizer, network = load(model)
    if size is None:
        on_gpu = network.device.type == "cuda"
        # Sentences of about the median length, so that a short trial has as little padding as the real run.
        middle, trial, letters = sorted(texts, key=len)[len(texts) // 2 :], [], 0
        while middle and letters < (3_000_000 if on_gpu else 16_000):
            trial.append(middle.pop(0))
            letters += len(trial[-1])
        forward_passes(model, trial[:8], 8)
        size = min(
            (128, 256, 512, 1024) if on_gpu else (8, 16, 32, 64), key=lambda n: forward_passes(model, trial, n)[0]
        )
    batches = _batches(tokenizer, network, texts, size)
    start = time.perf_counter()
    with torch.inference_mode():
        for batch in batches:
            sum(network(**batch, output_hidden_states=True).hidden_states[-4:]).cpu()
    return time.perf_counter() - start, sum(int(batch["attention_mask"].sum()) for batch in batches), size


def mask_filling(model, marked):
    """The seconds to find the 50 likeliest fillers for each (sentence, start, end)."""
    import torch

    tokenizer, network = load(model, "AutoModelForMaskedLM")
    batches = _batches(tokenizer, network, [text[:a] + tokenizer.mask_token + text[b:] for text, a, b in marked], 16)
    start = time.perf_counter()
    with torch.inference_mode():
        for batch in batches:
            network(**batch).logits[batch["input_ids"] == tokenizer.mask_token_id].topk(50).indices.cpu()
    return time.perf_counter() - start


def fidelity(model, recipe, texts):
    """Mean cosine, after standardising, between our fast vectors and those of transformers in float32."""
    import torch
    import transformers

    from wordrift.compute.arrays import unit
    from wordrift.corpus.text.sentences import marked
    from wordrift.corpus.text.words import word_spans
    from wordrift.encoder.encoder import Encoder
    from wordrift.encoder.spec import Spec, resolve, summed_layers

    sentences = [marked(text, word_spans(text))._replace(after_gap=True) for text in texts]
    ours = Encoder(Spec(model, recipe=recipe)).vectors(sentences)
    tokenizer, network = (
        load(model)[0],
        transformers.AutoModel.from_pretrained(resolve(model).folder, dtype=torch.float32),
    )
    layers, truth = summed_layers(recipe, network.config.num_hidden_layers), []
    with torch.inference_mode():
        for sentence in sentences:
            encoded = tokenizer(sentence.model_text, return_offsets_mapping=True, return_tensors="pt")
            states = network(encoded["input_ids"], output_hidden_states=True).hidden_states
            summed, (starts, ends) = sum(states[layer][0] for layer in layers), encoded["offset_mapping"][0].T
            truth += [summed[(starts < end) & (ends > start)].mean(0) for start, end in sentence.model_spans]
    mean, deviation = np.mean(truth, 0), np.std(truth, 0)
    return float((unit((ours - mean) / deviation) * unit((truth - mean) / deviation)).sum(1).mean())


def random_bert(folder, texts):
    """BERT's shape with random weights and a vocabulary learnt here, for a machine with no network."""
    import tokenizers
    import transformers

    learner = tokenizers.BertWordPieceTokenizer()
    learner.train_from_iterator(texts, vocab_size=15_000, show_progress=False)
    transformers.BertTokenizer(vocab=learner.get_vocab()).save_pretrained(folder)
    transformers.BertModel(transformers.BertConfig()).save_pretrained(folder)
