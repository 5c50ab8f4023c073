from wordrift.query.edits.history import history, save
from wordrift.store.edits import Anchor, Exclude


def test_usages_are_quoted_with_their_dates(own_index):
    (usage,), (phrase,) = own_index.usages("plane", limit=1), own_index.usages("the plane", limit=1)
    own_index.move_usages([usage.id], cluster=2)
    own_index.define_cluster("plane", "own", [usage.id])
    own_index.exclude(phrase.id)
    moved, defined, excluded = (edit.description for edit in own_index.history())
    around = f"{usage.sentence[: usage.start][-10:]}[plane]{usage.sentence[usage.end :][:10]}"
    for text in (moved, defined):
        assert around in text and f'" ({usage.date})' in text and usage.id not in text
    assert f"[{phrase.form}]{phrase.sentence[phrase.end :][:10]}" in excluded


def test_a_usage_that_has_left_the_index_is_still_named(own_index):
    save(own_index.scope(), lambda edits: edits.with_entry(Exclude([Anchor("gone:4", "plane", "0" * 16, 4)])))
    assert history(own_index.scope(), "plane")[0].description == "excluded plane at gone:4 (no longer in the index)"
