"""Text that is not saved as UTF-8."""

from __future__ import annotations

import codecs
import re

_COOKIE = re.compile(rb"(?:[ \t\f]*(?:#[^\r\n]*)?(?:\r\n?|\n))??[ \t\f]*#[^\r\n]*?coding[:=][ \t]*([-\w.]+)")
# UTF-32 comes first, since its marks start like those of UTF-16.
_WIDE_STARTS = {
    "utf-32": rb"\xff\xfe\0\0|\0\0\xfe\xff",
    "utf-16": rb"\xff\xfe|\xfe\xff",
    "utf-32-le": rb"[^\0]\0\0\0",
    "utf-32-be": rb"\0\0\0[^\0]",
    "utf-16-le": rb"[^\0]\0",
    "utf-16-be": rb"\0[^\0]",
}
# These transform text, slowly at that, and no editor saves in them.
_NO_CHARACTER_SETS = ("idna", "punycode", "raw-unicode-escape", "unicode-escape", "utf-7")


def wide_text(content: bytes) -> str | None:
    """What a file in UTF-16 or UTF-32 says, with or without a byte-order mark. None for any other."""
    encoding = next((name for name, start in _WIDE_STARTS.items() if re.match(start, content)), None)
    return encoding and re.sub(r"\r\n?", "\n", content.decode(encoding, errors="replace"))


def _declared_encoding(content: bytes) -> str | None:
    """What a `# coding:` comment in the first two lines of a Python file names."""
    match = _COOKIE.match(content.removeprefix(codecs.BOM_UTF8))
    return match and match[1].decode()


def python_encoding(content: bytes) -> str:
    """The declared one, if UTF-8 will not do and it gives back the same bytes. Otherwise `utf-8`."""
    if content.isascii() or (declared := _declared_encoding(content)) is None or _fits(content, "utf-8"):
        return "utf-8"
    return _codec_name(declared) if _fits(content, declared) else "utf-8"


def wrong_declaration(content: bytes) -> str | None:
    """Why Python refuses the file's `# coding:` comment, as a clause. None if it does not."""
    declared = _declared_encoding(content)
    if declared is None or (_fits(content, "utf-8") and _codec_name(declared).startswith("utf-8")):
        return None
    if content.startswith(codecs.BOM_UTF8):
        return f"the file declares the encoding `{declared}`, but starts with the byte-order mark of UTF-8"
    return None if _fits(content, declared) else f"the file is not in the encoding that it declares, `{declared}`"


def _codec_name(declared: str) -> str:
    """Python lets these two have an ending, as in Emacs' `utf-8-unix`."""
    name = declared.lower().replace("_", "-")
    known = re.match(r"(?:iso-(?=latin))?(utf-8|latin-1|iso-8859-1)(?:-|$)", name)
    try:
        return codecs.lookup(known[1] if known else name).name
    except LookupError:
        return name


def _fits(content: bytes, encoding: str) -> bool:
    try:
        name = _codec_name(encoding)
        return name not in _NO_CHARACTER_SETS and content.decode(name).encode(name) == content
    except (LookupError, ValueError):
        return False
