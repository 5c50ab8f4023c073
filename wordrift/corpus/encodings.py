"""The encoding of a file's bytes."""

import codecs
import re

import chardetng_py

from wordrift.corpus.language import is_plainly_english

# UTF-32's mark comes first, because it starts with UTF-16's.
_MARKS = {
    "utf-32": (codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE),
    "utf-16": (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE),
    "utf-8": (codecs.BOM_UTF8,),
}
_XML_ENCODING = re.compile(rb"""<\?xml[^>]*encoding=["'](?!(?i:utf))([\w-]+)""")
# Python lists these among its encodings, but no file is saved in them.
_NOT_FOR_FILES = {"idna", "punycode", "undefined", "unicode-escape", "raw-unicode-escape", "charmap"}
# By these names the detector means the larger sets that Windows writes, and Python the bare standards.
_WINDOWS_FORMS = {"Shift_JIS": "cp932", "EUC-KR": "cp949", "Big5": "big5hkscs", "GBK": "gb18030"}
_INSIDE_A_WORD = re.compile(rb"[A-Za-z\x80-\xff][\x80-\xff]|[\x80-\xff][A-Za-z]")


def codec_name(encoding: str) -> str | None:
    """Python's own name for an encoding of text files; None if it is not one."""
    try:
        "".encode(encoding)
        name = codecs.lookup(encoding).name
    except (LookupError, ValueError):
        return None
    return None if name in _NOT_FOR_FILES else name


def stated_encoding(start: bytes) -> str | None:
    """What a byte-order mark or an XML declaration says."""
    if declared := _XML_ENCODING.match(start):
        return declared[1].decode()
    return next((name for name, marks in _MARKS.items() if start.startswith(marks)), None)


def is_utf8(sample: bytes) -> bool:
    """Also if it is damaged, which reading then refuses. For one bad byte, the detector would garble all the rest."""
    readable = sample.decode(errors="ignore")
    bad_bytes = len(sample) - len(readable.encode())
    return len(readable) - len(readable.encode("ascii", "ignore")) >= bad_bytes


def detect_encoding(sample: bytes, language: str | None) -> str:
    """Firefox's detector, which needs the language to tell an English £5 from a Polish Ł5."""
    if language is None and (not _INSIDE_A_WORD.search(sample) or is_plainly_english(sample.decode("latin-1"))):
        language = "en"
    name = str(chardetng_py.detect(sample, tld=_home_domain(language)))
    return _WINDOWS_FORMS.get(name, name)


def _home_domain(language: str | None) -> bytes | None:
    """The detector takes its hint as a country's domain. Chinese has none, since China's would rule out Big5."""
    from babel.core import get_global

    locale: str | None = get_global("likely_subtags").get(language or "")
    return locale.rpartition("_")[2].lower().encode() if locale and "_Han" not in locale else None
