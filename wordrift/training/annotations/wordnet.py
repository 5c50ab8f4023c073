"""Reads a WordNet database folder: its synsets, their sense keys and their example sentences."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from wordrift.corpus.text.lemmas import lemma_of
from wordrift.errors import CorpusError
from wordrift.training.annotations.model import Synset, Tagged, Usage, regular_forms

_FILES = {"n": "data.noun", "v": "data.verb", "a": "data.adj", "r": "data.adv"}
_KEY_TYPES = {"n": 1, "v": 2, "a": 3, "r": 4, "s": 5}
# Hypernym, instance of, similar to, derivation, pertains to, verb group.
_CLOSE_POINTERS = {"@", "@i", "&", "+", "\\", "$"}
_ADJECTIVE_POSITION = re.compile(r"\((a|p|ip)\)$")


class WordNet(NamedTuple):
    synsets: dict[str, Synset]
    synset_of_key: dict[str, str]
    examples: list[Tagged]


def is_wordnet(path: Path) -> bool:
    return (path / _FILES["n"]).is_file()


def read_wordnet(folder: Path) -> WordNet:
    wordnet = WordNet({}, {}, [])
    heads: dict[str, str] = {}
    satellite_keys: list[tuple[str, str, str]] = []
    for pos, source, line in _entries(folder):
        entry, _, gloss = line.partition("|")
        try:
            offset, supersense, kind, count, *fields = entry.split()
            end = 2 * int(count, 16)
            lemmas = tuple(_ADJECTIVE_POSITION.sub("", word).lower() for word in fields[:end:2])
            numbers = [int(number, 16) for number in fields[1:end:2]]
            pointers = [fields[at : at + 3] for at in range(end + 1, end + 1 + 4 * int(fields[end]), 4)]
            links = [(symbol, to_pos.replace("s", "a") + to) for symbol, to, to_pos in pointers]
            name = pos + offset
            heads[name] = f"{lemmas[0]}:{numbers[0]:02}"
            for lemma, number in zip(lemmas, numbers, strict=True):
                key = f"{lemma}%{_KEY_TYPES[kind]}:{supersense}:{number:02}:"
                if kind == "s":  # its key ends in the head of its cluster, which may not be read yet
                    satellite_keys.append((key, dict(links)["&"], name))
                else:
                    wordnet.synset_of_key[key + ":"] = name
            relatives = tuple(dict.fromkeys(to for symbol, to in links if symbol in _CLOSE_POINTERS))
            definition = gloss.partition('"')[0].strip(" ;:")
            wordnet.synsets[name] = Synset(pos, lemmas, definition, int(supersense), relatives)
        except (ValueError, IndexError, KeyError) as error:
            raise CorpusError(f"{source} is not a WordNet entry.") from error
        for example in re.findall(r'"([^"]+)"', gloss):
            if usage := _find_usage(example, lemmas, pos):
                wordnet.examples.append(Tagged(usage, name))
    wordnet.synset_of_key.update((key + heads[head], name) for key, head, name in satellite_keys if head in heads)
    return wordnet


def _entries(folder: Path) -> Iterator[tuple[str, str, str]]:
    for pos, name in _FILES.items():
        if (path := folder / name).is_file():
            for number, line in enumerate(path.read_text("utf-8", "replace").splitlines(), 1):
                if line and not line.startswith(" "):  # the licence is indented
                    yield pos, f"{path}:{number}", line


def _find_usage(example: str, lemmas: tuple[str, ...], pos: str) -> Usage | None:
    """Examples do not mark their word, so take the first that is a form of one of the synset's lemmas."""
    forms = {form: lemma for lemma in lemmas for form in regular_forms(lemma)} | {x: x for x in lemmas}
    for word in re.finditer(r"[^\W\d_]+", example):
        form = word[0].lower()
        if lemma := forms.get(form) or forms.get(lemma_of(form, "en")):
            return Usage(example, word.start(), word.end(), lemma, pos)
    return None
