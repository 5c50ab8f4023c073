"""SemCor's Penn tags as Universal Dependencies tags, for make_tagger.py.

SemCor's tags are sound for words with a sense. A function word inside an idiom has the idiom's tag, and a name or a
compound has one tag for all its words. So function words are tagged by rule, and what no rule settles has no tag.
"""

from collections import Counter, defaultdict
from pathlib import Path
from typing import NamedTuple

from wordrift.corpus.text.words import word_key, word_spans
from wordrift.training.annotations.semcor import sentences

_ALWAYS = {
    "DET": "the a an every another each",
    "PRON": "i me my myself we us our ours ourselves you your yours yourself yourselves he him his himself she her "
    "hers herself it its itself they them their theirs themselves who whom whose whoever something anything nothing "
    "everything someone anyone everyone somebody anybody nobody everybody none",
    "AUX": "shall should would could must might ought cannot can't won't don't doesn't didn't isn't wasn't aren't "
    "weren't hasn't haven't hadn't couldn't wouldn't shouldn't ain't",
    "CCONJ": "and or nor",
    "PART": "not",
    "SCONJ": "if although whether unless whereas",
    "ADV": "when where why how whenever wherever whereby",
    "NOUN": "others ones",
    "NUM": "two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen "
    "eighteen nineteen twenty thirty forty fifty sixty seventy eighty ninety hundred thousand million billion",
}
_FIXED = {word: tag for tag, words in _ALWAYS.items() for word in words.split()}
_PREPOSITIONS = "of in for with by on from at into upon among during toward towards against between without than as"
_PARTICLES = "up out off down over about around through along across"
_CLAUSE_OPENERS = "as before after since until till while because though than like"
_SUBJECTS = "i we you he she it they there"
_BE = "be am is are was were been being"
_HAVE_AND_DO = "have has had having do does did"
_PENN = {"NN": "NOUN", "VB": "VERB", "JJ": "ADJ", "RB": "ADV", "UH": "INTJ", "MD": "AUX", "CC": "CCONJ", "IN": "ADP"}
_PENN |= {"DT": "DET", "PD": "DET", "EX": "PRON", "PO": "PART", "WP": "PRON", "WD": "PRON", "PR": "PRON", "FW": "X"}

Lexicon = dict[str, Counter[str]]


class Word(NamedTuple):
    form: str
    key: str
    penn: str  # of the SemCor token that it lies in
    attributes: dict[str, str]
    place: int  # in that token
    token_words: int
    after_mark: bool  # punctuation, or the start of the sentence, comes before it


_END = Word("", "", "", {}, 0, 1, True)


def read_words(path: Path) -> list[tuple[str, list[Word]]]:
    """Each sentence, and its words as wordrift cuts them."""
    read = []
    for text, tokens in sentences(path):
        spans, words, previous_end = word_spans(text), [], 0
        owners = [next((token for token in tokens if token.start <= start < token.end), None) for start, _ in spans]
        for number, ((start, end), owner) in enumerate(zip(spans, owners, strict=True)):
            attributes, form = owner.attributes if owner else {}, text[start:end]
            place, size = owners[:number].count(owner), owners.count(owner)
            after_mark = not number or bool(text[previous_end:start].strip())
            words.append(Word(form, word_key(form), attributes.get("pos", ""), attributes, place, size, after_mark))
            previous_end = end
        read.append((text, words))
    return read


def tag_sentence(words: list[Word], lexicon: Lexicon) -> list[str | None]:
    """`lexicon` settles the words of names and compounds. With an empty one, most of those get no tag."""
    tags = []
    for number, word in enumerate(words):
        rest = words[number + 1 :]
        clause = rest[: next((i for i, other in enumerate(rest) if other.after_mark), len(rest))]
        before = words[max(0, number - 3) : number]
        tags.append(_function_tag(word, before, [*clause, _END]) or _content_tag(word, number == 0, lexicon))
    return tags


def count_tags(tagged: list[tuple[str, str | None]]) -> Lexicon:
    lexicon: Lexicon = defaultdict(Counter)
    for key, tag in tagged:
        if tag:
            lexicon[key][tag] += 1
    return dict(lexicon)


def _among(word: Word, words: str) -> bool:
    return word.key in words.split()


def _is_verb(word: Word) -> bool:
    if _among(word, f"{_BE} {_HAVE_AND_DO}") or word.penn == "MD":
        return True
    return word.penn.startswith("VB") and not word.place and ("lemma" in word.attributes or word.penn != "VB")


def _starts_noun_phrase(word: Word) -> bool:
    is_content = word.key not in _FIXED and not _among(word, f"{_PREPOSITIONS} to that")
    return word.penn[:2] in ("NN", "JJ", "CD") and is_content


def _function_tag(word: Word, before: list[Word], clause: list[Word]) -> str | None:
    """`clause` is what follows, up to the next punctuation."""
    following, previous = clause[0], (before or [_END])[-1]
    verb = next(other for other in clause if other.penn != "RB" or "lemma" not in other.attributes)
    if word.key in _FIXED:
        return None if word.form == "US" or (word.form == "A" and word.place) else _FIXED[word.key]
    if word.key.replace(",", "").replace(".", "").isdigit():
        return "NUM"
    if word.key.endswith(("'ll", "'re", "'ve", "'d", "'m")):
        return "PRON"
    if word.key == "'s":
        return "PRON" if previous.key == "let" else "AUX" if word.penn.startswith("VB") else "PART"
    if _among(word, _BE) and not word.penn.startswith("NN"):
        return "VERB" if any(other.penn == "EX" for other in before) else "AUX"
    if _among(word, _HAVE_AND_DO):
        is_main = "lemma" in word.attributes or following.key == "to" or not any(map(_is_verb, clause[:4]))
        return "VERB" if is_main and following.key != "not" else "AUX"
    if _among(word, "can may will") and word.penn.startswith("VB") and "lemma" not in word.attributes:
        return "AUX"
    if word.key == "to":
        if _is_verb(verb):
            return "SCONJ" if verb.key.endswith("ing") and verb.key != verb.attributes.get("lemma") else "PART"
        return "ADP"
    if word.key == "one":
        return {"JJ": "NUM", "CD": "NUM"}.get(word.penn, "NOUN" if previous.penn in ("JJ", "DT") else "PRON")
    if _among(word, "some any all both no either neither") and word.penn not in ("RB", "CC", "UH"):
        return "DET"
    if _among(word, "this these those what which whatever"):
        return "DET" if _starts_noun_phrase(following) else "PRON"
    if word.key == "that":
        if word.penn == "WDT" or following is _END or _is_verb(following):
            return "PRON"
        points = word.penn == "DT" or word.after_mark or _among(previous, f"{_PREPOSITIONS} to")
        return "DET" if points and _starts_noun_phrase(following) else "SCONJ"
    if _among(word, f"{_PREPOSITIONS} {_CLAUSE_OPENERS}") and (word.token_words > 1 or "lemma" not in word.attributes):
        if word.key == "as" and any(other.key == "as" for other in clause[1:2]):
            return "ADV"
        opens_clause = _among(following, _SUBJECTS) or any(map(_is_verb, clause[:4])) or _among(word, "while though")
        if _among(word, _CLAUSE_OPENERS) and opens_clause and following.key != "of":
            return "SCONJ"
        return "SCONJ" if _is_verb(following) and following.key.endswith("ing") else "ADP"
    if _among(word, _PARTICLES) and (word.place or word.penn.startswith("VB")):
        return "ADP"
    return None


def _content_tag(word: Word, is_first: bool, lexicon: Lexicon) -> str | None:
    counts = lexicon.get(word.key, Counter())
    commonest, count = max(counts.items(), key=lambda item: item[1], default=(None, 0))
    usual = commonest if count >= 0.85 * counts.total() else None
    is_name = word.penn.startswith(("NNP", "NP")) or "pn" in word.attributes
    if word.form[0].isupper() and (is_name or word.penn.startswith("NN")):
        if word.attributes.get("pn") == "person":
            return "PROPN"
        # Universal Dependencies keeps an adjective's tag in a name: "National Guard".
        if word.place < word.token_words - 1 and commonest in ("ADJ", "VERB"):
            return "ADJ" if commonest == "ADJ" else None
        if is_name or not (is_first or word.after_mark):
            return "PROPN"
        return commonest if commonest in ("NOUN", "PROPN") else None
    tag = _PENN.get(word.penn[:2])
    if word.token_words > 1:
        is_head = word.place == {"VERB": 0, "NOUN": word.token_words - 1}.get(tag or "")
        return tag if is_head and "lemma" in word.attributes and counts[tag or ""] else usual
    return usual if is_name or "ot" in word.attributes or len(word.key) == 1 else tag
