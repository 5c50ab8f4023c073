"""A sentence with one word in brackets, and its vector."""

import re
from typing import NamedTuple

from wordrift.compute.arrays import Floats
from wordrift.corpus.model import Span
from wordrift.encoder.spec import TUNING_FILE, Spec
from wordrift.errors import QueryError
from wordrift.query.scope import State

_MARK = re.compile(r"(?<!\\)\[([^\[\]]*\w[^\[\]]*)\]")
_MOST_CHARACTERS = 5000


class Marked(NamedTuple):
    text: str
    span: Span

    @property
    def form(self) -> str:
        return self.text[self.span[0] : self.span[1]]


def is_marked(text: str) -> bool:
    return _MARK.search(text) is not None


def parse_marked(text: str) -> Marked:
    marks = list(_MARK.finditer(text))
    if len(marks) != 1:
        raise QueryError(
            f'Mark one word in brackets, as in "the [plane] landed"; this sentence marks {len(marks)}. '
            "Write any other bracket as \\[."
        )
    if len(text) > _MOST_CHARACTERS:
        raise QueryError(f"A sentence may have {_MOST_CHARACTERS:,} characters at most.")
    text = text.encode(errors="replace").decode()
    before, after = (part.replace("\\[", "[") for part in (text[: marks[0].start()], text[marks[0].end() :]))
    form = text[marks[0].start(1) : marks[0].end(1)].strip()
    return Marked(before + form + after, (len(before), len(before) + len(form)))


def index_spec(state: State) -> Spec:
    """The encoder that made this index."""
    snapshot, settings = state.snapshot, state.snapshot.settings
    spec = Spec(settings.model, settings.revision, settings.recipe)
    tuning = snapshot.manifest.files.get(TUNING_FILE)
    return spec.tuned(snapshot.folder, tuning.sha256) if tuning else spec


def embed_marked(state: State, sentences: list[Marked]) -> Floats:
    """A vector for each, comparable with the stored ones. The first call starts the encoder."""
    from wordrift.corpus.text.sentences import marked
    from wordrift.encoder.jobs import embed

    language = state.snapshot.settings.language
    contexts = [marked(text, [span], language)._replace(after_gap=True) for text, span in sentences]
    return state.worker.run(embed, index_spec(state), contexts)
