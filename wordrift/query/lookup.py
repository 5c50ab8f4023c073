"""From what a user types to its usages: a word, a lemma, spelling variants, or a phrase."""

import re
import unicodedata
from collections import Counter
from dataclasses import replace
from itertools import pairwise

import numpy as np

from wordrift.compute.arrays import next_at_least
from wordrift.corpus.text.words import word_key, word_spans
from wordrift.errors import QueryError, TooFewUsagesError, UnknownWordError
from wordrift.query.flags import flags
from wordrift.query.scope import Scope
from wordrift.query.tags import tag_test
from wordrift.store.reading.by_word import FormTest, usages_of
from wordrift.store.reading.ranges import UsageRanges

_MOST_WORDS = 32


def find(scope: Scope, query: str) -> UsageRanges:
    """The usages within the scope, which may be none. A word that the index lacks is an error."""
    variants = _variants(scope, query)
    hits = UsageRanges.join(scope.snapshot, [_phrase(scope, words, query) for words in variants])
    if len(variants) > 1 and (scope.lemma or any(len(words) > 1 for words in variants)):
        usages = hits.all()  # variants may overlap
        hits = UsageRanges.of(usages[np.unique(usages.rows, return_index=True)[1]])
    if not hits.total:
        _explain_absence(scope, query, variants)
    return refine(scope, hits)


def find_some(scope: Scope, query: str, period: str | None = None) -> UsageRanges:
    """Like `find`, for questions that mean nothing without a usage."""
    hits = find(scope, query)
    if period is not None:
        hits = hits.where(hits.periods == scope.period_number(period))
    if not hits.total:
        raise TooFewUsagesError(f'"{query}" has 0 usages within these periods and filters. Try wider ones.')
    return hits


def find_key(scope: Scope, word: str) -> UsageRanges:
    """The usages of an entry of the vocabulary, or of a lemma."""
    return refine(scope, _word(scope, word, is_head=True))


def refine(scope: Scope, hits: UsageRanges) -> UsageRanges:
    excluded = scope.excluded_rows
    if len(excluded) and hits.total:
        firsts = hits.starts[:, 0]
        touched = np.searchsorted(excluded, firsts) < np.searchsorted(excluded, firsts + hits.sizes)
        usages = hits.where(touched).all()
        kept = UsageRanges.of(usages[~np.isin(usages.rows, excluded)])
        hits = UsageRanges.join(scope.snapshot, [hits.where(~touched), kept])
    if scope.exclude_names and hits.total:
        usages = hits.all()
        hits = UsageRanges.of(usages[np.array([flag is None for flag in flags(scope, hits, usages)])])
    return hits


def coverage_notes(scope: Scope, query: str) -> list[str]:
    """What an answer about this word does not count."""
    notes, listed = [], scope.snapshot.settings.words
    if listed is not None and not all(word_key(variant.strip()) in listed for variant in query.split(",")):
        notes.append(f'This index holds only sentences with its --words, so usages of "{query}" may be missing.')
    if scope.exclude_names:
        hits = find(replace(scope, exclude_names=False), query)
        found = Counter(flags(scope, hits, hits.all()) if hits.total else ())
        notes.append(
            f'--exclude-names left out {hits.total - found[None]:,} of {hits.total:,} usages of "{query}": '
            f"{found['name']:,} in names and {found['phrase']:,} in fixed phrases."
        )
    return notes


def _variants(scope: Scope, query: str) -> list[list[str]]:
    """For each variant, its words as typed."""
    variants = {}
    # "1,000" is a word, and a tagged corpus may have any token as one.
    for variant in [query.strip()] if _is_known(scope, query.strip()) else map(str.strip, query.split(",")):
        whole = _is_known(scope, variant)
        words = [variant] if whole else [variant[a:b] for a, b in word_spans(variant[:2000], scope.language)]
        if words:
            variants[tuple(words if scope.case_sensitive else map(word_key, words))] = words
    if not variants:
        raise UnknownWordError(f'"{query}" holds no word. Punctuation and symbols are not indexed.')
    if sum(map(len, variants)) > _MOST_WORDS:
        raise QueryError(f"A query may have {_MOST_WORDS} words at most. To find a sentence, use `search`.")
    return list(variants.values())


def _is_known(scope: Scope, word: str) -> bool:
    return word_key(word) in scope.vocabulary


def _explain_absence(scope: Scope, query: str, variants: list[list[str]]) -> None:
    vocabulary = scope.vocabulary

    def known(word: str) -> bool:
        lemmas = vocabulary.lemmas_of(word_key(word)) if scope.lemma else ()
        return _is_known(scope, word) or any(map(vocabulary.forms_of, lemmas))

    if not any(all(map(known, words)) for words in variants):
        word = next(word for word in variants[0] if not known(word))
        near = ", ".join(f'"{spelling}"' for spelling in vocabulary.near_spellings(word_key(word)))
        raise UnknownWordError(f'"{word}" is not in the index.' + (f" Did you mean {near}?" if near else ""))


def _word(scope: Scope, typed: str, *, is_head: bool) -> UsageRanges:
    key, vocabulary = word_key(typed), scope.vocabulary
    words = [key]
    tests: list[FormTest] = []
    if scope.lemma:
        lemmas = vocabulary.lemmas_of(key)
        # "meeting" is the lemma of "meetings", although the dictionary takes it for a form of "meet".
        words = sorted({key, *(form for lemma in lemmas for form in vocabulary.forms_of(lemma))})
        # An untagged form is here because the dictionary says so.
        tests.append(lambda form: form.lemma in {"", *lemmas})
    if scope.case_sensitive:
        tests.append(lambda form: _same_case(form.written, typed))
    hits = usages_of(scope.snapshot, scope.timeline.selection, words, tests)
    if scope.pos and is_head:
        return hits.passing(scope.snapshot.kept(tag_test, scope.pos))
    return hits


def _same_case(form: str, typed: str) -> bool:
    if word_key(form) != word_key(typed):  # another inflection
        return (form[0].isupper(), form.isupper()) == (typed[0].isupper(), typed.isupper())
    return _capitals(form) == _capitals(typed)


def _capitals(text: str) -> list[bool]:
    return [letter.isupper() for letter in unicodedata.normalize("NFKC", text) if letter.isalpha()]


def _phrase(scope: Scope, words: list[str], query: str) -> UsageRanges:
    each = [_word(scope, word, is_head=place == len(words) - 1) for place, word in enumerate(words)]
    if len(each) == 1:
        return each[0]
    phrase = each[0].all()
    for hits, (before, after) in zip(each[1:], pairwise(words), strict=True):
        typed = re.search(rf"{re.escape(before)}(\W*){re.escape(after)}", query)
        joints = {"", typed[1].strip() if typed else ""}  # blanks, or the punctuation of "Mr. Speaker"
        following = hits.all()
        if not len(phrase) or not len(following):
            return UsageRanges.join(scope.snapshot, [])
        keys = following.positions(following.starts)
        ends = phrase.positions(phrase.ends)
        nearest = next_at_least(keys, ends)
        gaps = keys[nearest] - ends
        close = (gaps >= 0) & (gaps <= 16)
        phrase, following = phrase[close], following[nearest[close]]
        between = zip(phrase.sentences, phrase.ends.tolist(), following.starts.tolist(), strict=True)
        adjacent = np.array([text[a:b].strip() in joints for text, a, b in between], bool)
        phrase = phrase.extended_by(following)[adjacent]
    return UsageRanges.of(phrase)
