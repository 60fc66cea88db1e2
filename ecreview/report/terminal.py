"""Text for a terminal or a job's log: colours, and users' text that stays text."""

from __future__ import annotations

import hashlib
import json
import re
import unicodedata

# Control characters, those that turn the direction of writing, and bytes that are not UTF-8.
_UNPRINTABLE = "[\x00-\x08\x0a-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]"
# The GitHub Actions runner obeys `##[` anywhere in a line, and `::` after white space. A lone CR ends its lines too.
_RUNNER_COMMAND = r"(#)#(?=\[)|((?<![^\r\n])\ufeff?[^\S\r\n]*:):"
_WIDEST = 120
BOND = "\x1f"
"""Stands for a space at which `wrapped` breaks no line. `printable` lets no file have it."""
_STYLES = {
    "bold": "1",
    "dim": "2",
    "error": "1;31",
    "warning": "1;33",
    "hint": "1;36",
    "gutter": "1;34",
    "good": "1;32",
}


def printable(text: str) -> str:
    """One line, with a replacement character for each that a terminal would obey."""
    return text if text.isprintable() else re.sub(_UNPRINTABLE, "\ufffd", text)


def defused(text: str) -> str:
    """Whole lines, with a replacement character in each command to the Actions runner. No column moves."""
    if "##[" not in text and "::" not in text:
        return text
    return "\n".join(map(defused, text.split("\n"))) if "\n" in text else re.sub(_RUNNER_COMMAND, "\\1\\2\ufffd", text)


def defused_json(value: object, indent: int | None = None) -> str:
    """JSON with the same values, in which the runner finds no command."""
    return json.dumps(value, indent=indent).replace("##[", r"#\u0023[") + "\n"


def shielded(text: str) -> str:
    """Lines that must stay as they are. If they hold a command, the runner is told to obey none until their end."""
    if defused(text) == text:
        return text
    token = hashlib.sha256(ascii(text).encode()).hexdigest()  # a text cannot hold its own hash
    return f"::stop-commands::{token}\n{text}::{token}::\n"


def width(text: str) -> int:
    if text.isascii():
        return len(text)
    return sum(0 if unicodedata.combining(one) else 1 + (unicodedata.east_asian_width(one) in "WF") for one in text)


def wrapped(text: str, indent: str) -> list[str]:
    import shutil
    import textwrap

    columns = min(shutil.get_terminal_size((_WIDEST, 0)).columns, _WIDEST)
    lines = textwrap.wrap(
        text,
        columns,
        initial_indent=indent,
        subsequent_indent=f"{indent}  ",
        break_long_words=False,
        break_on_hyphens=False,
    )
    return [line.replace(BOND, " ") for line in lines]


def styled(text: str, style: str, colour: bool) -> str:
    return f"\x1b[{_STYLES[style]}m{text}\x1b[0m" if colour and text else text


def highlighted(lines: list[str], language: str) -> list[str]:
    """The same lines in colour. They must be printable already."""
    from pygments import highlight
    from pygments.formatters.terminal import TerminalFormatter
    from pygments.lexers import get_lexer_by_name

    lexer = get_lexer_by_name(language, stripnl=False)
    text: str = highlight("\n".join(lines) + "\n", lexer, TerminalFormatter())
    return text.split("\n")[: len(lines)]
