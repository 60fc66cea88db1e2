"""How much of an archive is read. docs/sources.md states these."""

MIB = 2**20
MOST_MEMBERS = 200_000
MOST_UNPACKED = 4096 * MIB
MOST_EXPANSION = 200
"""Times the packed size, from `ALWAYS_UNPACKED` on. Source code packs to a tenth."""
ALWAYS_UNPACKED = 256 * MIB
LARGEST_HEADER = MIB
LARGEST_LISTING = 32 * MIB
LARGEST_DICTIONARY = 256 * MIB
"""Of xz, which takes 64 MiB at its highest level."""
LARGEST_MEMBER = 16 * MIB
LARGEST_METADATA = MIB
MOST_KEPT = 64 * MIB
"""Of the members that one question needs."""


class PastLimit(Exception):
    """Its text says what the archive has too much of."""


def require_room(unpacked: int, packed: int) -> None:
    if unpacked > MOST_UNPACKED:
        raise PastLimit(f"unpacks to more than {MOST_UNPACKED // 1024 // MIB} GiB")
    if unpacked > max(ALWAYS_UNPACKED, packed * MOST_EXPANSION):
        raise PastLimit(f"unpacks to more than {MOST_EXPANSION} times its size")
