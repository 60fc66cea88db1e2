"""Tcl, by the rules of its manual page: commands of words, and the scripts that control structures take."""

from __future__ import annotations

import re
from typing import NamedTuple

from ecreview.syntax.module_code import ROOT, FooterCall, FooterName, Malformed, Reading

_GAP = re.compile(r"(?:[^\S\n]|\\\n)*")
_BETWEEN_COMMANDS = re.compile(r"(?s)(?:[\s;]|\\\n|#(?:\\.|[^\n\\])*)*")
_BRACE = re.compile(r"(?s)\\.|[{}]")
_VARIABLE = re.compile(r"\$(?:(?:::)?env\((\w+)\)|\{([^}]*)\}|((?:\w|::)+)(\([^)]*\))?)")
_WITH_A_BODY = ("for", "foreach", "while", "proc")


class _Word(NamedTuple):
    text: str | None
    start: int
    end: int


class TclReading(Reading):
    def read(self) -> None:
        self.statements = [*self._script(0, len(self.text), "")[0]]

    def _script(self, at: int, end: int, closer: str) -> tuple[list[FooterCall], int]:
        """The commands up to `end` or the closing bracket, and where they stop."""
        commands: list[FooterCall] = []
        while True:
            gap = self._skipped(_BETWEEN_COMMANDS, at, end)
            self.has_comments |= "#" in self.text[at:gap]
            at, words = gap, []
            while at < end and self.text[at] not in f"\n;{closer}":
                words.append(self._word(at, end, closer))
                at = self._skipped(_GAP, words[-1].end, end)
            if not words:
                return commands, at
            commands.append(self._command(words))

    def _skipped(self, pattern: re.Pattern[str], at: int, end: int) -> int:
        match = pattern.match(self.text, at, end)
        return match.end() if match else at

    def _word(self, start: int, end: int, closer: str) -> _Word:
        if self.text.startswith("{*}", start) and self.text[start + 3 : start + 4].strip():
            return _Word(None, start, self._word(start + 3, end, closer).end)
        opener = self.text[start]
        if opener not in '{"':
            text, at = self._substituted(start, end, f" \t\r\f\v\n;{closer}")
            return _Word(text, start, at)
        text, at = self._braced(start, end) if opener == "{" else self._substituted(start + 1, end, '"')
        if at >= end:
            raise Malformed(f"`{opener}` is never closed", start)
        after = self.text[at + 1 : end][:1]
        if after.strip() and after not in f";\\{closer}":
            raise Malformed(f"`{after}` follows `{self.text[at]}` without a space", at + 1)
        return _Word(text, start, at + 1)

    def _braced(self, start: int, end: int) -> tuple[str | None, int]:
        depth = 0
        for match in _BRACE.finditer(self.text, start, end):
            depth += {"{": 1, "}": -1}.get(match[0], 0)
            if not depth:
                text = self.text[start + 1 : match.start()]
                return None if "$" in text else text, match.start()
        return None, end

    def _substituted(self, at: int, end: int, stops: str) -> tuple[str | None, int]:
        parts: list[str | None] = []
        while at < end and (character := self.text[at]) not in stops:
            if character == "[":
                stop = self._script(at + 1, end, "]")[1]
                if stop >= end:
                    raise Malformed("`[` is never closed", at)
                part, at = None, stop + 1
            elif variable := _VARIABLE.match(self.text, at, end):
                part, at = self._variable(variable), variable.end()
            else:
                part, at = None if character in "\\$" else character, min(at + 1 + (character == "\\"), end)
            parts.append(part)
        return None if None in parts else "".join(filter(None, parts)), at

    def _variable(self, match: re.Match[str]) -> str | None:
        if match[1]:
            self.environment.append(FooterName(match[1], *match.span()))
            return f"${{{match[1]}}}"
        name = match[2] or match[3] or ""
        if not match[4] and name.isidentifier():
            self.variables.append(FooterName(name, *match.span()))
        return ROOT if name == "root" else None

    def _command(self, words: list[_Word]) -> FooterCall:
        name = self.text[words[0].start : words[0].end]
        call = FooterCall(name, [word.text for word in words[1:]], words[0].start, words[-1].end)
        if words[0].text == name:
            self.calls.append(call)
        if name not in ("setenv", "pushenv") and not name.endswith("-path"):
            # Many commands set the variables that they name: `set`, `foreach`, `regexp`, `catch`, `proc`.
            self.defined.update(re.findall(r"(?<![\w${])\{?(\w+)", " ".join(one.text or "" for one in words[1:])))
        for body in _bodies(name, words):
            if self.text[body.start] == "{":
                self._script(body.start + 1, body.end - 1, "")
        return call


def _bodies(name: str, words: list[_Word]) -> list[_Word]:
    if name == "if":
        pairs = zip(words, words[1:])
        return [word for before, word in pairs if before.text not in ("if", "elseif")]
    return words[1:][-1:] if name in _WITH_A_BODY else []
