"""The fingerprint by which GitHub's code scanning follows an alert from commit to commit.

Its upload action computes one for each line, and warns about a result that brings another.
"""

from __future__ import annotations

import re
import struct
from collections import Counter
from operator import mul

_WINDOW = 100
_MODULUS = 2**64
_WEIGHTS = tuple(pow(37, power, _MODULUS) for power in reversed(range(_WINDOW)))
_END_OF_FILE = "\uffff"


def line_hashes(content: bytes) -> list[str]:
    """For each line, a polynomial over the 100 UTF-16 units from its start on, and which of its equals it is.

    Spaces and tabs do not count, and a byte-order mark does.
    """
    text = re.sub(r"\r\n?", "\n", content.decode(errors="replace")).replace(" ", "").replace("\t", "")
    encoded = (text + _END_OF_FILE).encode("utf-16-le")
    units = struct.unpack(f"<{len(encoded) // 2}H", encoded)
    seen: Counter[int] = Counter()
    hashes, start = [], 0
    for line in text.split("\n"):
        value = sum(map(mul, units[start : start + _WINDOW], _WEIGHTS)) % _MODULUS
        seen[value] += 1
        hashes.append(f"{value:x}:{seen[value]}")
        start += len(line.encode("utf-16-le")) // 2 + 1
    return hashes
