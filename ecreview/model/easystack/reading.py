"""YAML with positions, from PyYAML's composer. No tag builds an object, and aliases and nesting are bounded."""

from __future__ import annotations

from typing import Any

import yaml

from ecreview.model.easystack.values import YamlValue
from ecreview.syntax.parsing import BrokenFile
from ecreview.syntax.source import SourceFile
from ecreview.syntax.span import Span

MAX_DEPTH = 30
MAX_VALUES = 50_000
# Python takes quadratic time to read a number.
_LONGEST_NUMBER = 200
# An alias repeats a long text for free, so text counts towards the limit too.
_CHARACTERS_PER_VALUE = 100
_NOT_PRINTABLE = yaml.reader.Reader.NON_PRINTABLE


class _Loader(yaml.SafeLoader):
    def __init__(self, source: SourceFile) -> None:
        super().__init__(source.text)
        self._source = source
        self._depth = 0
        self._count = 0
        self._sizes: dict[yaml.Node, int] = {}

    def compose_node(self, parent: yaml.Node | None, index: Any) -> yaml.Node:
        is_alias, count_before = self.check_event(yaml.AliasEvent), self._count
        self._depth += 1
        self._require(self._depth <= MAX_DEPTH, f"it is nested more than {MAX_DEPTH} levels deep")
        node = super().compose_node(parent, index)
        self._depth -= 1
        if is_alias:
            self._require(node in self._sizes, "an alias refers to a value that holds it")
            self._count += self._sizes[node]
        else:
            self._count += 1 + (len(node.value) // _CHARACTERS_PER_VALUE if isinstance(node, yaml.ScalarNode) else 0)
            self._sizes[node] = self._count - count_before
        self._require(self._count <= MAX_VALUES, f"it holds more than {MAX_VALUES} values, counting aliases in full")
        return node

    def _require(self, condition: bool, reason: str) -> None:
        if not condition:
            raise BrokenFile(self._source, Span(0, 0), "limit", reason)

    def value_of(self, node: yaml.Node, depth: int = 0) -> YamlValue:
        self._require(depth <= MAX_DEPTH, f"its aliases are nested more than {MAX_DEPTH} levels deep")
        span = Span(node.start_mark.index, node.end_mark.index)
        if node.tag not in self.yaml_constructors:
            raise yaml.MarkedYAMLError(problem=f"the tag {node.tag} is unknown", problem_mark=node.start_mark)
        if isinstance(node, yaml.ScalarNode):
            return YamlValue(span, node.value, self._scalar(node))
        # A block ends where the next one starts, so only its first line is marked.
        span = Span(span.start, min(span.end, self._source.line_span(self._source.line_of(span.start)).end))
        if isinstance(node, yaml.MappingNode):
            own = {key for key, _ in node.value}
            self.flatten_mapping(node)
            # What `<<` brings in may be overridden; only a key that is written twice stays twice.
            written = {key.value for key in own if isinstance(key, yaml.ScalarNode)}
            merged = {str(key.value): (key, value) for key, value in node.value if key not in own}
            kept = [pair for name, pair in merged.items() if name not in written]
            kept += [pair for pair in node.value if pair[0] in own]
            node.value = kept
            pairs = [(self.value_of(key, depth + 1), self.value_of(value, depth + 1)) for key, value in kept]
            return YamlValue(span, None, None, pairs=pairs)
        return YamlValue(span, None, None, items=[self.value_of(item, depth + 1) for item in node.value])

    def _scalar(self, node: yaml.ScalarNode) -> object:
        if len(node.value) > _LONGEST_NUMBER:
            return node.value
        try:
            return self.construct_object(node, deep=True)
        except (ValueError, LookupError, AttributeError):  # such as the date 2024-13-45
            problem = f"`{node.value}` is not a valid {node.tag.rpartition(':')[2]}"
            raise yaml.MarkedYAMLError(problem=problem, problem_mark=node.start_mark) from None


def top_level_starts(text: str) -> tuple[list[tuple[str, bool, str]], bool]:
    """Each top-level key, whether a list follows it, and the first text there. Then whether that was the whole file.

    It builds nothing, and goes as far as the YAML is valid and within the limits.
    """
    starts: list[tuple[str, bool, str]] = []
    depth, key, is_mapping = 0, None, False
    try:
        for count, event in enumerate(yaml.parse(_NOT_PRINTABLE.sub("?", text), yaml.SafeLoader)):
            if count > MAX_VALUES or depth > MAX_DEPTH:
                return starts, False
            scalar = event.value if isinstance(event, yaml.ScalarEvent) else ""
            if depth == 0:
                key, is_mapping = None, isinstance(event, yaml.MappingStartEvent)
            elif depth == 1 and is_mapping and isinstance(event, yaml.NodeEvent):
                if key is not None:
                    starts.append((key, isinstance(event, (yaml.SequenceStartEvent, yaml.AliasEvent)), scalar))
                key = scalar if key is None else None
            elif starts and scalar and not starts[-1][2]:
                starts[-1] = (*starts[-1][:2], scalar)
            depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
    except (yaml.YAMLError, ValueError, OverflowError):
        return starts, False
    return starts, True


def read_yaml(source: SourceFile) -> YamlValue | None:
    """Raises `BrokenFile`, with the cause `syntax` for invalid YAML."""
    try:
        loader = _Loader(source)
        root = loader.get_single_node()
        return None if root is None else loader.value_of(root)
    except yaml.reader.ReaderError as error:
        span = Span(error.position, error.position + 1)
        raise BrokenFile(source, span, "syntax", "a control character is not allowed") from None
    except yaml.MarkedYAMLError as error:
        # A key with no colon, or an open quote, is noticed only further on.
        is_late = (error.context or "").startswith(("while scanning a simple key", "while scanning a quoted"))
        mark = error.context_mark if is_late else error.problem_mark
        start = min(mark.index if mark else 0, len(source.text.rstrip()))
        span = Span(start, source.line_span(source.line_of(start)).end)
        reason = ", ".join(filter(None, [error.context, error.problem]))
        raise BrokenFile(source, span, "syntax", reason) from None
    except (ValueError, OverflowError, RecursionError):  # an escape beyond Unicode; a long chain of `<<`
        raise BrokenFile(source, Span(0, 0), "syntax", "PyYAML cannot read it") from None
