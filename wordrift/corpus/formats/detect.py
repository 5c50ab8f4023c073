"""Recognises a file's format from its name and its first lines."""

import re

from wordrift.corpus.catalogue import COHA_NAME
from wordrift.corpus.files import CorpusFile
from wordrift.corpus.formats.annotated.coha import TEXT_MARK
from wordrift.corpus.formats.wug import is_uses_file
from wordrift.corpus.limits import UnusableFileError

RECORD_SUFFIXES = {
    **dict.fromkeys([".csv", ".tsv", ".tab", ".psv"], "csv"),
    **dict.fromkeys([".xlsx", ".xlsm", ".xls", ".xlsb", ".ods"], "excel"),
    **dict.fromkeys([".jsonl", ".ndjson"], "jsonl"),
    **dict.fromkeys([".parquet", ".pq"], "parquet"),
    ".json": "json",
}
_TOKEN_SUFFIXES = {".conllu": "conllu", ".vrt": "vertical", ".vert": "vertical"}
_OTHER_SUFFIX = re.compile(
    r"\.(x?html?|pdf|docx?|rtf|odt|epub|py|r|rmd|ipynb|sh|js|css|ya?ml|toml|ini|log|bib|cff|dtd|xs[dl]|rn[gc]|svg)"
)
_ABOUT_THE_CORPUS = re.compile(r"(readme|licen[cs]e|copying|changelog|citation)([-_. ][a-z]+)?", re.I)

_TEI = re.compile(r"<(\w+:)?(TEI(\.2)?|teiCorpus(\.2)?)[\s>]")
_CONLLU = re.compile(r"^# (sent_id|newdoc)\b|^1(\t[^\t\n]+){9}$", re.M)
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
    return _TOKEN_SUFFIXES.get(file.suffix) or _by_content(file, head)


def _by_content(file: CorpusFile, head: str) -> str:
    lines = head.rstrip().split("\n")
    if head.startswith("<"):
        if _TEI.search(head):
            return "tei"
        tokens = [line for line in lines if line and not line.lstrip().startswith("<")]
        if lines[0].rstrip().endswith(">") and sum("\t" in t.strip() or " " not in t for t in tokens) > 0.9 * len(
            tokens
        ):
            return "vertical"
    if file.suffix in (".xml", ".tei") or head.lower().startswith(("<?xml", "<!doctype", "<html")):
        raise UnusableFileError(file.label, "it is markup, but neither TEI nor a vertical file")
    # Anyone may call a file news_1905.txt.
    is_named_as_coha = (name := COHA_NAME.fullmatch(file.stem)) and (name[3] or name.start(1))
    if (is_named_as_coha and not _HEADER.match(head)) or TEXT_MARK.match(
        re.sub(r"^(textID.*\n[-\s]*)?(\d+\t\d+\t)?", "", head)
    ):
        return "coha"
    if head.startswith(("#", "1")) and _CONLLU.search(head):
        return "conllu"
    if len(lines[0]) < 300 and _HEADER.match(head):
        return "csv"
    if len(lines) > 20 and sum("\t" in line and " " not in line for line in lines) > 0.9 * sum(map(bool, lines)):
        return "vertical"  # a tagger's output, with no tags around it
    return "lines" if _has_a_sentence_a_line(file, lines) else "text"


def _has_a_sentence_a_line(file: CorpusFile, lines: list[str]) -> bool:
    """SemEval's files, and others that are lemmatised or tokenised, so that only lines mark sentences."""
    if _SEMEVAL_NAME.fullmatch(file.stem) or (file.folders[-1:] in [("lemma",), ("token",)]):
        return True
    if len(lines) < 20 or "" in lines:
        return False
    unpunctuated = sum(map(file.head.count, ".。।")) * 10 < len(lines)
    return unpunctuated or sum(line.endswith((" .", " ?", " !")) for line in lines) * 2 > len(lines)
