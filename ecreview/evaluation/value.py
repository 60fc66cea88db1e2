"""A value, and where in the file it came from."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import Any, Final

from ecreview.syntax.parsing import ParsedFile
from ecreview.syntax.span import Edit, Span


class Unknown:
    """Stands for what cannot be known without running the file."""

    def __repr__(self) -> str:
        return "UNKNOWN"


UNKNOWN: Final = Unknown()
"""What `Value.plain` has in place of anything that cannot be known. Test for it with `is`."""


class OrderedSet(list["Value"]):
    """A set's members in the order in which they are written."""


class Value:
    """What an expression evaluates to.

    Asking for the wrong type is never an error: `text` is None, `items` and `entries` are empty. So a rule that
    meets an unknown or malformed value is silent. The methods that return edits return none if they cannot be made.
    """

    __slots__ = ("_data", "_file", "items", "node", "parts", "text", "type")

    def __init__(self, data: Any, node: ast.expr, file: ParsedFile, parts: Sequence[Value] = ()) -> None:
        # Lists, tuples and sets hold values; a dict maps each plain key to the values of the key and of its entry.
        self._data = data
        self._file = file
        self.node = node
        """The expression, where the value is used: for `[local_x]` the item's node is the name."""
        self.parts = parts
        """What it was made from: the operands, or for a name or a subscript the value referred to."""
        kind = type(data)
        self.type: type[Any] | None = None if kind is Unknown else set if kind is OrderedSet else kind
        """`str`, `list` and so on; None if unknown."""
        self.text: str | None = data if kind is str else None
        """The string, with templates left in."""
        self.items: Sequence[Value] = data if kind is tuple or kind is list or kind is OrderedSet else ()
        """The members of a list, tuple or set."""

    def __repr__(self) -> str:
        return f"Value({self.plain!r})"

    @property
    def entries(self) -> Sequence[tuple[Value, Value]]:
        """The keys and values of a dict."""
        data = self._data
        return list(data.values()) if type(data) is dict else ()

    def get(self, key: str) -> Value | None:
        """A dict's value for the key. None if it has none, or is no dict."""
        data = self._data
        entry = data.get(key) if type(data) is dict else None
        return entry[1] if entry else None

    @property
    def plain(self) -> Any:
        """Ordinary Python data, with `UNKNOWN` for what is not known. A set comes as a list."""
        data = self._data
        if type(data) is str:
            return data
        if type(data) is dict:
            return {key: entry[1].plain for key, entry in data.items()}
        if type(data) is tuple:
            return tuple(item.plain for item in data)
        return [item.plain for item in data] if isinstance(data, list) else data

    @property
    def is_known(self) -> bool:
        """Known through and through."""
        return self.type is str or None not in [value.type for value in self._leaves([])]

    @property
    def is_empty(self) -> bool:
        """Whether it is a string, list, tuple or dict with nothing in it."""
        return not self._data and type(self._data) in (str, list, tuple, dict)

    def equals(self, data: object) -> bool:
        """Whether it is this plain data, and of its type: `1` is not `True`. Quick to say no to a long list."""
        if self.type is not type(data) or (isinstance(data, (list, dict)) and len(data) != len(self._data)):
            return False
        return bool(self.plain == data)

    def walk(self) -> Iterator[Value]:
        """This value and all that it contains, dict keys included, in order."""
        pending = [self]
        while pending:
            value = pending.pop()
            yield value
            data = value._data
            if type(data) is str:
                continue
            if type(data) is dict:
                for key, entry in reversed(data.values()):
                    pending += (entry, key)
            elif isinstance(data, (list, tuple)):
                pending += reversed(data)

    def strings(self) -> list[tuple[Value, str]]:
        """Every string in it, at any depth, with its text."""
        if type(self._data) is str:
            return [(self, self._data)]
        return [(value, value._data) for value in self._leaves([]) if type(value._data) is str]

    def _leaves(self, found: list[Value]) -> list[Value]:
        """Add those of `walk` that are no list, tuple, set or dict."""
        data = self._data
        if type(data) is dict:
            data = chain.from_iterable(data.values())
        elif not isinstance(data, (list, tuple)):
            data = ()
            found.append(self)
        for member in data:
            if type(member._data) is str:
                found.append(member)
            else:
                member._leaves(found)
        return found

    @property
    def span(self) -> Span:
        """Where the value is used. `origin.span` is where it was defined."""
        return self._file.source.span_of(self.node)

    @property
    def code(self) -> str:
        """The expression as written."""
        return self._file.source[self.span]

    @property
    def brief(self) -> str:
        """The expression for a message: on one short line, in backticks."""
        code = " ".join(self.code.replace("`", "'").split())
        return f"`{code}`" if len(code) <= _LONGEST_QUOTE else f"`{code[:_LONGEST_QUOTE]} ...`"

    @property
    def is_literal(self) -> bool:
        """Written out right here, as a constant or a display."""
        return type(self) is Value and isinstance(self.node, _LITERALS)

    @property
    def origin(self) -> Value:
        """The same value where it was defined, behind any helper variables."""
        value = self
        while len(value.parts) == 1 and value.parts[0]._data is value._data:
            value = value.parts[0]
        return value

    def pieces(self) -> list[Value]:
        """The operands of the `+` and `+=` that built it, in order and through helpers; else itself alone."""
        found: list[Value] = []
        pending = [self]
        while pending and len(found) < _MOST_PIECES:
            value = pending.pop()
            origin = value.origin
            if isinstance(origin, Sum):
                pending += reversed(origin.parts)
            else:
                found.append(value)
        return found

    def literals(self) -> list[Value]:
        """The string literals and f-strings that went into it, each once."""
        found: dict[ast.expr, Value] = {}
        seen, pending = set(), [self]
        while pending:
            value = pending.pop()
            if id(value) in seen:
                continue
            seen.add(id(value))
            node = value.node
            is_string = isinstance(node, ast.Constant) and isinstance(node.value, str)
            if type(value) is Value and (is_string or isinstance(node, ast.JoinedStr)):
                found.setdefault(node, value)
            pending += reversed([*value.parts, *value.items, *(part for entry in value.entries for part in entry)])
        return list(found.values())

    def find(self, pattern: str | re.Pattern[str]) -> list[Span]:
        """Where a text or pattern is written in the literals that went into this value."""
        source = self._file.source
        regex = re.compile(re.escape(pattern)) if isinstance(pattern, str) else pattern
        spans = []
        for literal in self.literals():
            for token in source.string_tokens(literal.span):
                code = source[token]
                opening = len(code) - len(code.lstrip("rRbBuUfF"))
                quotes = 3 if len(code) - opening >= 6 and code[-3:] in ('"""', "'''") else 1
                start = token.start + opening + quotes
                inside = code[opening + quotes : -quotes]
                spans += [Span(start + match.start(), start + match.end()) for match in regex.finditer(inside)]
        return spans

    def locate(self, pattern: str | re.Pattern[str]) -> Span:
        """The first place where `pattern` is written, or else the whole value: where a finding should point."""
        return next(iter(self.find(pattern)), None) or self.span

    def replace(self, code: str) -> list[Edit]:
        """Write `code` in place of the expression."""
        return [Edit(self.span, code)] if self._is_written_here else []

    def replace_with_string(self, text: str) -> list[Edit]:
        """Write a string in place of the expression, in the quotes that the file prefers."""
        return self.replace(self._file.source.quote(text))

    def remove_items(self, items: Sequence[Value]) -> list[Edit]:
        """Take several items out of this list at once. No edits if it is computed, or holds a comment."""
        span, own = self.span, self.items
        is_written_out = self.is_literal and all(span.contains(item.span) for item in own)
        if not is_written_out or self._file.source.comments_in(span):
            return []
        gone = set(items)
        kept = [item for item in own if item not in gone]
        if not kept or "\n" not in self.code:
            return self.replace(f"[{', '.join(item.code for item in kept)}]")
        # Each goes with the gap to the next item; those at the end, with the gap to the last one that stays.
        pairs = zip(own[: own.index(kept[-1])], own[1:])
        edits = [Edit(Span(item.span.start, following.span.start)) for item, following in pairs if item in gone]
        return [*edits, Edit(Span(kept[-1].span.end, own[-1].span.end))]

    def remove(self) -> list[Edit]:
        """Take it out of the list, tuple or dict in which it is written."""
        from ecreview.syntax.items import remove_item

        return remove_item(self._file, self.node) if self._is_written_here else []

    def swap_entries(self, first: int, second: int) -> list[Edit]:
        """Exchange two entries of a dict. No edits if it holds a comment, or if lines would have to shift."""
        source, entries = self._file.source, [self.entries[first], self.entries[second]]
        one, other = (Span(key.span.start, value.span.end) for key, value in entries)
        if not (self.span.contains(one) and self.span.contains(other)) or source.comments_in(
            source.whole_lines(self.span)
        ):
            return []
        is_plain = all(source[Span(key.span.end, value.span.start)].strip() == ":" for key, value in entries)
        is_aligned = source.position(one.start)[1] == source.position(other.start)[1]
        is_movable = is_plain and (is_aligned or "\n" not in source[one] + source[other])
        return [Edit(one, source[other]), Edit(other, source[one])] if is_movable else []

    def insert(self, code: str, index: int | None = None) -> list[Edit]:
        """Add an item, or for a dict `key: value`, before the item written at `index` or at the end."""
        from ecreview.syntax.items import insert_item

        return insert_item(self._file.source, self.node, code, index)

    def _truncate(self, length: int) -> list[Edit]:
        from ecreview.syntax.items import truncate

        return truncate(self._file.source, self.node, length)

    def _forget(self) -> None:
        self._data, self.type, self.text, self.items = UNKNOWN, None, None, ()

    @property
    def _is_written_here(self) -> bool:
        return not isinstance(self, Derived) and not (isinstance(self, Sum) and self.is_augmented)


class Sum(Value):
    """The result of `+` or `+=`. After `+=` the node is still that of the first assignment."""

    __slots__ = ()

    @property
    def is_augmented(self) -> bool:
        return self.node is self.parts[0].node


class Derived(Value):
    """A value with no expression of its own, such as a member of a constant or of the result of `split`."""

    __slots__ = ()


_LITERALS = (ast.Constant, ast.List, ast.Tuple, ast.Dict, ast.Set)
_MOST_PIECES = 10_000
_LONGEST_QUOTE = 60
