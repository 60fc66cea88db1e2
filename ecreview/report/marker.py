"""The hidden last line by which a later run knows what a review has said."""

from __future__ import annotations

import base64
import hashlib
import re
from collections.abc import Iterable, Sequence

from ecreview.engine.diagnostic import Diagnostic
from ecreview.report.report import Report

MOST_IDS = 3000
_LENGTH = 8
# Only at the very end: a suggestion may quote a file that holds a marker, but our own always comes after it.
_MARKER = re.compile(r"^<!-- ecreview:([A-Za-z0-9+/]*) -->\s*\Z", re.MULTILINE)


# Ends the summary, with which a review begins. Text from a file is never on a line of its own there.
_SUMMARY_END = "\n\n<!-- ecreview-summary -->\n\n"


def _id(*parts: str) -> str:
    return base64.b64encode(hashlib.sha256(ascii(parts).encode()).digest()).decode()[:_LENGTH]


def identify(report: Report, diagnostic: Diagnostic) -> str:
    """The same when lines move."""
    return _id(report.from_top(diagnostic.path), diagnostic.fingerprint)


def whole(ids: Iterable[str]) -> str:
    """Stands for exactly this set of findings, where they are too many to list."""
    return _id(*sorted(ids))


def marker(ids: Sequence[str]) -> str:
    return f"<!-- ecreview:{''.join(ids[:MOST_IDS])} -->"


def read_marker(body: str) -> set[str]:
    match = _MARKER.search(body)
    return set(re.findall("." * _LENGTH, match[1])) if match else set()


def with_summary(summary: str, rest: str) -> str:
    return f"{summary}{_SUMMARY_END}{rest}" if summary else rest


def split_summary(body: str) -> tuple[str, str]:
    """What `with_summary` has joined. A review that was edited in a browser has Windows line ends."""
    summary, end, rest = body.replace("\r\n", "\n").partition(_SUMMARY_END)
    return (summary, rest) if end else ("", body)
