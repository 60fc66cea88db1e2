"""Whether an entry of a baseline accepts a finding: not once that has grown, or is about another thing."""

from __future__ import annotations

import json
import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from difflib import SequenceMatcher
from itertools import islice
from typing import Any, NamedTuple

_FIRST_SENTENCE = re.compile(r"(?:`[^`]*`|(?!\. ).)*", re.DOTALL)
# Code, or a version. One after a dash is part of another file's name.
_VALUE = re.compile(r"`[^`]*`|(?<![\w.-])\d+(?:\.\d+)+")
_COUNT = re.compile(r"\b(\d+) (more|places|of these)\b")
_SAME_WORDING = 0.6
# Thousands of findings may share a line.
_MOST_TRIED = 50


def named_in(message: str) -> list[str]:
    """The values in the first sentence, and counts of further places. Later values are advice, which may change."""
    return list(dict.fromkeys([*_VALUE.findall(_fault(message)), *(count[0] for count in _COUNT.finditer(message))]))


def _fault(message: str) -> str:
    return match[0] if (match := _FIRST_SENTENCE.match(message)) else message


class _Entry(NamedTuple):
    fingerprint: str
    message: str
    about: Sequence[str] | None
    """None in an entry from before baselines had this."""
    rule: str
    """Empty if nobody need hear that the entry is stale."""

    def accepts(self, message: str, about: Sequence[str]) -> bool:
        if self.about is not None:
            return _covers(self.about, about)
        # Only the message tells, and a later release may have reworded it.
        before, now = named_in(self.message), named_in(message)
        now_quoted = [f"`{word.rstrip('.,:')}`" for word in _fault(self.message).split()]
        if _covers([*before, *now_quoted], now):
            return True
        old, new = (_VALUE.sub("", _fault(one)) for one in (self.message, message))
        return set(before) <= set(now) and SequenceMatcher(None, old, new).ratio() < _SAME_WORDING


def _covers(before: Collection[str], now: Collection[str]) -> bool:
    counts = {match[2]: float(match[1]) for match in map(_COUNT.fullmatch, before) if match}
    new = map(_COUNT.fullmatch, set(now).difference(before))
    return all(match and float(match[1]) <= counts.get(match[2], 0) for match in new)


def as_text(entry: Mapping[str, Any]) -> str:
    """An entry in the form in which a target carries it."""
    rule = entry.get("rule", "")
    return json.dumps(_Entry(entry["fingerprint"], str(entry.get("message", "")), entry.get("about"), rule))


def rule_to_watch(text: str) -> str:
    return _Entry(*json.loads(text)).rule


def as_updated(texts: Iterable[str], later: Iterable[str]) -> frozenset[str]:
    """The entries, which accept the same. But those that a later baseline has dropped are not called stale."""
    kept = {_Entry(*json.loads(text)).fingerprint for text in later}
    entries = (_Entry(*json.loads(text)) for text in texts)
    return frozenset(json.dumps(one if one.fingerprint in kept else one._replace(rule="")) for one in entries)


class Acceptance:
    """The entries for one file. Each accepts one finding."""

    def __init__(self, texts: Iterable[str]) -> None:
        self._unused: dict[str, dict[str, _Entry]] = {}
        for entry in sorted((_Entry(*json.loads(text)) for text in texts), key=lambda entry: entry.fingerprint):
            self._unused.setdefault(entry.fingerprint.partition("-")[0], {})[entry.fingerprint] = entry

    @property
    def unused(self) -> frozenset[str]:
        return frozenset(json.dumps(entry) for entries in self._unused.values() for entry in entries.values())

    def takes(self, anchor: str, message: str, about: Sequence[str]) -> bool:
        unused = self._unused.get(anchor.partition("-")[0], {})
        # The number in an anchor shifts when a finding on an equal line comes or goes.
        tried = [*([unused[anchor]] if anchor in unused else []), *islice(unused.values(), _MOST_TRIED)]
        entry = next((one for one in tried if one.accepts(message, about)), None)
        if entry is not None:
            del unused[entry.fingerprint]
        return entry is not None
