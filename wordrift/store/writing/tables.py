"""The rows of a run or segment, and the one routine that sorts and merges them."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from wordrift.compute.arrays import Array, Ints, inverse, starts_of

# A row of `parts` is a document, or a piece of a long one. `key` is the hash of its id.
PARTS = pa.schema(
    {
        "id": pa.large_string(),
        "key": pa.uint64(),
        "offset": pa.int64(),
        "digest": pa.uint64(),
        "first": pa.int32(),
        "last": pa.int32(),
        "precision": pa.large_string(),
        "metadata": pa.map_(pa.string(), pa.string()),
        "words": pa.int64(),
    }
)
SENTENCES = pa.schema(
    {
        "part": pa.uint32(),
        "offset": pa.int64(),
        "text": pa.large_string(),
        "digest": pa.uint64(),
        "words": pa.uint32(),
        "pieces": pa.uint32(),
    }
)
# Lemma and tag are empty where the corpus gives none.
FORMS = pa.schema(dict.fromkeys(("word", "form", "lemma", "pos"), pa.large_string()))
USAGES = pa.schema(dict.fromkeys(("sentence", "start", "form"), pa.uint32()))


class Tables(NamedTuple):
    parts: pa.Table
    sentences: pa.Table
    forms: pa.Table
    usages: pa.Table


class Arranged(NamedTuple):
    tables: Tables
    words: pa.Table  # each word's first row and first form
    order: Ints  # the source row of each row, counting through the sources


def arrange(sources: Sequence[Tables], without: Array | None = None) -> Arranged:
    """Merge tables, sorted by word, date, document and position, leaving out documents by key."""

    def renumbered(table: str, column: str, target: str, numbers: Array) -> Array:
        """A column that points into each source's `target` table, pointing at `numbers` of all those rows instead."""
        pieces = np.split(numbers.astype(np.int32), np.cumsum([len(getattr(source, target)) for source in sources]))
        columns = (getattr(source, table)[column].to_numpy() for source in sources)
        return np.concatenate([piece.take(values) for piece, values in zip(pieces, columns, strict=False)])

    parts, sentences, forms, usages = (pa.concat_tables(group) for group in zip(*sources, strict=True))

    # A row that is left out gets the number -1, and so sorts first.
    part_order = np.lexsort([parts[name].to_numpy() for name in ("offset", "key", "last", "first")])
    if without is not None:
        part_order = part_order[~np.isin(parts["key"].to_numpy()[part_order], without)]
    part = renumbered("sentences", "part", "parts", inverse(part_order, len(parts)))
    sentence_order = np.argsort(part, kind="stable")[np.count_nonzero(part < 0) :]
    sentence = renumbered("usages", "sentence", "sentences", inverse(sentence_order, len(sentences)))

    counts = _form_counts(sources, None if without is None else sentence >= 0)
    forms, new_form, counts = _distinct_forms(forms.select(FORMS.names), counts)
    form = renumbered("usages", "form", "forms", new_form)
    starts_word = _starts_group(forms.select(["word"]))
    sort_key = (np.append(np.cumsum(starts_word), 0) << 32)[form]
    sort_key |= sentence
    # Stable, so that a word's usages within a sentence keep their order.
    order = np.argsort(sort_key, kind="stable")[np.count_nonzero(sentence < 0) :]

    first_form = np.flatnonzero(starts_word)
    words = {"word": forms["word"].take(first_form), "row": starts_of(counts)[first_form], "form": first_form}
    usage_columns = [column.take(order).view(np.uint32) for column in (sentence, usages["start"].to_numpy(), form)]
    tables = Tables(
        parts.take(part_order),
        sentences.take(sentence_order).set_column(0, "part", pa.array(part[sentence_order], pa.uint32())),
        forms.append_column("length", pc.utf8_length(forms["form"])).append_column("count", pa.array(counts)),
        pa.table(usage_columns, schema=USAGES),
    )
    return Arranged(tables, pa.table(words), order)


def _form_counts(sources: Sequence[Tables], is_kept: Array | None) -> Array:
    """How many usages, of those that are kept, each form of each source has."""
    counts, start = [], 0
    for source in sources:
        form = source.usages["form"].to_numpy()
        kept = form if is_kept is None else form[is_kept[start : start + len(form)]]
        counts.append(np.bincount(kept, minlength=len(source.forms)))
        start += len(form)
    return np.concatenate(counts)


def _distinct_forms(forms: pa.Table, counts: Array) -> tuple[pa.Table, Array, Array]:
    """The used forms sorted and distinct, each old form's new number or -1, and the new counts."""
    order = pc.sort_indices(forms, [(name, "ascending") for name in FORMS.names]).to_numpy()
    order = order[counts[order] > 0]
    ordered = forms.take(order)
    is_new = _starts_group(ordered)
    numbers = np.full(len(forms), -1, np.int32)
    numbers[order] = np.cumsum(is_new) - 1
    return ordered.filter(is_new), numbers, np.bincount(numbers[order], counts[order]).astype(np.int64)


def _starts_group(table: pa.Table) -> Array:
    starts: Array = np.arange(len(table)) == 0
    for column in table.columns:
        starts[1:] |= pc.not_equal(column[1:], column[:-1]).to_numpy().astype(bool)
    return starts
