"""The 64-bit hash by which documents are keyed and texts are compared."""

import hashlib


def digest(text: str) -> int:
    return int.from_bytes(hashlib.sha256(text.encode(errors="replace")).digest()[:8], "little")
