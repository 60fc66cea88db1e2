"""A command line as calls, words and variables. It is parsed when it is first asked for one of these."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Collection, Iterable, Sequence
from itertools import accumulate
from operator import attrgetter

from ecreview.syntax.bash import LONGEST_RETRIED, Parsed, SimpleCommand
from ecreview.syntax.lazy import forget, lazy
from ecreview.syntax.span import Span

_ASSIGNMENT = r"[A-Za-z_]\w*\+?="
# These run their arguments. Each has the options that take a value; any other option makes it the program itself.
_LAUNCHERS: dict[str, tuple[str, ...]] = {
    **dict.fromkeys(("bash", "exec", "nohup", "sh", "time"), ()),
    "env": ("-u",),
    "nice": ("-n",),
    "timeout": ("-k", "-s"),
    "xargs": ("-I", "-n", "-P"),
}
_REFERRING_BACK = (
    *("_all_calls", "calls", "open_call", "words", "operators"),
    *("variables", "special_variables", "passed_variables"),
)
_start, _end = attrgetter("start"), attrgetter("end")
_DECLARATIONS = ("export", "declare", "local", "readonly", "typeset")


class _Spans:
    """Spans that may nest, for questions that are asked once for each word of a long command."""

    def __init__(self, spans: Iterable[tuple[int, int]]) -> None:
        self._ordered = sorted((start, index, end) for index, (start, end) in enumerate(spans))
        self._reaches = list(accumulate((end for *_, end in self._ordered), max))

    def first_holding(self, start: int, end: int) -> int | None:
        """Its index, as they were given."""
        at = bisect_left(self._reaches, end)
        return self._ordered[at][1] if at < len(self._ordered) and self._ordered[at][0] <= start else None

    def hold(self, start: int, end: int) -> bool:
        return self.first_holding(start, end) is not None


def _starting_in(spans: list[Span], start: int, end: int) -> list[Span]:
    return spans[bisect_left(spans, (start, 0)) : bisect_left(spans, (end, 0))]


class Word(str):
    """A word as the program gets it: quotes are off and known templates filled in. Variables stay as written."""

    __slots__ = ("_script", "end", "start", "written")

    written: str
    """With its quotes, and with templates left in."""
    start: int
    """Its offset in the command's text."""
    end: int
    """The offset after it."""
    _script: Script

    @property
    def span(self) -> Span:
        """Where it is written in the file."""
        return self._script.locate(self.start, self.end)

    @property
    def unquoted(self) -> str:
        """Without its quotes, but with templates left in."""
        return self._script._unquoted(self.start, self.end)

    @property
    def is_assignment(self) -> bool:
        """Whether it has the form `NAME=value`, wherever it stands."""
        return "=" in self.written and re.match(_ASSIGNMENT, self.written) is not None

    @property
    def key(self) -> str:
        """What it sets: `CC` for `CC=gcc`, `-DX` for `-DX:BOOL=ON`, and the whole of `--static`."""
        key, equals, _ = self.partition("=")
        return key.partition(":")[0] if ":" in key or not equals else key.removesuffix("+")

    @property
    def argument(self) -> str:
        """What follows its first `=`."""
        return self.partition("=")[2]

    @property
    def variables(self) -> Sequence[Variable]:
        """Those that the shell expands in it."""
        starts = self._script._variable_starts
        return self._script.variables[bisect_left(starts, self.start) : bisect_left(starts, self.end)]

    @property
    def has_substitution(self) -> bool:
        """Whether a command's output goes into it."""
        starts = self._script._substitution_starts
        return bisect_left(starts, self.start) < bisect_left(starts, self.end)


class Variable:
    """A use of a shell variable."""

    def __init__(self, script: Script, place: Span, name: str, operator: str) -> None:
        self._script = script
        self.name = name
        """Without `$` and braces."""
        self.operator = operator
        """What follows the name within braces, such as the `:-` of `${X:-default}`. Mostly empty."""
        self.start = place.start
        """Its offset in the command's text."""
        self.end = place.end
        """The offset after it."""

    @property
    def span(self) -> Span:
        """Where it is written in the file."""
        return self._script.locate(self.start, self.end)


class Redirection:
    """Such as `> log` or `2>&1`."""

    def __init__(self, operator: Word, target: Word) -> None:
        self.operator = operator
        """With its file descriptor: `>`, `2>&` or `<<`."""
        self.target = target
        """The file, the descriptor or the end mark of a here-document."""

    @property
    def document(self) -> Word | None:
        """The text of a here-document, as it is written."""
        script = self.operator._script
        body = script._parsed.heredocs.get(self.operator.start + script._offset)
        places = script._own([body] if body else [])
        return next((script._word(script.text[start:end], start, end) for start, end in places), None)


class Call:
    """One simple command: a program with its arguments, or only assignments."""

    def __init__(self, script: Script, parsed: SimpleCommand) -> None:
        self._script = script
        places = everything = sorted(parsed.words)
        texts = [script._whole[start:end] for start, end in places]
        first = _program_index(texts)
        before, words = script._words(places[:first]) if first else [], script._words(places[first:])
        self.is_easybuilds = first < len(places) and places[first].start <= script._stand_in < places[first].end
        """Whether its program is EasyBuild's own command, which the text does not show."""
        has_program = words and not self.is_easybuilds and not words[0].startswith("-")
        self.program = words[0].rpartition("/")[2] if has_program else None
        """Without its folder, and past a launcher: `autogen.sh` for `env A=1 sh ./autogen.sh`. None if it has none."""
        self.words: tuple[Word, ...] = tuple(words)
        """The program and its arguments, as far as the text has them."""
        self.arguments: tuple[Word, ...] = self.words[1:] if self.program else self.words
        """The words after the program."""
        self.launchers: Sequence[Word] = before and [word for word in before if not word.is_assignment]
        """What runs the program, with its options: `env`, `sh`, `bash`, `time`, `timeout`,
        `nice`, `exec`, `nohup` or `xargs`.

        The text after `sh -c` is an argument. To look into it, make a `CommandLine` of it.
        """
        settings = [*before, *self.arguments] if self.program in _DECLARATIONS else before
        self.assignments: Sequence[Word] = settings and [word for word in settings if word.is_assignment]
        """The variables that are set for the program, or by `export`, or alone."""
        self.redirections: Sequence[Redirection] = []
        """In order."""
        self.is_nested = parsed.is_nested
        """Whether it stands within `$(...)` or backticks."""
        own = before + words
        if parsed.redirections:
            redirections = [script._words(pair) for pair in parsed.redirections]
            self.redirections = [Redirection(*pair) for pair in redirections if len(pair) == 2]
            everything = sorted([*places, *(place for pair in parsed.redirections for place in pair)])
            own = sorted([*own, *(word for pair in redirections for word in pair)], key=_start)
        self._whole = Span(everything[0].start, everything[-1].end)
        self.start = own[0].start if own else 0
        """Its offset in the command's text."""
        self.end = max(map(_end, own)) if own else 0
        """The offset after it."""

    def __repr__(self) -> str:
        return f"Call({self._script.text[self.start : self.end]!r})"

    @property
    def is_top_level(self) -> bool:
        """False within a loop, a condition, a group, a subshell or a substitution."""
        return not self.is_nested and not (self._script._parsed.blocks and self._script._blocks.hold(*self._whole))

    def options(self, with_value: Collection[str] = (), joined: Collection[str] = ()) -> list[Word]:
        """Its assignments and arguments. Those in `with_value` take in the next word: `-j 4` reads as `-j=4`.

        Those in `joined` do so with nothing between: `-D X=1` reads as `-DX=1`.
        """
        found: list[Word] = []
        for word in sorted({one.start: one for one in (*self.assignments, *self.arguments)}.values(), key=_start):
            if found and (found[-1] in with_value or found[-1] in joined) and not word.startswith("-"):
                gap = "" if found[-1] in joined else "="
                found[-1] = self._script._word(f"{found[-1]}{gap}{word}", found[-1].start, word.end)
            else:
                found.append(word)
        return found

    @property
    def span(self) -> Span:
        """Where it is written in the file."""
        return self._script.locate(self.start, self.end)


def _program_index(words: Sequence[str]) -> int:
    index, launcher = 0, None
    while index < len(words):
        word = words[index]
        if launcher is not None and word.startswith("-"):
            if word not in _LAUNCHERS[words[launcher]]:
                return launcher
            index += 1
        elif word in _LAUNCHERS and index + 1 < len(words):
            launcher = index
        elif launcher is not None and words[launcher] == "timeout" and word[0].isdigit():
            launcher = None  # its duration
        elif "=" not in word or not re.match(_ASSIGNMENT, word):
            return index
        index += 1
    return len(words)


class Script:
    """Shell text, which may be only a part of a command line."""

    def __init__(self, text: str) -> None:
        self.text = text
        """With templates left in. Every `start` and `end` is an offset into it."""
        self._whole, self._offset, self._stand_in = text, 0, -1

    def locate(self, start: int, end: int) -> Span:
        """Where a part of the text is written."""
        return Span(start, end)

    def _trim(self) -> None:
        """Drop what refers back to it, so that it is freed without the garbage collector."""
        if "_parsed" in vars(self):
            forget(self, *_REFERRING_BACK)

    def _fill(self, text: str) -> str:
        return text

    def _contexts(self) -> Iterable[tuple[str, str, int]]:
        """What may stand before and after it, with the offset of EasyBuild's own command. The likeliest first."""
        return [("", "", -1)]

    @lazy
    def _parsed(self) -> Parsed:
        tries = []
        for before, after, stand_in in self._contexts():
            whole = before + self.text + after
            tries.append((Parsed(whole), whole, len(before), stand_in))
            if tries[-1][0].is_valid:
                tries.reverse()
                break
            if len(tries) > 1 and len(whole) > LONGEST_RETRIED:
                break
        parsed, self._whole, self._offset, self._stand_in = tries[0]
        return parsed

    def _own(self, places: Iterable[Span]) -> list[Span]:
        """As offsets into the text, and cut to it."""
        cut = (Span(max(start - self._offset, 0), min(end - self._offset, len(self.text))) for start, end in places)
        return [place for place in cut if place.start < place.end]

    def _words(self, places: Iterable[Span]) -> list[Word]:
        words, text, offset = [], self.text, self._offset
        for first, last in places:
            start, end = first - offset if first > offset else 0, last - offset
            if written := text[start:end] if end > 0 else "":
                end = start + len(written)
                plain = self._unquoted(start, end) if "'" in written or '"' in written or "\\" in written else written
                word = Word(self._fill(plain) if "%(" in plain else plain)
                word.written, word.start, word.end, word._script = written, start, end, self
                words.append(word)
        return words

    def _word(self, text: str, start: int, end: int) -> Word:
        word = Word(text)
        word.written, word.start, word.end, word._script = self.text[start:end], start, end, self
        return word

    def _unquoted(self, start: int, end: int) -> str:
        written = self.text[start:end]
        if not ("'" in written or '"' in written or "\\" in written):
            return written
        text, done, pieces = self._whole, start + self._offset, []
        end += self._offset
        quoted, substitutions = self._parsed.quoted, self._parsed.substitutions
        inside = _Spans(_starting_in(substitutions, done, end)) if substitutions else None
        for first, last in _starting_in(quoted, done, end):
            if first >= done and not (inside and inside.hold(first - 1, first + 1)):
                pieces.append(_without_escapes(text[done:first], "."))
                content = text[first + 1 + (text[first] == "$") : min(last - 1, end)]
                pieces.append(_without_escapes(content, r'["\\$`\n]') if text[first] == '"' else content)
                done = last
        return "".join([*pieces, _without_escapes(text[done:end], ".")])

    @lazy
    def _all_calls(self) -> list[Call]:
        return [Call(self, command) for command in self._parsed.commands]

    @lazy
    def calls(self) -> Sequence[Call]:
        """In order, also those in loops, conditions and `$(...)`. Text in quotes is an argument, and no call."""
        return [call for call in self._all_calls if call.start < call.end]

    @lazy
    def open_call(self) -> Call | None:
        """The call that EasyBuild's own command is part of: as its program, or else as one of its arguments."""
        holding = (call for call in self._all_calls if call._whole.start <= self._stand_in < call._whole.end)
        return next(holding, None)

    @lazy
    def words(self) -> Sequence[Word]:
        """All of them, in order: those of calls, their assignments and redirections, and the items of a loop."""
        commands = self._parsed.commands
        targets = [target for command in commands for _, target in command.redirections]
        return self._words(sorted([*self._parsed.other_words, *targets, *(w for one in commands for w in one.words)]))

    @lazy
    def operators(self) -> Sequence[Word]:
        """Each `&&`, `||`, `;`, `|` and `&` between commands."""
        return self._words(self._parsed.operators)

    @lazy
    def variables(self) -> Sequence[Variable]:
        """Those that the shell expands, in order: none in single quotes, in a comment or behind a backslash."""
        return self._variables(self._parsed.variables) if "$" in self.text else []

    @lazy
    def special_variables(self) -> Sequence[Variable]:
        """Each `$@`, `$*`, `$#`, `$?` and `$0` to `$9` that the shell expands, in order."""
        return self._variables(self._parsed.special_variables()) if "$" in self.text else []

    @lazy
    def passed_variables(self) -> Sequence[Variable]:
        """Those in single quotes, which `make`, `sh -c` or a file that `sed` edits may expand later.

        Not those that are only printed or searched for.
        """
        found = self._variables(self._parsed.quoted_variables) if "$" in self.text and "'" in self.text else []
        starts = [one.start for one in found]
        shown = {
            variable
            for call in (self.calls if found else ())
            for word in call.arguments
            for variable in _only_shown(
                call, word, found[bisect_left(starts, word.start) : bisect_left(starts, word.end)]
            )
        }
        return [one for one in found if one not in shown]

    @lazy
    def _variable_starts(self) -> list[int]:
        return [one.start for one in self.variables]

    @lazy
    def _substitution_starts(self) -> list[int]:
        return [start for start, _ in self._own(self._parsed.substitutions)]

    def word_around(self, offset: int) -> Word | None:
        """The outermost word that has characters on both sides of this place."""
        index = self._word_spans.first_holding(offset - 1, offset + 1)
        return None if index is None else self.words[index]

    def call_around(self, offset: int) -> Call | None:
        """The outermost call that has characters on both sides of this place."""
        index = self._call_spans.first_holding(offset - 1, offset + 1)
        return None if index is None else self.calls[index]

    @lazy
    def _word_spans(self) -> _Spans:
        return _Spans((word.start, word.end) for word in self.words)

    @lazy
    def _call_spans(self) -> _Spans:
        return _Spans((call.start, call.end) for call in self.calls)

    @lazy
    def _blocks(self) -> _Spans:
        return _Spans(self._parsed.blocks)

    @lazy
    def _quoted(self) -> _Spans:
        return _Spans(self._parsed.quoted)

    @lazy
    def _enclosures(self) -> _Spans:
        documents = [(start - 1, end + 1) for start, end in self._parsed.heredocs.values()]
        return _Spans([*self._parsed.quoted, *self._parsed.substitutions, *documents])

    @lazy
    def _prose(self) -> _Spans:
        return _Spans([*self._parsed.comments, *self._parsed.heredocs.values()])

    def _variables(self, found: Iterable[tuple[Span, Span, str]]) -> list[Variable]:
        return [
            Variable(self, place, self._fill(self._whole[name.start : name.end]), operator)
            for whole, name, operator in found
            for place in self._own([whole])
        ]

    @property
    def is_valid(self) -> bool:
        """Whether the shell can parse the command line. If not, the other answers are the parser's best guess."""
        return self._parsed.is_valid

    @property
    def unclosed(self) -> int | None:
        """The offset of a quote, backtick or `$(` that is never closed. The rest is read as if it closed at the end."""
        offset = self._parsed.unclosed
        return offset - self._offset if offset is not None and 0 <= offset - self._offset < len(self.text) else None

    def is_quoted(self, offset: int) -> bool:
        """Whether the place before this character lies between quotes."""
        return self._quoted.hold(offset + self._offset - 1, offset + self._offset + 1)

    def is_enclosed(self, offset: int) -> bool:
        """Whether the place before this character lies within quotes, a substitution or a here-document."""
        return self._enclosures.hold(offset + self._offset - 1, offset + self._offset + 1)

    def is_code(self, offset: int) -> bool:
        """False within a comment or a here-document."""
        return not self._prose.hold(offset + self._offset, offset + self._offset + 1)


def _only_shown(call: Call, word: Word, variables: Sequence[Variable]) -> Sequence[Variable]:
    """Of those in an argument, the ones that are only printed or searched for."""
    if call.program == "sed":  # the first half of `s/old/new/`
        pattern = re.match(r"(?s)'s(.)(?:(?!\1).)*", word.written)
        return [one for one in variables if pattern and 3 <= one.start - word.start <= pattern.end()]
    is_shown = call.program == "grep" or (call.program in ("echo", "printf") and not call.redirections)
    return variables if is_shown else ()


def _without_escapes(text: str, escapable: str) -> str:
    return re.sub(rf"(?s)\\({escapable})", lambda match: match[1].strip("\n"), text) if "\\" in text else text
