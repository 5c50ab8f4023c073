"""Words that carry grammar more than meaning."""

from wordrift.query.scope import Scope

_ENGLISH = frozenset(
    """
    a an the this that these those some any no every each either neither all both such another other much many
    more most less least few several own same i me my mine we us our ours you your yours he him his she her hers it
    its they them their theirs myself ourselves yourself himself herself itself themselves one who whom whose which
    what whatever whoever whichever where when whenever wherever why how however am is are was were be been being
    have has had having do does did shall should will would may might must can could ought cannot not n't 's 'll 're
    've 'd 'm don't doesn't didn't isn't won't can't and or but nor so yet if unless whether because although though
    while whilst whereas as than then thus therefore hence also too very only even just there here of in on at by
    for with without within from to into onto upon about above across after against along among amongst around
    before behind below beneath beside besides between beyond despite down during except off out over per since
    through throughout till toward towards under until up via
    """.split()
)
# Elsewhere, frequency tells: few content words make up this much of a corpus of any size.
_SHARE, _LEAST_COUNT = 0.002, 100


def is_function_word(scope: Scope, word: str) -> bool:
    if scope.language == "en":
        return word in _ENGLISH
    return scope.state.vocabulary.count(word) > max(_LEAST_COUNT, _SHARE * scope.snapshot.rows)
