"""A word's history in one sentence that can be quoted: whether it changed, when, into what, and how surely."""

from dataclasses import dataclass

from wordrift.query.change.drift import Drift, drifts
from wordrift.query.change.kinds import was_and_became
from wordrift.query.change.measuring.comparison import MEASURABLE, compare
from wordrift.query.change.measuring.contrast import SIGNIFICANT
from wordrift.query.change.measuring.methods import Method
from wordrift.query.change.measuring.setting import Setting
from wordrift.query.lookup import find
from wordrift.query.results import Result
from wordrift.query.scope import Scope

_STRONG, _LEAST_SHOWN = 0.01, 0.001


@dataclass
class Summary(Result):
    word: str
    sentence: str
    was: str | None  # as in a ranking
    became: str | None
    notes: list[str]


def summary(scope: Scope, word: str, method: Method, min_count: int) -> Summary:
    (drift,) = drifts(scope, [word], method, min_count, brief=True)
    claim, was, became = str(drift.verdict).removesuffix("."), None, None
    setting, is_sure = Setting(scope, method, min_count), drift.p is not None and drift.p < SIGNIFICANT
    is_measurable = (drift.score or 0) - (drift.null_score or 0) >= MEASURABLE
    if is_sure and is_measurable and (comparison := compare(setting, find(setting.scope, word))):
        was, became = (None, None) if comparison.is_slight else was_and_became(word, comparison)
    if was and became:
        # Between groups, the verdict names the later one first.
        is_grouped = drift.compared == "groups" and drift.permuted != "passage"
        claim += f', more as "{became}" and less as "{was}"' if is_grouped else f', from "{was}" towards "{became}"'
    return Summary(word, f"{claim} ({_evidence(drift, is_sure=is_sure)}).", was, became, drift.notes)


def _evidence(drift: Drift, *, is_sure: bool) -> str:
    p = drift.p or 0.0
    figure = f"p < {_LEAST_SHOWN}" if p < _LEAST_SHOWN else f"p = {p:.2g}"
    strength = "weak" if drift.permuted == "passage" else "strong" if p < _STRONG else "moderate"
    return f"{strength} evidence: {figure}" if is_sure else figure
