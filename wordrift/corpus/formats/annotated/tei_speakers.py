"""Who speaks a TEI <u>, by the lists of persons and organisations that ParlaMint keeps beside its sittings."""

import re
from collections.abc import Iterable, Mapping
from functools import cached_property, lru_cache
from pathlib import Path
from xml.etree.ElementTree import Element, ParseError, parse

from wordrift.corpus import limits
from wordrift.corpus.formats.cells import as_metadata
from wordrift.corpus.model import Date
from wordrift.errors import CorpusError

LIST_NAME = re.compile(r".*list(Person|Org)\.xml")

_ID = "{http://www.w3.org/XML/1998/namespace}id"
_PARTIES = ("politicalParty", "parliamentaryGroup")  # best first
_LIKE_A_PARTY = re.compile("party|group", re.I)


class Speakers:
    def __init__(self, location: str) -> None:
        self._folder = Path(location).parent
        self._in_headers: dict[str, Element] = {}

    def add_header(self, header: Element) -> None:
        self._in_headers |= _by_id([header])

    def metadata(self, utterance: Mapping[str, str], date: Date | None) -> dict[str, str]:
        speaker = utterance["who"].replace("#", "")
        roles = [role[1:] for role in utterance.get("ana", "").split() if role.startswith("#")]
        facts: dict[str, str | None] = {"speaker": speaker, "speaker_role": next(iter(roles), None)}
        if (person := self._find(speaker)) is not None:
            name = _current(person.iterfind("{*}persName"), date)
            facts |= {
                "speaker_name": " ".join(" ".join(name[0].itertext()).split()) if name else None,
                "speaker_gender": _value(person, "sex", "value"),
                "speaker_birth": _value(person, "birth", "when")[:4],
                "speaker_party": self._party(person, date),
            }
        return as_metadata(facts)

    @cached_property
    def _in_lists(self) -> dict[str, Element]:
        """Sittings lie in a folder for each year, below the lists."""
        near = (path for folder in (self._folder.parent, self._folder) for path in folder.glob("*list*.xml"))
        lists = sorted(path for path in near if LIST_NAME.fullmatch(path.name) and path.is_file())
        return _read_lists(tuple((path, path.stat().st_mtime_ns) for path in lists))

    def _find(self, reference: str) -> Element | None:
        key = reference.removeprefix("#")
        return self._in_headers[key] if key in self._in_headers else self._in_lists.get(key)

    def _party(self, person: Element, date: Date | None) -> str | None:
        """The party on the day, or else the parliamentary group."""
        parties = []
        for affiliation in _current(person.iterfind("{*}affiliation"), date):
            reference = affiliation.get("ref", "")
            if (party := self._find(reference)) is None:
                if _LIKE_A_PARTY.search(reference):
                    parties.append((len(_PARTIES), reference.removeprefix("#").split(".", 1)[-1]))
            elif (role := party.get("role", "")) in _PARTIES:
                name = party.findtext("{*}orgName[@full='abb']") or party.findtext("{*}orgName") or reference[1:]
                parties.append((_PARTIES.index(role), name))
        return min(parties)[1] if parties else None


def _value(person: Element, name: str, attribute: str) -> str:
    element = person.find("{*}" + name)
    return "" if element is None else element.get(attribute) or element.text or ""


def _current(elements: Iterable[Element], date: Date | None) -> list[Element]:
    """Those whose `from` and `to`, which may be years or months, hold the date."""
    if date is None:
        return [element for element in elements if not element.get("from") and not element.get("to")]

    def day(element: Element, name: str, filling: str) -> str:
        return element.get(name, "").replace("-", "")[:8].ljust(8, filling)

    return [each for each in elements if day(each, "from", "0") <= f"{date.first:08}" <= day(each, "to", "9")]


def _by_id(trees: Iterable[Element]) -> dict[str, Element]:
    listed = (element for tree in trees for name in ("person", "org") for element in tree.iterfind(".//{*}" + name))
    return {element.get(_ID) or element.get("xml:id", ""): element for element in listed}


@lru_cache(maxsize=2)
def _read_lists(versions: tuple[tuple[Path, int], ...]) -> dict[str, Element]:
    trees = []
    for path, _ in versions:
        if path.stat().st_size > limits.RECORD_CHARACTERS:
            raise limits.too_long(str(path))
        try:
            trees.append(parse(path).getroot())
        except (ParseError, OSError, LookupError, ValueError) as error:
            raise CorpusError(f"{path}: the list of speakers cannot be read ({error}).") from None
    return _by_id(trees)
