"""What an open index last showed of each word's clusters, so that Python callers need not pass a revision."""

from wordrift.store.edits import edit_key

View = tuple[int | None, bool]  # `k` and `lemma`, each of which gives an unedited word other clusters


class Shown:
    """One caller's. A service has many, so it turns `is_kept` off and they send the revision themselves."""

    def __init__(self) -> None:
        self.is_kept = True
        self._revisions: dict[str, dict[View, str]] = {}

    def note(self, word: str, view: View, revision: str) -> None:
        if self.is_kept:
            self._revisions.setdefault(edit_key(word), {})[view] = revision

    def revision(self, word: str, view: View) -> str | None:
        """Of this view if it was shown, or else of another, since the caller's numbers came from that."""
        shown = self._revisions.get(edit_key(word), {})
        return shown.get(view) or next(reversed(shown.values()), None)

    def forget(self, word: str) -> None:
        self._revisions.pop(edit_key(word), None)
