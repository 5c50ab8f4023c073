"""What a comparison comes to in words, and what a reader should know beside it."""

import numpy as np

from wordrift.compute.arrays import Ints
from wordrift.errors import counted
from wordrift.query.change.discoveries import DISCOVERY
from wordrift.query.change.measuring.comparison import MEASURABLE, Comparison, When
from wordrift.query.change.measuring.contrast import EARLIER, LATER
from wordrift.query.change.measuring.scoring import MethodScoring
from wordrift.query.change.measuring.setting import Setting


def verdict(word: str, comparison: Comparison, when: When) -> str:
    setting, earlier, later = comparison.setting, comparison.name(EARLIER), comparison.name(LATER)
    is_time = setting.chronology.is_time
    if not comparison.is_testable:
        return f'There is too little evidence to tell whether "{word}" {"changed" if is_time else "differs by group"}.'
    if not comparison.is_sure:
        finding = "change" if is_time else "difference between the groups"
        if comparison.is_slight:
            return f'"{word}" shows no more {finding} than chance would.'
        return f'"{word}" shows no sure {finding}: it scores above chance, but that could be luck.'
    is_measurable = comparison.excess >= MEASURABLE
    slightly = " slightly" if comparison.is_slight or not is_measurable else ""
    if setting.by_passage:
        claim = f'"{word}" differs{slightly} between the texts of {earlier} and those of {later}'
    elif not is_time:
        claim = f'"{word}" is used{slightly} differently in {later} than in {earlier}'
    elif when.changed_by is None:
        claim = f'"{word}" changed{slightly} from {earlier} to {later}'
    else:
        claim = f'"{word}" changed{slightly} between {when.changed_after} and {when.changed_by}'
        claim += f", and back between {when.ended_after} and {when.ended_by}" if when.ended_by else ""
    if not is_measurable:
        return f"{claim}: the usages can be told apart, but by less than the score can measure."
    return f"{claim}."


def notes_on_units(setting: Setting, has_found: bool) -> list[str]:
    if setting.by_passage:
        cause = "" if setting.asked.unit == "passage" else "There are too few documents to permute. "
        claim = "the language changed" if setting.chronology.is_time else "the groups' language does"
        return [f"{cause}Passages were permuted, so a small p shows that these texts differ, not that {claim}."]
    if (authors := setting.authors) is None:
        return []
    if authors.are_enough:
        return [
            f"The {authors.count:,} values of {authors.column} were permuted, not the documents, so that personal "
            "habits do not count. --unit document overrides that."
        ]
    habits = (
        f"Documents were permuted, since {authors.column} has too few values ({authors.count:,}) to be the unit. "
        f"Personal habits can then give a small p; --unit {authors.column} rules them out."
    )
    return [habits] * has_found


def notes_on_method(comparison: Comparison) -> list[str]:
    notes, scoring, setting = [], comparison.scoring, comparison.setting
    if not isinstance(scoring, MethodScoring):
        return []
    counts = comparison.counts
    if setting.method.published and len(scoring.measured.vectors) < counts[counts >= setting.min_count].sum():
        notes.append(f"All usages would not fit in memory, so {setting.method.max_usages:,} were sampled.")
    if scoring.measured.grouping is not None and not scoring.measured.grouping.converged:
        notes.append("Affinity propagation did not converge, so its clusters may be degenerate.")
    return notes


def why_untestable(word: str, comparison: Comparison) -> str:
    sample, sides = comparison.sample, f"{comparison.name(EARLIER)} and {comparison.name(LATER)}"
    of_usages = comparison.contrast.sides[sample.moments]
    earlier, later = map(len, comparison.sides)
    with_repeats, without = (
        min(len(np.unique(sample.units[side])) for side in each)
        for each in ([of_usages == EARLIER, of_usages == LATER], comparison.sides)
    )
    if with_repeats > without:
        return (
            f'The usages of "{word}" repeat the same sentences, which count once. That leaves {earlier:,} and '
            f"{later:,} in {sides}, too few for p to be small."
        )
    return (
        f'"{word}" comes from too few {comparison.setting.permuted}s in {sides} to set aside their own quirks, '
        f"so p cannot be small. Try {_more_text(comparison.setting)}."
    )


def shortfall(word: str, setting: Setting, counts: Ints, moments: Ints) -> str:
    """Why a word has no comparison, from its usages in each period and in each moment."""
    scope, min_count = setting.by_period, setting.min_count
    shown = sorted(np.argsort(-counts, kind="stable")[: np.clip(np.count_nonzero(counts), 1 + (len(counts) == 2), 4)])
    others = (f"{counts[period]:,} in {scope.labels[period]}" for period in shown[1:])
    have = " and ".join([f"{counted(counts[shown[0]], 'usage')} in {scope.labels[shown[0]]}", *others])
    rest = f" (and {counts.sum() - counts[shown].sum():,} elsewhere)" if counts.sum() > counts[shown].sum() else ""
    shape = "pair" if setting.method.published else setting.chronology.shape
    one_side = moments if shape == "groups" else np.cumsum(moments)
    are_repeats = not setting.method.published and (np.minimum(one_side, moments.sum() - one_side) >= min_count).any()
    need = f"{min_count} in different sentences" if are_repeats else str(min_count)
    where = {
        "pair": f"in each of two {setting.chronology.compared}",
        "groups": "in one group, and as many in the rest",
        "sequence": "before some date, and as many after it",
    }[shape]
    advice = _more_text(setting) if len(moments) > 1 else "--periods that divide the corpus"
    lemma = "" if scope.lemma else ", --lemma to include its inflections"
    return " ".join(
        [
            f'"{word}" has {have}{rest}; drift needs {need} {where}.',
            f"Try {advice}{lemma}, or a lower --min-count.",
            *scope.timeline.notes,
        ]
    )


def why_nothing_passes(setting: Setting, least_p: float, words: int, is_all_repeats: bool) -> str:
    if is_all_repeats:
        return "This ranking could not have found a word: the documents repeat the same sentences, which count once."
    is_by_document = setting.permuted == "document"
    other_unit = "" if setting.by_passage else f", or the weaker --unit {'passage' if is_by_document else 'document'}"
    return (
        f"This ranking could not have found a word on its own evidence: there are too few {setting.permuted}s. "
        f"p cannot go below {least_p:.2g}, and one word among {words:,} needs {DISCOVERY / words:.2g} to pass the "
        f"correction. Try {_more_text(setting)}{other_unit}."
    )


def _more_text(setting: Setting) -> str:
    return "wider --periods" if setting.chronology.is_time else "larger groups"
