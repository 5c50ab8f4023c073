"""Bounds on what is held in memory at once, and the ways a reader gives up."""

from wordrift.errors import CorpusError

RECORD_CHARACTERS = 64_000_000  # a line, cell, JSON record or XML paragraph; text files have no limit
NESTING = 200
DECOMPRESSION_RATIO = 200
FREE_BYTES = 32_000_000  # below this size any ratio is harmless
SHEET_CELLS = 50_000_000  # a sheet is held as a full rectangle


class UnusableFileError(CorpusError):
    """A file that holds no dated text. It is reported, and the other files are still read."""

    def __init__(self, source: str, reason: str) -> None:
        super().__init__(source, reason)
        self.source, self.reason = source, reason

    def __str__(self) -> str:
        return f"{self.source}: {self.reason}."


def too_long(source: str) -> CorpusError:
    return CorpusError(
        f"{source}: a line or record is past the limit of {RECORD_CHARACTERS:,} characters. "
        "Save longer documents as text files."
    )


def too_deep(source: str) -> CorpusError:
    return CorpusError(f"{source}: nested past the limit of {NESTING} levels.")


def check_ratio(source: str, packed: int, unpacked: int) -> None:
    if unpacked > max(FREE_BYTES, packed * DECOMPRESSION_RATIO):
        raise CorpusError(
            f"{source}: it unpacks to more than {DECOMPRESSION_RATIO} times its size, which is the limit. "
            "If you trust it, unpack it first."
        )
