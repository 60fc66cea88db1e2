"""Turning `cfg[key] = value` into code that adds to the easyconfig's value.

`update` is not always that code. Before the ready step `configopts` may be a list of builds, to which it adds a build;
it joins a module footer with a space, which can land in a comment; and it raises on `toolchainopts` of `None`.
"""

from __future__ import annotations

import ast
import re

from ecreview.api import ITERATED_OPTIONS, UNKNOWN_TEXT, Access, Edit, PythonFile, Span, lines_fit

_LINES = ("modloadmsg", "modunloadmsg", "modluafooter", "modtclfooter")
_SEQUENCES = (ast.List, ast.Tuple, ast.ListComp)


def advice(file: PythonFile, access: Access) -> str:
    name, config = access.name or "", file.code(access.config)
    if name.endswith("dependencies") and not access.is_while_parsing:
        return "Add to it in `parse_hook`"
    if name in ITERATED_OPTIONS and not access.is_per_build:
        return "Add to it: to the string, or to each item if it is a list of builds"
    if name in _LINES:
        return "Add to it, on a new line"
    if _is_no_dict(file, access):
        return f"It takes a dict: add to it with `{config}.update({file.code(access.key)}, {{key: value}})`"
    if name == "toolchainopts":
        return "Merge the two, and mind that it is `None` if not set"
    return "Add to it" if name.startswith("pre") else f"Add to it with `{config}.update({file.code(access.key)}, ...)`"


def addition(file: PythonFile, access: Access) -> list[Edit]:
    """No edits where the type of the value, or its place among the easyconfig's commands, is not clear."""
    statement, name, value = file.parent(access.node), access.name or "", access.value
    if not isinstance(statement, ast.Assign) or len(statement.targets) != 1 or not _is_alone(file, statement):
        return []
    if value is None or (name.endswith("dependencies") and not access.is_while_parsing):
        return []
    if _is_no_dict(file, access):
        return []
    rewrite = _Rewrite(file, access, statement)
    default = file.knowledge.parameters.get(name)
    if name == "toolchainopts":
        return rewrite.followed_by([f"{rewrite.target} = {{**({rewrite.old} or {{}}), **{rewrite.new}}}"])
    if isinstance(default, dict) and name not in _LINES:
        return rewrite.as_update()
    if isinstance(default, list):
        # Iterated build dependencies are a list of lists.
        return [] if name == "builddependencies" else rewrite.as_update(once=access.may_repeat)
    return _added_text(file, access, rewrite)


def _is_no_dict(file: PythonFile, access: Access) -> bool:
    """Whether a string or a list goes where a dict belongs, on which `update` raises."""
    name, value = access.name or "", access.value
    if value is None or name in _LINES or not isinstance(file.knowledge.parameters.get(name), dict):
        return False
    return file.placed_text(value) is not None or isinstance(file.resolve(value), _SEQUENCES)


def _added_text(file: PythonFile, access: Access, rewrite: _Rewrite) -> list[Edit]:
    name, value = access.name or "", rewrite.unwrap()
    text = file.placed_text(value) if value else None
    is_iterated = name in ITERATED_OPTIONS
    may_be_list = is_iterated and not access.is_per_build
    if value is None or (text is None and (may_be_list or isinstance(file.resolve(value), _SEQUENCES))):
        return []
    ending = ((text and text.text) or UNKNOWN_TEXT).rstrip()
    if name.startswith("pre") and re.search(rf"(?:^|[\s&;]){UNKNOWN_TEXT}$", ending[-2:]):
        return []
    # A command goes first: the easyconfig's text may end in a bare `VAR=1`, which must stay next to the build command.
    is_first = name.startswith("pre") and ending.endswith(("&&", ";"))
    separator = file.source.quote("\n" if name in _LINES else " ")

    def joined(old: str) -> str:
        return f"{rewrite.new} + {separator} + {old}" if is_first else f"{old} + {separator} + {rewrite.new}"

    if may_be_list:
        old, item = rewrite.fresh(f"old_{name}"), rewrite.fresh("opts")
        return rewrite.followed_by(
            [
                f"{old} = {rewrite.old}",
                f"if isinstance({old}, str):",
                f"\t{rewrite.target} = {joined(old)}",
                "else:",
                f"\t{rewrite.target} = [{joined(item)} for {item} in {old} or [{file.source.quote('')}]]",
            ]
        )
    # EasyBuild resets the iterated options for each build, but no others.
    once = access.may_repeat and not is_iterated
    if not is_first and name not in _LINES:
        return rewrite.as_update(once=once)
    # The default of a module's messages is `{}`.
    is_text = isinstance(file.knowledge.parameters.get(name), str)
    old = rewrite.old if is_text else f"({rewrite.old} or {file.source.quote('')})"
    assignment = f"{rewrite.target} = {joined(old)}"
    return rewrite.followed_by([f"if {rewrite.new} not in {old}:", f"\t{assignment}"] if once else [assignment])


def _is_alone(file: PythonFile, statement: ast.stmt) -> bool:
    source, span = file.source, file.source.span_of(statement)
    lines = source.whole_lines(span)
    before, after = source[Span(lines.start, span.start)], source[Span(span.end, lines.end)]
    return not before.strip() and after.strip()[:1] in ("", "#")


class _Rewrite:
    """The value stays where it is written, with its comments."""

    def __init__(self, file: PythonFile, access: Access, statement: ast.Assign) -> None:
        self._file, self._access, self._statement = file, access, statement
        self._span = file.source.span_of(statement)
        self._config, self._key = file.code(access.config), file.code(access.key)
        self._unwrapping: list[Edit] = []
        self.target = file.code(access.node)
        # With templating on, a read resolves templates for good, and raises on those that have no value yet.
        self._is_raw = bool(access.reached_from) and not access.is_templated
        self.old = self.target if self._is_raw else f"{self._config}.get_ref({self._key})"
        self.new = self.fresh(f"extra_{access.name}")

    def fresh(self, name: str) -> str:
        while self._file.uses(self._file.function_of(self._statement), name):
            name += "_"
        return name

    def unwrap(self) -> ast.expr | None:
        """The text to add. A list of one item is that item; a longer one means several builds, and gives None."""
        source, value = self._file.source, self._statement.value
        if not isinstance(value, (ast.List, ast.Tuple)):
            return value
        span = source.span_of(value)
        if len(value.elts) != 1 or source[span][0] not in "[(" or isinstance(value.elts[0], ast.Starred):
            return None
        item = source.span_of(value.elts[0])
        comma = re.compile(r"(\s*,)?\s*(?:#.*\s*)*[\])]").fullmatch(source.text, item.end, span.end)
        if comma is None or "(" in source[Span(span.start + 1, item.start)]:
            return None
        opening, closing = "()" if "\n" in source[span] else ("", "")
        self._unwrapping = [Edit(Span(span.start, span.start + 1), opening)]
        self._unwrapping += [Edit(Span(*comma.span(1)))] if comma[1] else []
        self._unwrapping += [Edit(Span(span.end - 1, span.end), closing)]
        return value.elts[0]

    def as_update(self, *, once: bool = False) -> list[Edit]:
        source, value = self._file.source, self._statement.value
        opening, closing = f"{self._config}.update({self._key}, ", ", allow_duplicate=False)" if once else ")"
        # In its steps an easyblock has every template, and all of upstream's call `update` plainly there.
        if not self._is_raw and (self._file.is_hook_file or not self._access.is_per_build):
            return self.followed_by([f"with {self._config}.disable_templating():", f"\t{opening}{self.new}{closing}"])
        head = re.compile(r"\s*= *").match(source.text, self._access.span.end)
        edits = [Edit(Span(self._span.start, head.end()), opening), *self._unwrapping] if head else []
        edits.append(Edit.insert(self._span.end, closing))
        if head is None or not lines_fit(source, edits) or isinstance(value, ast.Tuple) or self._aligned_lines():
            return self.followed_by([f"{opening}{self.new}{closing}"])
        return edits

    def followed_by(self, lines: list[str]) -> list[Edit]:
        """Assign the value to a variable, then run these lines. A leading tab in one means a level deeper."""
        source = self._file.source
        indentation = source.indentation(self._span.start)
        level = "\t" if "\t" in indentation else "    "
        added = "".join("\n" + indentation + re.sub(r"^\t", level, line) for line in lines)
        end = source.line_span(source.line_of(self._span.end)).end
        shift = len(self.new) - len(self.target)
        realigned = [Edit(Span(start, start + max(-shift, 0)), " " * shift) for start in self._aligned_lines()]
        return [Edit(self._access.span, self.new), *self._unwrapping, *realigned, Edit.insert(end, added)]

    def _aligned_lines(self) -> list[int]:
        """The starts of the continuation lines that line up with something after the `=`."""
        source = self._file.source
        padding = " " * source.position(self._access.span.end)[1]
        strings = [one for one in source.string_tokens(self._span) if "\n" in source[one]]
        lines = range(source.line_of(self._span.start) + 1, source.line_of(self._span.end) + 1)
        return [] if strings else [source.offset(line) for line in lines if source.lines[line - 1].startswith(padding)]
