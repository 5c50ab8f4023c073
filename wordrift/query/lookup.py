"""From what a user types to its usages: a word, a lemma, spelling variants, a wildcard or a phrase."""

import unicodedata
from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from wordrift.compute.arrays import next_at_least
from wordrift.corpus.text.markup import may_hold_markup, without_markup
from wordrift.corpus.text.words import format_1_key, word_key
from wordrift.errors import QueryError, TooFewUsagesError, UnknownWordError, counted
from wordrift.query.grammar.flags import flags
from wordrift.query.grammar.tags import tag_test
from wordrift.query.query_text import WILDCARD, Wording, variants, wildcard_test
from wordrift.query.scope import Scope, unfiltered
from wordrift.stats.samples import pair_keys
from wordrift.store.reading.by_word import FormTest, usages_of
from wordrift.store.reading.ranges import UsageRanges
from wordrift.store.reading.usages import Usages

_MOST_MATCHES = 20_000  # words that fit one wildcard
_WIDEST_JOINT, _WIDEST_RUBY = 16, 80  # characters between the words of a phrase


def find(scope: Scope, query: str) -> UsageRanges:
    """The usages within the scope, which may be none. A word that the index lacks is an error."""
    wordings = [wording for each in _variants(scope, query).values() for wording in each]
    hits = UsageRanges.join(scope.snapshot, [_phrase(scope, wording) for wording in wordings])
    plain_keys = {word_key(each.words[0]) for each in wordings if each.marks == ("", "")}
    may_overlap = scope.lemma or WILDCARD in query or len(plain_keys) < len(wordings)
    if len(wordings) > 1 and may_overlap and hits.total:
        usages = hits.all()
        hits = UsageRanges.of(usages[np.unique(usages.rows, return_index=True)[1]])
    if not hits.total and all(_unknown_words(scope, wording) for wording in wordings):
        word = _unknown_words(scope, wordings[0])[0]
        near = ", ".join(f'"{spelling}"' for spelling in scope.vocabulary.near_spellings(word_key(word)))
        raise UnknownWordError(f'"{word}" is not in the index.' + (f" Did you mean {near}?" if near else ""))
    return _without_names(scope, refine(scope, hits), partial(find, query=query))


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
    return _without_names(scope, refine(scope, _word(scope, word, is_head=True)), partial(find_key, word=word))


def flags_of(scope: Scope, query: str, hits: UsageRanges, usages: Usages) -> list[str | None]:
    """For some of `hits`, which are `find(scope, query)`. No filter moves a flag."""
    whole = unfiltered(scope)
    return flags(whole, hits if scope == whole else find(whole, query), usages) if len(usages) else []


def refine(scope: Scope, hits: UsageRanges) -> UsageRanges:
    """Without those that the user excluded."""
    excluded = scope.excluded_rows
    if hits.starts.shape[1] > 1 and scope.edits.excluded:
        phrases, gone = hits.all(), scope.excluded_phrases
        keys, gone_keys = (pair_keys(each.rows.astype(np.uint64), each.members[:, -1]) for each in (phrases, gone))
        is_gone = np.isin(keys, gone_keys)
        hits = UsageRanges.of(phrases[~is_gone & ~np.isin(phrases.members, excluded).any(1)])
    elif len(excluded) and hits.total:
        firsts = hits.starts[:, 0]
        touched = np.searchsorted(excluded, firsts) < np.searchsorted(excluded, firsts + hits.sizes)
        usages = hits.where(touched).all()
        kept = UsageRanges.of(usages[~np.isin(usages.rows, excluded)])
        hits = UsageRanges.join(scope.snapshot, [hits.where(~touched), kept])
    return hits


def coverage_notes(scope: Scope, query: str) -> list[str]:
    """What an answer about this word does not count."""
    notes, listed = [], scope.snapshot.settings.words or ()
    typed = _variants(scope, query)
    for variant, wordings in typed.items():
        if all(_unknown_words(scope, wording) for wording in wordings):
            notes.append(f'"{variant}" is not in the index.')
        elif wordings[0].has_outer_marks:
            notes.append(f'Only usages with the punctuation of "{variant}" are counted.')
    if not all(word_key(variant) in listed for variant in typed):
        notes += word_list_notes(scope, f'usages of "{query}" may be missing')
    if scope.exclude_names:
        hits = find(with_names := replace(scope, exclude_names=False), query)
        found = Counter(flags_of(with_names, query, hits, hits.all()))
        notes.append(
            f'--exclude-names left out {hits.total - found[None]:,} of {counted(hits.total, "usage")} of "{query}": '
            f"{found['name']:,} in names and {found['phrase']:,} in fixed phrases."
        )
    return notes


def word_list_notes(scope: Scope, effect: str) -> list[str]:
    """What it does to an answer that the index was made with --words, if it was."""
    is_partial = scope.snapshot.settings.words is not None
    return [f"This index holds only sentences with its --words, so {effect}."] * is_partial


def _without_names(scope: Scope, hits: UsageRanges, find_in: Callable[[Scope], UsageRanges]) -> UsageRanges:
    if not (scope.exclude_names and hits.total):
        return hits
    whole, usages = unfiltered(scope), hits.all()
    return UsageRanges.of(usages[np.array([flag is None for flag in flags(whole, find_in(whole), usages)])])


def _variants(scope: Scope, query: str) -> dict[str, list[Wording]]:
    return variants(query, scope.language, partial(_is_known, scope))


def _is_known(scope: Scope, word: str) -> bool:
    return word_key(word) in scope.vocabulary or format_1_key(word) in scope.vocabulary


def _unknown_words(scope: Scope, wording: Wording) -> list[str]:
    return [word for word in wording.words if not any(key in scope.vocabulary for key in _keys(scope, word)[0])]


def _is_wildcard(scope: Scope, typed: str) -> bool:
    return WILDCARD in typed and not _is_known(scope, typed)


def _keys(scope: Scope, typed: str) -> tuple[list[str], set[str]]:
    """The words of the vocabulary that a typed word stands for, and with --lemma its lemmas."""
    vocabulary = scope.vocabulary
    if _is_wildcard(scope, typed):
        pattern = word_key(typed)
        keys = set(filter(wildcard_test(pattern), vocabulary.starting_with(pattern.partition(WILDCARD)[0])))
        if len(keys) > _MOST_MATCHES:
            raise QueryError(f'"{typed}" fits {len(keys):,} words; the limit is {_MOST_MATCHES:,}. Add letters.')
    else:
        keys = {word_key(typed), format_1_key(typed)}
    lemmas = {lemma for key in keys for lemma in vocabulary.lemmas_of(key)} if scope.lemma else set()
    return sorted(keys.union(*map(vocabulary.forms_of, lemmas))), lemmas


def _word(scope: Scope, typed: str, *, is_head: bool) -> UsageRanges:
    words, lemmas = _keys(scope, typed)
    tests: list[FormTest] = []
    if scope.lemma:
        # An untagged form is here because the dictionary says so.
        tests.append(lambda form: not form.lemma or form.lemma in lemmas)
    if scope.case_sensitive and _is_wildcard(scope, typed):
        fits = wildcard_test(typed)
        tests.append(lambda form: bool(fits(form.written)))
    elif scope.case_sensitive:
        tests.append(lambda form: _same_case(form.written, typed))
    hits = usages_of(scope.snapshot, scope.timeline.selection, words, tests)
    if scope.pos and is_head:
        return hits.passing(scope.snapshot.kept(tag_test, scope.pos))
    return hits


def _same_case(form: str, typed: str) -> bool:
    if word_key(form) != word_key(typed):  # another inflection
        return (form[0].isupper(), form.isupper()) == (typed[0].isupper(), typed.isupper())
    return _capitals(without_markup(form).text) == _capitals(typed)


def _capitals(text: str) -> list[bool]:
    return [letter.isupper() for letter in unicodedata.normalize("NFKC", text) if letter.isalpha()]


def _phrase(scope: Scope, wording: Wording) -> UsageRanges:
    words, marks = wording
    each = [_word(scope, word, is_head=place == len(words) - 1) for place, word in enumerate(words)]
    if len(each) == 1 and not wording.has_outer_marks:
        return each[0]
    if not all(hits.total for hits in each):
        return UsageRanges.join(scope.snapshot, [])
    widest = _WIDEST_JOINT if "".join(words).isascii() else _WIDEST_RUBY
    phrase = each[0].all()
    for hits, mark in zip(each[1:], marks[1:], strict=False):
        joints = {mark, mark.removeprefix(".")}  # "Mr. Speaker" is also written without its stop
        following = hits.all()
        if not len(phrase):
            return UsageRanges.join(scope.snapshot, [])
        keys = following.positions(following.starts)
        ends = phrase.positions(phrase.ends)
        nearest = next_at_least(keys, ends)
        gaps = keys[nearest] - ends
        close = (gaps >= 0) & (gaps <= widest)
        phrase, following = phrase[close], following[nearest[close]]
        between = zip(phrase.sentences, phrase.ends.tolist(), following.starts.tolist(), strict=True)
        adjacent = np.array([_is_joint(text, start, end, joints) for text, start, end in between], bool)
        phrase = phrase.extended_by(following)[adjacent]
    if wording.has_outer_marks and len(phrase):
        places = zip(phrase.sentences, phrase.starts.tolist(), phrase.ends.tolist(), strict=True)
        fitting = [
            text[:start].rstrip().endswith(marks[0]) and text[end:].lstrip().startswith(marks[-1])
            for text, start, end in places
        ]
        phrase = phrase[np.array(fitting, bool)]
    return UsageRanges.of(phrase)


def _is_joint(text: str, start: int, end: int, joints: set[str]) -> bool:
    between = text[start:end].strip()
    if between in joints:
        return True
    # Ruby is known by the character before it.
    return may_hold_markup(between) and without_markup(text[start - 1 : end]).text[1:].strip() in joints
