"""Corpus text made harmless for a terminal."""

_CONTROLS = (*range(0x20), *range(0x7F, 0xA0), 0x2028, 0x2029, *range(0x202A, 0x202F), *range(0x2066, 0x206A))
_BLANKS = dict.fromkeys(_CONTROLS, " ")


def printable(text: str) -> str:
    """With a space for each line break, escape and change of direction."""
    return text.translate(_BLANKS)
