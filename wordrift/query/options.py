"""How an option is declared, and the options and names that questions share. `--help` reads this: no NumPy here."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Annotated, Any, TypedDict

from wordrift.errors import QueryError

MIN_COUNT = 10
DEFAULT_K = 5
# The names in the registries of clusters/, change/ and concreteness/. The first is the default.
CLUSTERERS = ("linkage", "kmeans", "affinity", "two-stage-kmeans", "two-stage-affinity")
SCREENS = ("variation", "variation-by-period", "averaging", "averaging-by-period")
METHODS = ("default", "matching", "pairwise", "nearest", "prototypes", *SCREENS, *CLUSTERERS)
KINDS = ("meaning", "part-of-speech", "name", "phrase", "function", "number", "abbreviation")
SOURCES = ("index", "mask", "both")
CONCRETENESS_METHODS = ("default", "stored", "norms", "target-norm", "sentence-norm", "centroids", "transformer")

File = str | os.PathLike[str]  # a parameter of this type is never served over HTTP
Files = File | Sequence[File]


@dataclass(frozen=True)
class Option:
    """What `Annotated` adds to a parameter's type and default."""

    help: str | None = None
    metavar: str | None = None
    alias: str | None = None  # a second flag; for an argument, its name in an address
    choices: tuple[str, ...] = ()
    low: int | None = None
    high: int | None = None
    served: int | None = None  # the most that a request over HTTP may ask for
    unset: str | None = None  # what a default of None means, for the help
    default: Any = None  # only of a shared option, since a TypedDict has no defaults

    def check(self, name: str, value: Any) -> None:
        if value is None:
            return
        flag = f"--{name.replace('_', '-')}"
        if self.choices and value not in self.choices:
            raise QueryError(f'There is no {name} "{value}". {flag} takes {", ".join(self.choices)}.')
        if self.low is not None and self.high is not None and not self.low <= value <= self.high:
            raise QueryError(f"{flag} must be from {self.low:,} to {self.high:,}.")
        if self.low is not None and value < self.low:
            raise QueryError(f"{flag} cannot be {f'below {self.low:,}' if self.low else 'negative'}.")


class Options(TypedDict, total=False):
    """The shared options. Each is also a field of `Scope`."""

    periods: Annotated[
        str | None,
        Option("decade, year, quarter, month, 25y, by:COLUMN[=A+B,C], or ranges such as 1810-1860,1960-2010.", "SPEC"),
    ]
    where: Annotated[
        str | Sequence[str] | Mapping[str, object],
        Option("Keep to documents with this metadata; != for without. May be repeated.", "COLUMN=VALUE", default=()),
    ]
    lemma: Annotated[bool, Option("Include all inflected forms.", default=False)]
    pos: Annotated[str | None, Option("Keep to a part of speech: NOUN, VERB,ADJ, or a corpus's own 'nn*'.", "TAG")]
    case_sensitive: Annotated[bool, Option("Match capitals as typed.", default=False)]
    exclude_names: Annotated[bool, Option("Leave out usages inside names and fixed phrases.", default=False)]
    unit: Annotated[
        str | None,
        Option("Permute by document, by passage, or by a metadata column.", "COLUMN"),
    ]
    seed: Annotated[int, Option("Seed for all sampling.", low=0, high=2**32 - 1, default=0)]


SHARED: dict[str, Option] = {name: hint.__metadata__[0] for name, hint in Options.__annotations__.items()}
DEFAULTS: dict[str, Any] = {name: option.default for name, option in SHARED.items()}


def shared_of(arguments: Mapping[str, Any]) -> Any:
    """The shared options among a question's arguments."""
    return {name: value for name, value in arguments.items() if name in SHARED}
