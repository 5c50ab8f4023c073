"""TEI's <w> and <pc>. Rows of plain ones go round the XML parser, whose calls would take most of the time."""

import re
from collections.abc import Iterator, Mapping
from itertools import compress, count, pairwise
from operator import itemgetter

from wordrift.corpus.formats.annotated.assembly import Tagged
from wordrift.corpus.text.words import word_spans

ROW = "wordrift-row"  # the element that stands in for one

_REST_OF_TOKEN = r"(?: [^<>&]*+)?+(?<!/)>[^<>&\s]++"
_ROW = re.compile(rf"<w{_REST_OF_TOKEN}</w>\s*+(?:<(?:w{_REST_OF_TOKEN}</w|pc{_REST_OF_TOKEN}</pc)>\s*+)*+")
_ID = re.compile(r' xml:id="[^"]*"')
_ATTRIBUTE = re.compile(r"""([\w:.-]+)\s*=\s*(?:"([^"]*)"|'([^']*)')""")
_UNIVERSAL_TAG = re.compile(r"UPosTag=(\w+)")  # as ParlaMint gives it
_REMEMBERED_TAGS = 100_000

Annotation = tuple[str | None, str | None, str, bool]  # lemma, tag, the space after, and whether it joins the left


def annotation(attributes: Mapping[str, str]) -> Annotation:
    universal = _UNIVERSAL_TAG.match(attributes.get("msd", ""))
    tag = universal[1] if universal else attributes.get("pos") or attributes.get("type")
    join = attributes.get("join")
    return attributes.get("lemma"), tag, "" if join in ("right", "both") else " ", join in ("left", "both")


def _attributes(start_tag: str) -> dict[str, str]:
    return {name: double or single for name, double, single in _ATTRIBUTE.findall(start_tag)}


class _Annotations(dict[str, Annotation]):
    def __missing__(self, start_tag: str) -> Annotation:
        found = annotation(_attributes(start_tag))
        if len(self) < _REMEMBERED_TAGS:
            self[start_tag] = found
        return found


class Rows:
    """Holds each row from when it is taken out of the XML until the parser reaches its stand-in."""

    def __init__(self) -> None:
        self._held: dict[str, str] = {}
        self._numbers = count()
        self._has_cdata = False

    def take_out(self, xml: str) -> str:
        self._has_cdata |= "<![CDATA[" in xml  # where tags are text
        return xml if self._has_cdata or "</w>" not in xml else _ROW.sub(self._stand_in, xml)

    def pop(self, stand_in: Mapping[str, str]) -> str:
        return self._held.pop(stand_in.get("n", ""), "")

    def _stand_in(self, row: re.Match[str]) -> str:
        number, tokens = str(next(self._numbers)), row[0]
        self._held[number] = tokens
        line_ends = "\n" * tokens.count("\n")  # so that messages name the right lines
        return f'<{ROW} n="{number}"{line_ends}/>{" " if tokens[-1].isspace() else ""}'


def row_tokens(row: str) -> Iterator[tuple[dict[str, str], str]]:
    return ((_attributes(start_tag), form) for start_tag, form in zip(*_start_tags_and_forms(row), strict=True))


def _start_tags_and_forms(row: str) -> tuple[list[str], list[str]]:
    pieces = row.replace(">", "<").split("<")
    return pieces[1::4], pieces[2::4]


class Tokens:
    """The tokens since the last run."""

    def __init__(self) -> None:
        self._forms: list[str] = []
        self._annotations: list[Annotation] = []
        self._endings: dict[int, str] = {}  # by the number of tokens so far
        self._known = _Annotations()
        self.is_open = False  # whether any came after the last ending

    def add(self, form: str, attributes: Mapping[str, str]) -> None:
        self._forms.append(form)
        self._annotations.append(annotation(attributes))
        self.is_open = True

    def add_row(self, row: str) -> None:
        start_tags, forms = _start_tags_and_forms(_ID.sub("", row) if "xml:id" in row else row)
        self._forms += forms
        self._annotations += map(self._known.__getitem__, start_tags)
        self.is_open = True

    def add_untagged(self, text: str) -> None:
        """Text outside any token keeps its words, with no lemma or tag."""
        edges = [0, *(edge for span in word_spans(text) for edge in span), len(text)]
        self._forms += [text[start:end] for start, end in pairwise(edges)]
        self._annotations += [(None, None, "", False)] * (len(edges) - 2) + [(None, None, " ", False)]
        self.is_open = True

    def end(self, ending: str) -> None:
        """Ends a sentence or paragraph."""
        self._endings[len(self._forms)] = ending
        self.is_open = False

    def take_ended(self) -> Tagged | None:
        if not self._endings:
            return None
        ends = list(self._endings)
        size = ends[-1]
        forms, self._forms = self._forms[:size], self._forms[size:]
        annotations, self._annotations = self._annotations[:size], self._annotations[size:]
        spaces = list(map(itemgetter(2), annotations))
        for place in compress(count(), map(itemgetter(3), annotations[1:])):
            spaces[place] = ""
        for end, ending in self._endings.items():
            spaces[end - 1] = ending
        self._endings = {}
        return Tagged(forms, spaces, map(itemgetter(0), annotations), map(itemgetter(1), annotations), ends)
