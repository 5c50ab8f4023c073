"""Options that several questions have."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Annotated

from wordrift.query.options import CLUSTERERS, DEFAULT_K, METHODS, Files, Option

MOST_ROWS = 20_000  # in one answer over HTTP


def method_option(names: Sequence[str]) -> Option:
    return Option(f"One of: {', '.join(names)}. The first is the default.", "NAME")


LIMIT = Option("How many to give.", low=0, served=MOST_ROWS, unset="all")
TOP = replace(LIMIT, alias="top")
Limit = Annotated[int | None, LIMIT]
Top = Annotated[int | None, TOP]
Offset = Annotated[int, Option("How many to pass over first.", low=0, served=10**12)]
Period = Annotated[str | None, Option("Keep to one of the periods, such as 1850s.", "LABEL")]
MinCount = Annotated[int, Option("Usages that each side of a comparison needs.", low=1, high=100_000)]
DriftMethod = Annotated[str | None, method_option(METHODS)]
ClusterMethod = Annotated[str | None, method_option(CLUSTERERS)]
K = Annotated[int | None, Option("Clusters for k-means.", low=1, high=1000, served=50, unset=str(DEFAULT_K))]
ClusterK = Annotated[
    int | None,
    Option("How many clusters.", low=1, high=1000, served=50, unset=f"as many as there are; {DEFAULT_K} for k-means"),
]
Norms = Annotated[
    Files, Option("Concreteness norms: a published file, or [LANGUAGE:][LOW-HIGH:]FILE. May be repeated.", "FILE")
]
