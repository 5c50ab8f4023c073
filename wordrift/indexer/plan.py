"""What indexing a corpus will take."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Plan:
    """All but the documents are estimates."""

    documents: int
    words: int
    device: str
    precision: str
    seconds: float
    disk_bytes: int  # at the peak
