"""The log of edits as users read it, the way back, and exclusions."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from wordrift.corpus.text.words import word_key
from wordrift.errors import QueryError
from wordrift.query.clusters.upgrade import upgraded
from wordrift.query.results import Listing, Result
from wordrift.query.scope import Scope
from wordrift.store import edits as saved
from wordrift.store.edits import Anchor, Edits, Entry, change_edits, edit_key
from wordrift.store.reading.anchors import anchored_rows, whole_anchors_of
from wordrift.store.reading.ids import phrase_length, rows_of, usages_by_id
from wordrift.store.reading.usages import Usage, Usages

_LISTED = 3
_AROUND = 30  # characters on each side of a quoted usage


@dataclass
class Edit(Result):
    edit: int  # what `undo` takes
    time: str | None  # in UTC; edits of format 1 have none
    action: str
    words: list[str]
    cluster: int | None  # the one that it made or changed
    description: str
    undone: bool


def save(scope: Scope, change: Callable[[Edits], Edits]) -> Edits:
    return change_edits(scope.snapshot.folder, lambda present: change(upgraded(scope, present)))


def last_edit(scope: Scope, edits: Edits) -> Edit:
    return _record(scope, edits, len(edits.log))


def history(scope: Scope, word: str | None) -> Listing[Edit]:
    edits = upgraded(scope, scope.edits)
    places = (at for at, entry in enumerate(edits.log, 1) if word is None or edit_key(word) in _words(edits, entry))
    return Listing(_record(scope, edits, place) for place in places)


def undo(scope: Scope, number: int | None) -> Edit:
    """By default the last edit that still stands, so that undoing again goes further back."""

    def change(edits: Edits) -> Edits:
        standing = [place for place, entry in edits.standing.items() if not isinstance(entry, saved.Undo)]
        if number is None and not standing:
            raise QueryError("There is no edit to undo.")
        if (place := standing[-1] if number is None else number) not in edits.standing:
            state = "is already undone" if place in edits.undone else "does not exist"
            raise QueryError(f"Edit {place} {state}. `history` lists the edits.")
        changed = edits.with_entry(saved.Undo(place))
        for word, own in changed.clusters.items():
            if later := [edit for edit in own if edit.pin != own[0].pin]:
                places = (str(at) for at, entry in changed.standing.items() if any(entry is edit for edit in later))
                raise QueryError(f'"{word}" was since edited from other clusters. First undo {", ".join(places)}.')
        return changed

    return last_edit(scope, save(scope, change))


def excluded_usages(scope: Scope) -> Listing[Usage]:
    records = Usages(scope.snapshot, scope.excluded_rows).records() + scope.excluded_phrases.records()
    missing = len(scope.edits.excluded) - len(records)
    notes = [f"{missing:,} more were excluded from sentences that the index no longer has."] * (missing > 0)
    return Listing(records, notes=notes)


def exclude(scope: Scope, ids: Sequence[str]) -> Edit | None:
    anchors = whole_anchors_of(usages_by_id(scope.snapshot, list(dict.fromkeys(ids))))
    return last_edit(scope, save(scope, lambda edits: edits.with_entry(saved.Exclude(anchors)))) if ids else None


def restore(scope: Scope, ids: Sequence[str]) -> Edit | None:
    """By the id that a usage has now or, if no usage has that id, by the one that it was excluded under."""

    def change(edits: Edits) -> Edits:
        held = [anchor.id for anchor in edits.excluded]
        wanted = list(zip(rows_of(scope.snapshot, ids).tolist(), map(phrase_length, ids), strict=True))
        rows = anchored_rows(scope.snapshot, edits.excluded).tolist()
        excluded = list(zip(rows, map(phrase_length, held), strict=True))
        present = {place for place in {*wanted} & {*excluded} if place[0] >= 0}
        old_ids = {name for name, place in zip(ids, wanted, strict=True) if place not in present}
        usages_by_id(scope.snapshot, sorted(old_ids - {*held}))
        pairs = zip(edits.excluded, excluded, strict=True)
        return edits.with_entry(
            saved.Restore([each for each, place in pairs if place in present or each.id in old_ids])
        )

    return last_edit(scope, save(scope, change)) if ids else None


def _words(edits: Edits, entry: Entry) -> list[str]:
    while isinstance(entry, saved.Undo):
        entry = edits.log[entry.edit - 1]
    if isinstance(entry, saved.Exclude | saved.Restore):
        return sorted({word_key(anchor.form) for anchor in entry.usages})
    return [entry.word]


def _record(scope: Scope, edits: Edits, place: int) -> Edit:
    entry = edits.log[place - 1]
    cluster = entry.new if isinstance(entry, saved.Split) else getattr(entry, "cluster", None)
    action, description = type(entry).__name__.lower(), _description(scope, entry)
    return Edit(place, entry.time, action, _words(edits, entry), cluster, description, place in edits.undone)


def _description(scope: Scope, entry: Entry) -> str:
    match entry:
        case saved.Name(cluster=cluster, name=name):
            return f'named cluster {cluster} "{name}"' if name else f"took away the name of cluster {cluster}"
        case saved.Merge():
            return f"merged {', '.join(map(str, entry.others))} into cluster {entry.cluster}"
        case saved.Split():
            return f"split cluster {entry.new} off cluster {entry.cluster}"
        case saved.Define():
            examples = [each.sentence or each.usages[0] for each in entry.examples]
            return f'defined cluster {entry.cluster} "{entry.name}" by {_some(scope, examples)}'
        case saved.Move():
            return f"moved {_some(scope, entry.usages)} to cluster {entry.cluster}"
        case saved.Exclude():
            return f"excluded {_some(scope, entry.usages)}"
        case saved.Restore():
            return f"restored {_some(scope, entry.usages)}"
        case saved.Undo():
            return f"undid edit {entry.edit}"
    return "reset the clusters"


def _some(scope: Scope, items: Sequence[Anchor | str]) -> str:
    """The first few usages or sentences."""
    listed = (f'"{item}"' if isinstance(item, str) else _quoted(scope, item) for item in items[:_LISTED])
    return (", ".join(listed) or "nothing") + f" and {len(items) - _LISTED:,} more" * (len(items) > _LISTED)


def _quoted(scope: Scope, anchor: Anchor) -> str:
    rows = anchored_rows(scope.snapshot, [anchor])
    if rows[0] < 0:
        return f"{anchor.form} at {anchor.id} (no longer in the index)".lstrip()
    (usage,) = Usages(scope.snapshot, rows).records()
    form = anchor.form or usage.form  # of a phrase, the row is only its first word
    before, after = usage.sentence[: usage.start], usage.sentence[usage.start + len(form) :]
    if len(before) > _AROUND:
        before = "…" + before[-_AROUND:].split(" ", 1)[-1]
    if len(after) > _AROUND:
        after = after[:_AROUND].rsplit(" ", 1)[0] + "…"
    return " ".join(f'"{before}[{form}]{after}" ({usage.date})'.split())
