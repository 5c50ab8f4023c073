"""Masked-language-model training on a corpus."""

from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from wordrift.compute.arrays import Array
from wordrift.corpus.stream import read
from wordrift.corpus.text.sentences import split
from wordrift.encoder.forward.padded import window_of
from wordrift.encoder.masking.padded_head import load_masked_model
from wordrift.encoder.pieces import Splitter
from wordrift.encoder.spec import Model
from wordrift.encoder.torch_device import pick_device
from wordrift.errors import CorpusError
from wordrift.training.loop import Schedule, Task, held_out_count, train
from wordrift.training.run import Report, Run

SEQUENCE_PIECES = 128
BATCH_SEQUENCES = 16
LEARNING_RATE = 5e-5
MASKED_SHARE = 0.15
FEWEST_PIECES = 32


class MaskedModel(torch.nn.Module):
    """Any masked language model of transformers, predicting only the positions that count in the loss."""

    def __init__(self, model: Model) -> None:
        super().__init__()
        self.tokenizer, self.network = load_masked_model(model)
        markers = set(self.tokenizer.all_special_ids) - {self.tokenizer.unk_token_id}
        self.markers = torch.tensor(sorted(markers))

    def corrupt(self, ids: Tensor) -> tuple[Tensor, Tensor]:
        """BERT's rule: of the chosen pieces 80% are masked, 10% replaced and 10% kept.

        Returns the model's input, and the chosen positions in the flattened batch.
        """
        ordinary = torch.isin(ids, self.markers, invert=True).flatten().nonzero()[:, 0]
        chosen = ordinary[torch.randperm(len(ordinary))[: max(1, round(MASKED_SHARE * len(ordinary)))]]
        inputs, draw = ids.flatten().clone(), torch.rand(len(chosen))
        inputs[chosen[draw < 0.8]] = self.tokenizer.mask_token_id
        replaced = chosen[draw >= 0.9]
        inputs[replaced] = torch.randint(len(self.tokenizer), replaced.shape)
        return inputs.view_as(ids), chosen

    def loss(self, ids: Tensor, inputs: Tensor, chosen: Tensor) -> Tensor:
        ids, inputs, chosen = (tensor.to(self.network.device) for tensor in (ids, inputs, chosen))

        def keep_chosen(_module: Any, _arguments: Any, output: Any) -> None:
            output.last_hidden_state = output.last_hidden_state.flatten(0, 1)[chosen][None]

        # Every architecture names its head differently, but each feeds it the base model's output.
        with self.network.base_model.register_forward_hook(keep_chosen):
            logits = self.network(input_ids=inputs).logits[0]
        return functional.cross_entropy(logits.float(), ids.flatten()[chosen])

    def save(self, folder: Path) -> None:
        self.network.save_pretrained(folder)
        self.tokenizer.save_pretrained(folder)


def train_mlm(run: Run) -> Report:
    torch.manual_seed(run.seed)  # for a model that comes without a head
    model = MaskedModel(run.model).to(pick_device())
    sequences = corpus_sequences(run, window_of(model.network.config, SEQUENCE_PIECES))
    order = np.random.default_rng(run.seed).permutation(len(sequences))
    held_out, training = np.split(order, [max(1, held_out_count(len(order), most=256))])
    run.say(f"Training on {len(training):,} sequences of {sequences.shape[1]} pieces; {len(held_out)} held out.")

    def in_batches(rows: Array) -> list[Array]:
        return np.array_split(rows, -(-len(rows) // BATCH_SEQUENCES))

    def loss(rows: Array) -> Tensor:
        ids = torch.from_numpy(sequences[rows]).long()
        return model.loss(ids, *model.corrupt(ids))

    def held_out_loss() -> float:
        torch.manual_seed(run.seed)  # the same masks every time
        return float(np.mean([loss(rows).item() for rows in in_batches(held_out)]))

    task = Task(
        model,
        [{"params": list(model.parameters()), "lr": LEARNING_RATE}],
        lambda generator: in_batches(generator.permutation(training)),
        loss,
        held_out_loss,
    )
    schedule = Schedule(run.epochs, run.minutes, run.seed)
    history = train(task, schedule, run.checkpoint(sequences.tobytes()), run.progress)
    return run.finish(model.save, len(training), history)


def corpus_sequences(run: Run, length: int) -> Array:
    """The corpus cut into rows of one length, so that none needs padding. A separator ends each document."""
    splitter = Splitter(run.model.folder)
    prefix, suffix = np.array(splitter.prefix, np.int32), np.array(splitter.suffix, np.int32)
    stream = [np.empty(0, np.int32)]
    documents = read(run.data, run.read_options, lambda skip: run.say(f"Skipped {skip.source}: {skip.reason}"))
    for document in documents:
        if text := " ".join(sentence.model_text for sentence in split(document, run.language)):
            if document.offset == 0 and len(stream) > 1:
                stream.append(suffix)
            stream.append(np.array(splitter.tokenizer.encode(text, add_special_tokens=False).ids, np.int32))
    ids = np.concatenate(stream)
    if len(ids) < FEWEST_PIECES:
        raise CorpusError(f"The corpus has {len(ids)} word pieces; training needs at least {FEWEST_PIECES}.")
    room = min(length - len(prefix) - len(suffix), len(ids) // 4)
    rows = ids[: len(ids) // room * room].reshape(-1, room)
    return np.hstack([np.tile(prefix, (len(rows), 1)), rows, np.tile(suffix, (len(rows), 1))])
