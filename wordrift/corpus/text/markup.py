"""What scraping, logging and typesetting leave in a text: tags, entities, ruby readings and terminal colours."""

import html
import re
from collections.abc import Iterator
from html.entities import html5

from wordrift.corpus.text.rewrite import Edit, Rewrite

# As in a browser, these may stand inside a word, and the others part words or paragraphs.
INLINE_TAGS = frozenset(
    "a abbr b bdi bdo big cite code del dfn em font i ins kbd mark nobr rb ruby s small span strike strong sub sup "
    "tt u var wbr".split()
)
SPACING_TAGS = frozenset("br img td th".split())
_BLOCK_TAGS = frozenset(
    "article aside blockquote body center dd div dl dt figcaption figure footer h1 h2 h3 h4 h5 h6 head header hr html "
    "iframe li main meta nav ol p pre section table tbody thead tr ul".split()
)

_ATTRIBUTES = r"(?:\s+[\w:-]+=[^<>]{0,2000})?\s?/?"
# Each stops at the next opening of its kind, so that unclosed ones cost no more than one pass.
_HTML = (
    rf"<(?i:r[tp]){_ATTRIBUTES}>[^<]{{0,200}}(?:</(?i:r[tp])>|(?=</?(?i:r)))|"  # a reading's end tag is optional
    r"<(?:!--(?:(?!<!--).)*?--|!(?i:doctype)[^<>]{0,200}"
    rf"|(?P<code>(?i:script|style)){_ATTRIBUTES}>(?:(?!<(?P=code)).)*?</(?P=code)"
    rf"|(?P<tag>/?[a-zA-Z]{{1,10}}[1-6]?){_ATTRIBUTES})>"
    r"|&(?P<escapes>(?:amp;){0,3})(?P<entity>[a-zA-Z][a-zA-Z\d]{1,30};|#\d{1,7};|#[xX][\da-fA-F]{1,6};"
    r"|[a-zA-Z](?:acute|grave|circ|uml|tilde|cedil)|szlig|nbsp|quot(?![a-z]))"  # old pages leave out the semicolon
    r"|\x1b\[[\d;]*m"
)
# Aozora Bunko puts a reading in kana after its characters, or after any text that a bar opens.
_RUBY = (
    r"《(?<=[\w］]《)(?<![ぁ-ヴー]《)[ぁ-ヿ／″＼ ]{1,60}》|｜(?P<base>[^｜《\n]{1,60})《[^《》\n]{1,60}》"
    r"|［＃[^［］\n]{1,200}］"  # its typists' notes
    r"|\ufff9|\ufffa[^\ufff9-\ufffb]{0,200}\ufffb"  # Unicode's own marks for ruby
)
_MARKUP = re.compile(f"{_HTML}|{_RUBY}", re.DOTALL)
_FOOTNOTE = re.compile(r"[\d*†]|<a\b")


def may_hold_markup(text: str) -> bool:
    return "<" in text or "&" in text or "\x1b" in text or "《" in text or "［" in text or "\ufffa" in text


def without_markup(text: str) -> Rewrite:
    """The running text that a reader would see."""
    return Rewrite(text, _edits(text) if may_hold_markup(text) else ())


def _edits(text: str) -> Iterator[Edit]:
    for match in _MARKUP.finditer(text):
        start, end = match.span()
        if match["tag"]:
            if (replacement := _tag_text(match)) is not None:
                yield start, end, replacement
        elif entity := match["entity"]:
            if entity[0] == "#" or entity in html5:
                yield start, end, html.unescape("&" + entity)
            elif match["escapes"]:  # "&amp;c;" is "&c;"
                yield start, match.end("escapes"), "&"
        elif match["base"]:
            yield start, start + 1, ""
            yield match.end("base"), end, ""
        else:
            yield start, end, " " if match["code"] else ""


def _tag_text(match: re.Match[str]) -> str | None:
    """None for what only looks like a tag, such as <sic>."""
    tag, text, end = match["tag"].lower(), match.string, match.end()
    name = tag.removeprefix("/")
    if name in SPACING_TAGS or (tag == "sup" and _FOOTNOTE.match(text, end)):
        return " "
    if name in INLINE_TAGS:
        return " " if tag == "/a" and text.startswith("<a ", end) else ""
    return "\n\n" if name in _BLOCK_TAGS else None
