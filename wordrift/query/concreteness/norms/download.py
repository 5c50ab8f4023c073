"""Norms that may not be shipped, fetched once from their publishers."""

import tempfile
from pathlib import Path
from typing import NamedTuple

from wordrift.errors import CorpusError
from wordrift.query.concreteness.norms.files import Source, read_norms

_MOST_BYTES = 50_000_000
_SECONDS = 20


class Publication(NamedTuple):
    file: str
    address: str


PUBLICATIONS = {
    "en": Publication(
        "13428_2013_403_MOESM1_ESM.xlsx",
        "https://static-content.springer.com/esm/art%3A10.3758%2Fs13428-013-0403-5/MediaObjects/"
        "13428_2013_403_MOESM1_ESM.xlsx",
    ),
    "it": Publication("montefinese_2014.xlsx", "https://osf.io/download/cdu3b/"),
}


def published_norms(language: str, folder: Path) -> Source:
    """The language's norms in `folder`. A download is kept only if it reads as norms."""
    if language not in PUBLICATIONS:
        raise CorpusError(f'No norms are known for the language "{language}". Give a table of them with --norms.')
    name, address = PUBLICATIONS[language]
    path = folder / name
    if not path.is_file():
        from http.client import HTTPException
        from urllib.request import Request, urlopen

        try:
            with urlopen(Request(address, headers={"User-Agent": "wordrift"}), timeout=_SECONDS) as response:
                content = response.read(_MOST_BYTES)
            folder.mkdir(parents=True, exist_ok=True)
            with tempfile.TemporaryDirectory(dir=folder) as scratch:
                draft = Path(scratch) / name
                draft.write_bytes(content)
                read_norms(Source(draft, language))
                draft.replace(path)
        except (OSError, HTTPException, CorpusError) as error:
            reason = "what came is not a table of norms" if isinstance(error, CorpusError) else error
            raise CorpusError(
                f"The norms file {name} could not be downloaded from {address} ({reason}).\n"
                f"Fetch it yourself and give it with --norms, or save it as {path}."
            ) from error
    return Source(path, language)
