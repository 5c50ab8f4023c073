"""Which documents of a corpus are new, which an index has already, and which correct one that it has.

A document that turns out to be an indexed one takes that one's id. From then on, ids alone decide.
"""

from collections.abc import Callable, Sequence
from itertools import count, islice

from wordrift.corpus.model import Skipped
from wordrift.errors import CorpusError, counted
from wordrift.indexer.incoming.corrections import OPENING, Text, alike_pairs, redated_pairs
from wordrift.indexer.incoming.spool import Spool
from wordrift.indexer.request import Request
from wordrift.store.keys import digest
from wordrift.store.segment import Segment
from wordrift.store.writing.ledger import Arrival, Indexed, Naming

_MAX_COMPARED = 50_000  # documents on each side

Pair = tuple[Arrival, Indexed]


class Matching:
    def __init__(
        self,
        spool: Spool,
        request: Request,
        segments: Sequence[Segment] = (),
        annotated: Sequence[str] = (),
        began_in_format_1: bool = False,
    ) -> None:
        self._spool, self._ledger, self._request = spool, spool.ledger, request
        self._segments, self._annotated, self._began_in_format_1 = segments, annotated, began_in_format_1
        self.replaced = 0
        self.notes: list[str] = []

    def settle(self, skip: Callable[[Skipped], None]) -> None:
        """Leave the ledger ready to plan, or raise what the user must decide."""
        self._ledger.compare(self._segments)
        if self._began_in_format_1:
            self._keep_former_readings()
        self._match_same_texts()
        if clash := self._ledger.clash():
            earlier, later = map(self._spool.first_part, clash)
            raise CorpusError(
                f'{later.source}: the id "{later.id}" is also in {earlier.source}, with other text or another '
                "date. Choose another --id-column, or 'none'."
            )
        for document in self._ledger.drop_repeats():
            skip(Skipped(self._spool.first_part(document).source, "it repeats an earlier document"))
        if not self._segments:
            return
        if not self._request.keep_both:
            self._match_corrected_files(renamed=self._match_moved_files())
            self._match_corrected_rows()
        self._replace_changed()
        if self._annotated and self._ledger.has_unknown_ids():
            self.notes.append(f"Annotate again to give the new documents their {', '.join(self._annotated)}.")

    def _keep_former_readings(self) -> None:
        """A file that is now read in another way keeps the id and words that a format 1 index gave it."""
        if kept := self._ledger.drop_read_anew(only_with_new_ids=self._request.replace):
            self.notes.append(
                f'{len(kept):,} documents, such as "{kept[0]}", stay as wordrift 0.1 read them, though their files now '
                "read differently. To read them anew, `wordrift remove` them and append again."
            )

    def _match_same_texts(self) -> None:
        """Rows without ids that differ only in metadata are several documents: two speakers may say the same."""
        is_new_version = self._ledger.share_of_indexed_texts(Naming.CONTENT) > 0.5
        ids = {}
        for arrivals, indexed in self._ledger.same_texts():
            id_by_facts = {old.facts: old.id for old in indexed}
            arriving_facts = {arrival.facts for arrival in arrivals}
            unclaimed = [] if self._request.keep_both else [old for old in indexed if old.facts not in arriving_facts]
            taken = {old.id for old in indexed}
            own_id = self._spool.first_part(arrivals[0].document).id
            numbered = (f"{own_id}-{number}" if number > 1 else own_id for number in count(1))
            free_ids = (name for name in numbered if name not in taken)
            for arrival in arrivals:
                if arrival.facts not in id_by_facts:
                    # In a new version of a table, other metadata is a correction and not another speaker.
                    is_indexed = unclaimed and (is_new_version or self._agree(arrival, unclaimed[0]))
                    id_by_facts[arrival.facts] = unclaimed.pop(0).id if is_indexed else next(free_ids)
                ids[arrival.document] = id_by_facts[arrival.facts]
        self._spool.rename(ids)

    def _match_moved_files(self) -> set[tuple[str, str]]:
        """Returns how their paths changed: the new beginnings, each with its old one."""
        moved = list(self._ledger.moved_files())
        changes = {_differing_folders(self._id(arrival), old.id) for arrival, old in moved}
        if moved:
            self._spool.rename({arrival.document: old.id for arrival, old in moved})
            self.notes.append(
                f"Not added again: {len(moved):,} documents that the index has under another path, such as "
                f'{self._source(moved[0][0])} as "{moved[0][1].id}". If they are other documents, add --keep-both.'
            )
        return changes

    def _match_corrected_files(self, renamed: set[tuple[str, str]]) -> None:
        """A file corrects its namesake in a folder that was renamed, and may correct a like one anywhere else."""
        new, old = self._unmatched(Naming.PATH)
        old_by_id, ids = {each.id: each for each in old}, [self._id(arrival) for arrival in new]
        namesakes = {}
        for arrival, name in zip(new, ids, strict=True):
            for now, before in renamed:
                if name.startswith(now) and (former := before + name.removeprefix(now)) in old_by_id:
                    namesakes[arrival] = old_by_id.pop(former)
                    break
        self._correct(list(namesakes.items()), is_sure=True)
        names = {_file_name(name) for name in ids}
        old = [each for each in old_by_id.values() if _file_name(each.id) in names]
        new = [arrival for arrival in new if arrival not in namesakes] if old else []
        new_texts = [self._new_text(each, (each.first, _file_name(self._id(each)))) for each in new]
        old_texts = [self._old_text(each, (each.first, _file_name(each.id))) for each in old]
        self._correct([(new[a], old[b]) for a, b in alike_pairs(new_texts, old_texts)], is_sure=False)

    def _match_corrected_rows(self) -> None:
        """A row may correct a like one of its date. It surely does if its table repeats other indexed rows."""
        new, old = self._unmatched(Naming.CONTENT)
        repeats_rows = self._ledger.has_indexed_ids(Naming.CONTENT)
        # Format 1 misread some columns of dates, so a whole table may come again with other dates.
        if not repeats_rows and not self._began_in_format_1:
            dates = {arrival.first for arrival in new}
            old = [each for each in old if each.first in dates]
        if not old:
            return
        new_texts = [self._new_text(each, each.first) for each in new]
        old_texts = [self._old_text(each, each.first) for each in old]
        places = dict(alike_pairs(new_texts, old_texts))
        redated = redated_pairs(new_texts, old_texts)
        repeats_rows |= self._began_in_format_1 and 2 * len(redated) > len(new)
        if repeats_rows:
            taken = set(places.values())
            places = {a: b for a, b in redated if b not in taken} | places
        self._correct([(new[a], old[b]) for a, b in sorted(places.items())], is_sure=repeats_rows)
        if repeats_rows and len(places) < min(len(new), len(old)):
            kept = old[min(set(range(len(old))) - set(places.values()))]
            self.notes.append(
                f'The corpus repeats some indexed rows and lacks others, such as "{kept.id}", which stay. '
                "If new rows were meant to replace them, take them out with `wordrift remove`."
            )

    def _correct(self, pairs: Sequence[Pair], *, is_sure: bool) -> None:
        if not pairs:
            return
        if self._request.replace:
            self._spool.rename({arrival.document: old.id for arrival, old in pairs})
            return
        arrival, old = pairs[0]
        found = f'{self._source(arrival)} looks like a corrected version of the indexed document "{old.id}"'
        found += _others(pairs)
        if is_sure:
            raise CorpusError(f"{found}. Add --replace to put it in that one's place, or --keep-both to index both.")
        self.notes.append(
            f"{found}, and both are now indexed. `wordrift remove` takes the old one out, and --replace does so "
            "in one step."
        )

    def _replace_changed(self) -> None:
        other_text, other_metadata = list(self._ledger.with_other_text()), list(self._ledger.with_other_metadata())
        if self._request.replace:
            changed = {old.id: (arrival, old) for arrival, old in reversed(other_text + other_metadata)}
            for arrival, old in changed.values():
                annotations = {name: value for name, value in self._metadata(old).items() if name in self._annotated}
                self._spool.add_metadata(arrival.document, annotations)
            self._ledger.forget([digest(name) for name in changed])
            self.replaced = len(changed)
            if changed:
                self.notes.append(f'Replaced {counted(len(changed), "document")}, such as "{min(changed)}".')
        elif other_text:
            arrival, old = other_text[0]
            raise CorpusError(
                f'{self._source(arrival)}: the id "{old.id}" is also in the index, with other text or another '
                f"date{_others(other_text)}. Add --replace to put the new version in its place."
            )
        elif other_metadata:
            arrival, old = other_metadata[0]
            self.notes.append(
                f'{self._source(arrival)} is indexed as "{old.id}" with other metadata{_others(other_metadata)}, '
                "which stays. To correct it, use `wordrift annotate` or add --replace."
            )

    def _unmatched(self, naming: Naming) -> tuple[list[Arrival], list[Indexed]]:
        """The documents with such ids that only the corpus has and that only the index has, if both have some."""
        new = list(islice(self._ledger.unknown(naming), _MAX_COMPARED))
        old = list(islice(self._ledger.absent(naming), _MAX_COMPARED)) if new else []
        return (new, old) if old else ([], [])

    def _agree(self, arrival: Arrival, old: Indexed) -> bool:
        """Whether no column that both have tells them apart."""
        new, indexed = self._spool.first_part(arrival.document).metadata, self._metadata(old)
        return all(new[name] == indexed[name] for name in new.keys() & indexed.keys() - set(self._annotated))

    def _id(self, arrival: Arrival) -> str:
        return self._spool.first_part(arrival.document).id

    def _source(self, arrival: Arrival) -> str:
        return self._spool.first_part(arrival.document).source

    def _metadata(self, old: Indexed) -> dict[str, str]:
        return self._segments[old.segment].metadata(old.part)

    def _new_text(self, arrival: Arrival, group: object) -> Text:
        return Text.of(group, self._spool.first_part(arrival.document).text)

    def _old_text(self, old: Indexed, group: object) -> Text:
        segment, text = self._segments[old.segment], ""
        for sentence in range(*segment.part_sentences[old.part : old.part + 2]):
            text += segment.strings("sentences", "text")[sentence] + " "
            if len(text) >= OPENING:
                break
        return Text.of(group, text)


def _others(pairs: Sequence[Pair]) -> str:
    return f" (and so for {len(pairs) - 1:,} more)" if len(pairs) > 1 else ""


def _file_name(document_id: str) -> str:
    return document_id.rpartition("/")[2]


def _differing_folders(new_id: str, old_id: str) -> tuple[str, str]:
    """("v2/news/a.txt", "v1/news/a.txt") -> ("v2/", "v1/")"""
    new, old = new_id.split("/")[:-1], old_id.split("/")[:-1]
    while new and old and new[-1] == old[-1]:
        del new[-1], old[-1]
    return "".join(f"{name}/" for name in new), "".join(f"{name}/" for name in old)
