"""What `--fix` or `port` would change, as a patch."""

from __future__ import annotations

import difflib
import re
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from ecreview.report.terminal import defused, highlighted, printable, shielded

if TYPE_CHECKING:
    from ecreview.engine.fixing import Change


def render_diff(changes: Sequence[Change], *, is_terminal: bool, colour: bool) -> bytes:
    patch = "".join(line for change in changes for line in _lines(change))
    return displayed(patch, is_terminal=is_terminal, colour=colour)


def displayed(patch: str, *, is_terminal: bool, colour: bool) -> bytes:
    """Byte for byte, so that `git apply` and `patch` take it, unless it is for a terminal."""
    if patch and (is_terminal or colour):
        lines = [printable(line.removesuffix("\r")) for line in patch.split("\n")[:-1]]
        patch = defused("".join(f"{line}\n" for line in (highlighted(lines, "diff") if colour else lines)))
    # A pipe may lead to a job's log or to `patch`, which passes over lines before and after a diff.
    return shielded(patch).encode(errors="surrogateescape")


def hunk_lines(before: str, after: str, context: int = 3) -> list[str]:
    """A unified diff without its header. Each line has its end."""
    old, new = (re.findall(r"[^\n]*\n|[^\n]+", text) for text in (before, after))
    lines = list(difflib.unified_diff(old, new, n=context))[2:]
    return [part for line in lines for part in _ended(line)]


def _ended(line: str) -> list[str]:
    return [line] if line.endswith("\n") else [f"{line}\n", "\\ No newline at end of file\n"]


def _lines(change: Change) -> Iterator[str]:
    old_name, new_name = (_quoted(f"{side}/{change.target.shown.lstrip('/')}") for side in "ab")
    before, after = change.before, change.after
    if before.mode != after.mode:
        yield f"diff --git {old_name} {new_name}\nold mode 100{before.mode:o}\nnew mode 100{after.mode:o}\n"
    if before.content != after.content:
        old, new = (one.content.decode(errors="surrogateescape") for one in (before, after))
        yield f"--- {old_name}\n+++ {new_name}\n"
        yield from hunk_lines(old, new)


def new_file_lines(name: str, content: bytes, original: tuple[str, bytes] | None) -> Iterator[str]:
    """With the name and content of an `original`, only what differs from that is shown."""
    old_name, before = original or (name, b"")
    old, new = _quoted(f"a/{old_name}"), _quoted(f"b/{name}")
    yield f"diff --git {old} {new}\n"
    yield f"copy from {_quoted(old_name)}\ncopy to {_quoted(name)}\n" if original else "new file mode 100644\n"
    if before != content:
        yield f"--- {old if original else '/dev/null'}\n+++ {new}\n"
        yield from hunk_lines(before.decode(errors="surrogateescape"), content.decode(errors="surrogateescape"))


def _quoted(name: str) -> str:
    """As a C string, if white space would end it early."""
    escaped = re.sub(r'[\x00-\x1f"\\]', lambda match: f"\\{ord(match[0]):03o}", name)
    return f'"{escaped}"' if escaped != name or " " in name else name
