"""Recognises a file's format from its name and its first lines."""

import os
import re

from wordrift.corpus.files import COHA_NAME, CorpusFile
from wordrift.corpus.formats.annotated.coha import TEXT_MARK, has_text_ids
from wordrift.corpus.formats.annotated.tei_speakers import LIST_NAME
from wordrift.corpus.formats.wug import is_uses_file
from wordrift.corpus.limits import UnusableFileError
from wordrift.corpus.model import Skip, Skipped

RECORD_SUFFIXES = {
    **dict.fromkeys([".csv", ".tsv", ".tab", ".psv"], "csv"),
    **dict.fromkeys([".xlsx", ".xlsm", ".xls", ".xlsb", ".ods"], "excel"),
    **dict.fromkeys([".jsonl", ".ndjson"], "jsonl"),
    **dict.fromkeys([".parquet", ".pq"], "parquet"),
    ".json": "json",
}
TOKEN_SUFFIXES = {
    **dict.fromkeys([".conllu", ".conllup", ".cupt"], "conllu"),
    **dict.fromkeys([".vrt", ".vert"], "vertical"),
}
_PAGE_SUFFIXES = {**dict.fromkeys([".html", ".htm", ".xhtml"], "html"), ".epub": "epub", ".docx": "word", ".pdf": "pdf"}
_BEST_COPY_FIRST = [".txt", ".xml", *_PAGE_SUFFIXES]
_OTHER_SUFFIX = re.compile(
    r"\.(doc|rtf|odt|mobi|py|r|rmd|ipynb|sh|js|css|ya?ml|toml|ini|log|bib|cff|dtd|xs[dl]|rn[gc]|svg)"
)
_ABOUT_THE_CORPUS = re.compile(r"(readme|licen[cs]e|copying|changelog|citation)([-_. ][a-z]+)?", re.I)

_TEI = re.compile(r"<(\w+:)?(TEI(\.2)?|teiCorpus(\.2)?)[\s>]")
_SCAN = re.compile(r"<(?:\w+:)?(alto|PcGts)[\s>]")
_HTML = re.compile(r"(?:<\?xml[^>]*>\s*)?(?:<!--(?:(?!-->).)*+-->\s*)*+<(?:!doctype html|html[\s>])", re.I | re.DOTALL)
_CONLLU = re.compile(r"^# (sent_id|newdoc|global\.columns)\b|^1(\t[^\t\n]+){9}$", re.M)
_JSON_OBJECT = re.compile(r'\{\s*"')
_JSON_ARRAY = re.compile(r'\[\s*\{\s*"')
_HEADER = re.compile(r'(?=.*\b(year|date)\b)([^\n]*[\t;,])?"?text"?([\t;,][^\n]*)?\n', re.I)
_SEMEVAL_NAME = re.compile(r"(corpus|ccoha)[12]")


def recognise(file: CorpusFile) -> str:
    """One of the --input-format names, or "wug"."""
    by_suffix = RECORD_SUFFIXES.get(file.suffix)
    if _OTHER_SUFFIX.fullmatch(file.suffix):
        raise UnusableFileError(file.label, f"{file.suffix} is not a corpus format; save it as plain text")
    if _ABOUT_THE_CORPUS.fullmatch(file.stem) and not by_suffix:
        raise UnusableFileError(file.label, "it is about the corpus, not a part of it")
    if file.suffix in _PAGE_SUFFIXES:
        return _PAGE_SUFFIXES[file.suffix]
    if file.first_bytes.startswith(b"%PDF-"):
        return "pdf"
    if by_suffix in ("excel", "parquet"):
        return by_suffix
    if file.first_bytes.startswith(b"PAR1\x15"):
        return "parquet"
    head = file.head.lstrip()
    if is_uses_file(file):
        return "wug"
    if by_suffix == "csv":
        return "csv"
    if by_suffix or _JSON_OBJECT.match(head) or _JSON_ARRAY.match(head):
        first_line = head.partition("\n")[0].strip()
        is_one_value = head.startswith("[") or first_line == "{" or (by_suffix == "json" and "}\n{" not in head)
        return "json" if is_one_value else "jsonl"
    return TOKEN_SUFFIXES.get(file.suffix) or _by_content(file, head)


def without_copies(files: list[CorpusFile], skip: Skip) -> list[CorpusFile]:
    """Libraries offer one text in several formats under one name: ocr.txt, ocr.xml and ocr.pdf. One is enough."""
    if not any(file.suffix in _BEST_COPY_FIRST[1:] for file in files):
        return files
    best: dict[tuple[str, str], CorpusFile] = {}
    texts = [file for file in files if file.suffix in _BEST_COPY_FIRST]
    for file in sorted(texts, key=lambda file: _BEST_COPY_FIRST.index(file.suffix)):
        best.setdefault(_place(file), file)
    kept = []
    for file in files:
        other = best[_place(file)] if file.suffix in _BEST_COPY_FIRST else file
        if other is not file and other.first_bytes.strip() and _is_copy(file, other):
            skip(Skipped(file.label, f"{other.name} beside it is read in its place"))
        else:
            kept.append(file)
    return kept


def _place(file: CorpusFile) -> tuple[str, str]:
    return file.location.rpartition(os.sep)[0], file.stem


def _is_copy(file: CorpusFile, other: CorpusFile) -> bool:
    start = (file if file.suffix == ".xml" else other).first_bytes.decode("latin-1")
    if file.suffix == ".xml":
        return _SCAN.search(start) is not None
    return other.suffix != ".xml" or bool(_SCAN.search(start) or _TEI.search(start))  # else it may be a record


def _by_content(file: CorpusFile, head: str) -> str:
    lines = head.rstrip().split("\n")
    if head.startswith("<"):
        if _TEI.search(head):
            return "tei"
        if scan := _SCAN.search(head):
            return "alto" if scan[1] == "alto" else "page"
        if _HTML.match(head):
            return "html"
        if LIST_NAME.fullmatch(file.name):
            raise UnusableFileError(file.label, "it is about the speakers, and is read with their sittings")
        untagged = [line for line in lines if line and not line.lstrip().startswith("<")]
        tokens = sum("\t" in line.strip() or " " not in line for line in untagged)
        if lines[0].rstrip().endswith(">") and tokens > 0.9 * len(untagged):
            return "vertical"
    if file.suffix in (".xml", ".tei") or head.lower().startswith(("<?xml", "<!doctype")):
        raise UnusableFileError(file.label, "it is markup, but not TEI, ALTO, PAGE, HTML or a vertical file")
    if _is_coha(file, head):
        return "coha"
    if head.startswith(("#", "1")) and _CONLLU.search(head):
        return "conllu"
    if len(lines[0]) < 300 and _HEADER.match(head):
        return "csv"
    if len(lines) > 20 and sum("\t" in line and " " not in line for line in lines) > 0.9 * sum(map(bool, lines)):
        return "vertical"  # a tagger's output, with no tags around it
    return "lines" if _has_a_sentence_a_line(file, lines) else "text"


def _is_coha(file: CorpusFile, head: str) -> bool:
    name = COHA_NAME.fullmatch(file.stem)
    # Anyone may call a file news_1905.txt, so the name needs COHA's prefix or a text's number too.
    if name and (name[3] or name.start(1) > 0) and not _HEADER.match(head):
        return True
    return has_text_ids(head) or bool(TEXT_MARK.match(re.sub(r"^(textID.*\n[-\s]*)?(\d+\t){0,2}", "", head)))


def _has_a_sentence_a_line(file: CorpusFile, lines: list[str]) -> bool:
    """SemEval's files, and others that are lemmatised or tokenised, so that only lines mark sentences."""
    if _SEMEVAL_NAME.fullmatch(file.stem) or (file.folders[-1:] in [("lemma",), ("token",)]):
        return True
    if len(lines) < 20 or "" in lines:
        return False
    unpunctuated = sum(map(file.head.count, ".。।")) * 10 < len(lines)
    return unpunctuated or sum(line.endswith((" .", " ?", " !")) for line in lines) * 2 > len(lines)
