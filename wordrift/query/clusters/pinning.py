"""Saving a word's clusters as they are, so that only an edit can change them."""

import msgspec
import numpy as np

from wordrift.compute.arrays import Ints
from wordrift.query.clusters.model import DefaultModel
from wordrift.store.edits import Centre, Define, Edits, Split
from wordrift.store.reading.anchors import anchors_of
from wordrift.store.reading.ranges import UsageRanges
from wordrift.store.reading.usages import Usages

_ANCHORS = 9


def with_pin(edits: Edits, model: DefaultModel) -> tuple[Edits, int]:
    """The edits with the model's pin among them, and its place."""
    if model.edits:
        return edits, model.edits[0].pin
    centres = [anchored(centre, model.cores[number]) for number, centre in enumerate(model.pin.centres, 1)]
    pin = msgspec.structs.replace(model.pin, centres=centres)
    pins = edits.pins if pin in edits.pins else (*edits.pins, pin)
    return Edits(edits.log, pins), pins.index(pin)


def unused_number(edits: Edits, word: str, pin: int) -> int:
    """One that no cluster has had, so that a number never comes to mean something else."""
    own = [entry for entry in edits.log if isinstance(entry, Split | Define) and (entry.word, entry.pin) == (word, pin)]
    made = [entry.new if isinstance(entry, Split) else entry.cluster for entry in own]
    return max([len(edits.pins[pin].centres), *made]) + 1


def anchored(centre: Centre, usages: Usages) -> Centre:
    return msgspec.structs.replace(centre, usages=anchors_of(usages[:_ANCHORS]))


def usages_at(hits: UsageRanges, rows: Ints) -> Usages:
    """The usages at these rows. Of a phrase, those that start there."""
    if hits.starts.shape[1] == 1:
        return Usages(hits.snapshot, rows)
    usages = hits.all()
    return usages[np.isin(usages.rows, rows)]
