"""Which language a text, or a sample of a corpus, is in."""

from collections import Counter
from collections.abc import Sequence
from functools import cache
from typing import Any, NamedTuple

import regex

from wordrift.errors import CorpusError

# The identifier tells these apart, but they share a model and their rules for words. Lemmas know Bokmål as "nb".
_READ_AS = {"wuu": "zh", "yue": "zh", "ary": "ar", "arz": "ar", "hbo": "he", "no": "nb"}
_NOT_A_LANGUAGE = "zxx"
_WORD = regex.compile(r"[\p{L}\p{M}'’]+")
_SURE = 0.8  # probability
_MAIN_SHARE = 0.9  # of the sample; the rest may be quotations and the identifier's slips
_STRAY_BYTES = 40  # less foreign text than a sentence makes no corpus mixed
_FEW_WORDS = 30  # distinct ones
_ADVICE = "Name it with --language, as in --language en"


class Identified(NamedTuple):
    code: str
    evidence: str  # for the user
    is_assumed: bool = False


class _Guess(NamedTuple):
    best: str
    probability: float
    english: float  # the probability of English

    @property
    def language(self) -> str | None:
        """English is the default, so it need only be the likeliest."""
        is_sure = self.probability >= _SURE and self.best != _NOT_A_LANGUAGE
        return self.best if is_sure or self.best == "en" else None

    @property
    def allows_english(self) -> bool:
        """A few words fit many languages a little. English stands until another clearly fits better."""
        return self.english >= 0.05 or (self.english >= 0.003 and self.probability < 0.4)


def language_name(code: str) -> str:
    from babel import Locale

    return f"{Locale('en').languages.get(code, code)} ({code})"


def likely_language(text: str) -> str | None:
    """None where the text is neither clearly in one language nor too short to rule out English."""
    words = _distinct_words(text)
    guess = _guess(words)
    return guess.language or ("en" if len(words) < _FEW_WORDS and guess.allows_english else None)


def identify(passages: Sequence[str]) -> Identified:
    """The language of a corpus, from passages spread over it. A mixed or unclear sample is an error."""
    # Bytes are a fairer measure than characters, of which Chinese needs few.
    sizes: Counter[str | None] = Counter()
    for passage in passages:
        sizes[_guess(_distinct_words(passage)).language] += len(passage.encode())
    unclear = sizes.pop(None, 0)
    found = [(code, count) for code, count in sizes.most_common() if code]
    clear = sizes.total()
    if clear <= unclear:
        return _identify_as_one(" ".join(passages))
    main, count = found[0]
    if count < _MAIN_SHARE * clear and clear - count >= _STRAY_BYTES:
        shares = ", ".join(f"{count / clear:.0%} {language_name(code)}" for code, count in found[:3])
        raise CorpusError(
            f"The corpus mixes languages: a sample is {shares}. "
            f"Index each apart, or name the one to read all of it as, with --language {main}."
        )
    share = "" if count > 0.99 * clear else f"{count / clear:.0%} of "
    return Identified(main, f"found in {share}a sample")


def _identify_as_one(text: str) -> Identified:
    """For documents that are each too short to tell."""
    words = _distinct_words(text)
    if not words:
        raise CorpusError(f"The corpus's language is unclear, because a sample of it has no words. {_ADVICE}.")
    code = likely_language(text)
    if code is None:
        raise CorpusError(f"The corpus's language is unclear from a sample of it. {_ADVICE}.")
    if _guess(words).language is None:
        return Identified(code, "assumed, with too few words to tell", is_assumed=True)
    return Identified(code, "found in a sample")


def _distinct_words(text: str) -> list[str]:
    """Numbers say nothing of the language, and a word says no more for being repeated."""
    return list(dict.fromkeys(_WORD.findall(text)))


def _guess(words: Sequence[str]) -> _Guess:
    probabilities: dict[str, float] = {}
    for label, probability in _identifier().rank(" ".join(words)):
        code = _READ_AS.get(label, label)
        probabilities[code] = probabilities.get(code, 0.0) + probability
    best = max(probabilities, key=probabilities.__getitem__)
    return _Guess(best, probabilities[best], probabilities["en"])


@cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
