"""From what a user types to its usages: a word, a lemma, spelling variants, or a phrase."""

import re
import unicodedata
from collections.abc import Callable
from fnmatch import fnmatchcase
from itertools import pairwise

import numpy as np

from wordrift.compute.arrays import Array, next_at_least
from wordrift.corpus.text.words import word_key, word_spans
from wordrift.errors import QueryError, TooFewUsagesError, UnknownWordError
from wordrift.query.hits import Hits
from wordrift.query.scope import Scope
from wordrift.query.usage_set import UsageSet
from wordrift.store.segment import Segment

_MOST_WORDS = 32
FormTest = Callable[[Segment, int], bool]


def find(scope: Scope, query: str) -> Hits:
    """The usages within the scope, which may be none. A word that the index lacks is an error."""
    variants = _variants(scope, query)
    hits = Hits.join(scope.snapshot, [_phrase(scope, words, query) for words in variants])
    if len(variants) > 1 and (scope.lemma or any(len(words) > 1 for words in variants)):
        usages = hits.all()  # variants may overlap
        hits = Hits.of(usages[np.unique(usages.rows, return_index=True)[1]])
    if not hits.total:
        _explain_absence(scope, query, variants)
    return refine(scope, hits)


def find_some(scope: Scope, query: str, period: str | None = None) -> Hits:
    """Like `find`, for questions that mean nothing without a usage."""
    hits = find(scope, query)
    if period is not None:
        hits = hits.where(hits.periods == scope.period_number(period))
    if not hits.total:
        raise TooFewUsagesError(f'"{query}" has 0 usages within these periods and filters. Try wider ones.')
    return hits


def find_key(scope: Scope, word: str) -> Hits:
    """The usages of an entry of the vocabulary, or of a lemma."""
    return refine(scope, _word(scope, word, is_head=True))


def refine(scope: Scope, hits: Hits) -> Hits:
    excluded = scope.state.excluded_rows
    if len(excluded) and hits.total:
        firsts = hits.starts[:, 0]
        touched = np.searchsorted(excluded, firsts) < np.searchsorted(excluded, firsts + hits.sizes)
        usages = hits.where(touched).all()
        hits = Hits.join(scope.snapshot, [hits.where(~touched), Hits.of(usages[~np.isin(usages.rows, excluded)])])
    if scope.exclude_names and hits.total:
        from wordrift.query.flags import flags

        usages = hits.all()
        hits = Hits.of(usages[np.array([flag is None for flag in flags(scope, hits, usages)])])
    return hits


def coverage_notes(scope: Scope, query: str) -> list[str]:
    listed = scope.snapshot.settings.words
    if listed is None or all(word_key(variant.strip()) in listed for variant in query.split(",")):
        return []
    return [f'This index holds only sentences with its --words, so usages of "{query}" may be missing.']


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
    key = word_key(word)
    return any(segment.find(key) is not None for segment in scope.snapshot.segments)


def _explain_absence(scope: Scope, query: str, variants: list[list[str]]) -> None:
    vocabulary = scope.state.vocabulary

    def known(word: str) -> bool:
        lemmas = vocabulary.lemmas_of(word_key(word)) if scope.lemma else ()
        return _is_known(scope, word) or any(map(vocabulary.forms_of, lemmas))

    if not any(all(map(known, words)) for words in variants):
        word = next(word for word in variants[0] if not known(word))
        near = ", ".join(f'"{spelling}"' for spelling in vocabulary.near_spellings(word_key(word)))
        raise UnknownWordError(f'"{word}" is not in the index.' + (f" Did you mean {near}?" if near else ""))
    if scope.pos:
        _check_tag(scope, scope.pos)


def forms_tagged(scope: Scope, segment: Segment) -> Array:
    """Which of a segment's forms have the scope's part of speech."""
    _check_tag(scope, str(scope.pos))
    tags = segment.tables["forms"]["pos"].combine_chunks().dictionary_encode()
    fitting = [number for number, tag in enumerate(tags.dictionary.to_pylist()) if _tag_fits(tag, str(scope.pos))]
    return np.isin(np.asarray(tags.indices), fitting)


def _check_tag(scope: Scope, wanted: str) -> None:
    tags = {tag for s in scope.snapshot.segments for tag in s.tables["forms"]["pos"].unique().to_pylist()} - {""}
    if not tags:
        raise QueryError("--pos needs a corpus with part-of-speech tags, and this one has none.")
    if not any(_tag_fits(tag, wanted) for tag in tags):
        raise QueryError(f'--pos: no word is tagged "{wanted}". The tags are {", ".join(sorted(tags)[:60])}.')


def _tag_fits(tag: str, wanted: str) -> bool:
    return any(fnmatchcase(tag.lower(), pattern.strip()) for pattern in wanted.lower().split(","))


def _word(scope: Scope, typed: str, *, is_head: bool) -> Hits:
    key, vocabulary = word_key(typed), scope.state.vocabulary
    words = [key]
    tests: list[FormTest] = []
    if scope.lemma:
        lemmas = vocabulary.lemmas_of(key)
        # "meeting" is the lemma of "meetings", although the dictionary takes it for a form of "meet".
        words = sorted({key, *(form for lemma in lemmas for form in vocabulary.forms_of(lemma))})
        # An untagged form is here because the dictionary says so.
        tests.append(lambda segment, form: segment.strings("forms", "lemma")[form] in {"", *lemmas})
    if scope.pos and is_head:
        tests.append(lambda segment, form: _tag_fits(segment.strings("forms", "pos")[form], str(scope.pos)))
    if scope.case_sensitive:
        tests.append(lambda segment, form: _same_case(segment.strings("forms", "form")[form], typed))
    found = [_ranges(scope, number, word, tests) for word in words for number in range(len(scope.snapshot.segments))]
    return Hits.join(scope.snapshot, [hits for hits in found if hits is not None])


def _same_case(form: str, typed: str) -> bool:
    if word_key(form) != word_key(typed):  # another inflection
        return (form[0].isupper(), form.isupper()) == (typed[0].isupper(), typed.isupper())
    cases = ([c.isupper() for c in unicodedata.normalize("NFKC", text) if c.isalpha()] for text in (form, typed))
    return next(cases) == next(cases)


def _ranges(scope: Scope, number: int, word: str, tests: list[FormTest]) -> Hits | None:
    snapshot, view = scope.snapshot, scope.view
    segment = snapshot.segments[number]
    if (place := segment.find(word)) is None:
        return None
    first, stop = segment.word_rows[place : place + 2].tolist()
    bounds, periods = view.stretches[number]
    edges = segment.numbers("usages", "sentence")[first:stop].searchsorted(bounds)
    sizes = edges[1:] - edges[:-1]
    kept = (sizes > 0) & view.lists(periods)
    hits = Hits(snapshot, edges[:-1][kept, None] + (snapshot.bases[number] + first), sizes[kept], periods[kept])
    if tests:
        forms = range(*segment.word_forms[place : place + 2])
        passes = np.array([all(test(segment, form) for test in tests) for form in forms])
        if not passes.all():
            usages = hits.all()
            return Hits.of(usages[passes[usages.places("forms") - forms.start]])
    return hits


def _phrase(scope: Scope, words: list[str], query: str) -> Hits:
    each = [_word(scope, word, is_head=place == len(words) - 1) for place, word in enumerate(words)]
    if len(each) == 1:
        return each[0]
    phrase = each[0].all()
    for hits, (before, after) in zip(each[1:], pairwise(words), strict=True):
        typed = re.search(rf"{re.escape(before)}(\W*){re.escape(after)}", query)
        joints = {"", typed[1].strip() if typed else ""}  # blanks, or the punctuation of "Mr. Speaker"
        following = hits.all()
        if not len(phrase) or not len(following):
            return Hits.join(scope.snapshot, [])
        keys = _positions(following, following.starts)
        ends = _positions(phrase, phrase.ends)
        nearest = next_at_least(keys, ends)
        gaps = keys[nearest] - ends
        close = (gaps >= 0) & (gaps <= 16)
        phrase, following = phrase[close], following[nearest[close]]
        between = zip(phrase.sentences, phrase.ends.tolist(), following.starts.tolist(), strict=True)
        adjacent = np.array([text[a:b].strip() in joints for text, a, b in between], bool)
        phrase = UsageSet(scope.snapshot, np.column_stack([phrase.members, following.rows]), phrase.periods)[adjacent]
    return Hits.of(phrase)


def _positions(usages: UsageSet, characters: Array) -> Array:
    """Numbers that differ by the distance in characters within a sentence, and by far more across two."""
    positions: Array = usages.segments << 48 | usages.places("sentences").astype(np.int64) << 24 | characters
    return positions
