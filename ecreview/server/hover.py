"""Hover: what a parameter is for, what a value comes to, and which file a dependency is."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator
from typing import Any

from lsprotocol import types

from ecreview.evaluation.value import UNKNOWN, Value
from ecreview.knowledge.help import help_on, help_on_parameter
from ecreview.model.easyconfig.defaults import default_of
from ecreview.model.easyconfig.names import is_helper_name
from ecreview.model.easyconfig.sections import Defaults, Section
from ecreview.report.markdown import code, sentence
from ecreview.repository.repository import Repository
from ecreview.server.definition import entry_at
from ecreview.server.document import Document
from ecreview.server.view import View, holds
from ecreview.syntax.span import Span

_TEMPLATE = re.compile(r"%\((\w+)\)s")
_LONGEST_VALUE = 1000

Statement = tuple[Span, str]
"""What it is about, and a paragraph of Markdown."""


def hover(position: types.Position, document: Document) -> types.Hover | None:
    buffer, view = document.buffer, document.view
    offset = buffer.offset(position)
    if view is None:
        statements = [(span, f"Resolves to {code(path)}.") for span, path in entry_at(document, offset)]
        place = statements[0][0] if statements else None
    elif (own := view.in_model(offset)) is None:
        return None
    else:
        statements = [*_on_name(view, own)] or [*_on_value(view, own), *_on_file(view, own, document.repository)]
        place = view.in_buffer(statements[0][0]) if statements else None
    text = types.MarkupContent(types.MarkupKind.Markdown, "\n\n".join(paragraph for _, paragraph in statements))
    return types.Hover(text, place and buffer.range(place)) if statements else None


def _on_name(view: View, offset: int) -> Iterator[Statement]:
    """Where a parameter or a helper is set."""
    easyconfig, section = view.easyconfig, view.section_at(offset)
    written = [(easyconfig.source.span_of(one.target), one) for one in easyconfig.assignments]
    for span, assignment in (one for one in reversed(written) if isinstance(one[1].target, ast.Name)):
        if holds(span, offset):
            name = easyconfig.knowledge.parameter_aliases.get(assignment.name, assignment.name)
            yield from () if is_helper_name(name) else _on_parameter(easyconfig, name, span)
            value = easyconfig.variables.get(assignment.name)
            if value and (is_helper_name(name) or value.text is not None) and not _is_as_written(easyconfig, value):
                yield span, f"It comes to {_shown(easyconfig, value.plain)}."
            return
    for setting in section.settings.values() if section is not easyconfig else ():
        if holds(setting.name_span, offset):
            yield from _on_parameter(section, setting.name, setting.name_span)
    knowledge, toolchain = easyconfig.knowledge, easyconfig.toolchain
    known = toolchain and knowledge.toolchain(toolchain.name)
    for key, _ in easyconfig.entries("toolchainopts"):
        if known and key.text and key.text in known.options and holds(key.span, offset):
            yield key.span, f"{code(key.text)}: {sentence(help_on(knowledge, 'option', key.text))}"
            yield key.span, f"Default: {code(repr(known.options[key.text]))}"


def _on_parameter(section: Section, name: str, span: Span) -> Iterator[Statement]:
    knowledge = section.easyconfig.knowledge
    easyblocks = (one.easyblock for one in (*section.members[:1], section.easyconfig))
    owner = next((one for one in easyblocks if one and name in one.options), None)
    if text := help_on_parameter(knowledge, name, owner):
        yield span, f"{code(name)}{f' of {code(owner.name)}' if owner else ''}: {sentence(text)}"
    if name in knowledge.mandatory_parameters and section is section.easyconfig:
        yield span, "Every easyconfig must set it."
    elif default := default_of(section, name):
        origin = f", from {code(default.easyblock.name)}" if default.easyblock else ""
        origin = (
            f", from line {section.easyconfig.source.line_of(default.setting.name_span.start)}"
            if default.setting
            else origin
        )
        yield span, f"{'Always' if default.is_forced else 'Default:'} {code(_cut(repr(default.data)))}{origin}"


def _on_value(view: View, offset: int) -> Iterator[Statement]:
    section, values = view.section_at(offset), view.values_at(offset)
    source, knowledge = section.easyconfig.source, section.easyconfig.knowledge
    whole = next((one for one in values if one.text is not None), None)
    for match in _TEMPLATE.finditer(source.text, *source.line_span(source.line_of(offset))) if values else ():
        name, span = knowledge.template_aliases.get(match[1], match[1]), Span(*match.span())
        # Python's own `%` may have filled it in.
        if span.start <= offset < span.end and name in knowledge.templates and whole and match[0] in str(whole.text):
            value, is_shared = (
                section.templates.get(name),
                isinstance(section, Defaults) and name in section.easyconfig.templates,
            )
            unknown = f"is each {section.kind}'s own" if is_shared else "has no value here before the build"
            state = unknown if value is None else f"is {code(_cut(value))}"
            yield span, f"{code(match[0])} {state}. {sentence(help_on(knowledge, 'template', name))}"
    inner = values[-1] if values else None
    if inner and isinstance(inner.node, ast.Name):
        name = inner.node.id
        text = "" if name in section.easyconfig.variables else help_on(knowledge, "constant", name)
        yield inner.span, f"{code(name)} is {_shown(section, inner.plain)}. {text and sentence(text)}".rstrip()
    if whole and not isinstance(whole.node, ast.Name) and not _is_as_written(section, whole):
        yield whole.span, f"The string comes to {_shown(section, whole.text)}."


def _on_file(view: View, offset: int, repository: Repository) -> Iterator[Statement]:
    toolchain, dependency = view.easyconfig.toolchain, view.dependency_at(offset)
    if toolchain and dependency and dependency.requirement:
        if entry := repository.resolve(dependency.requirement, toolchain):
            yield dependency.span, f"Resolves to {code(entry.path)}."
        else:
            names = ", ".join(map(code, repository.candidates(dependency.requirement, toolchain)))
            yield dependency.span, f"There is no easyconfig for it that can be read. EasyBuild looks for {names}."
    written = view.easyconfig.get("toolchain")
    if toolchain and written and holds(written.span, offset) and (entry := repository.toolchain_entry(toolchain)):
        yield written.span, f"Resolves to {code(entry.path)}."


def _is_as_written(section: Section, value: Value) -> bool:
    return value.is_literal and value.text is not None and section.fill(value.text) == value.text


def _shown(section: Section, data: Any) -> str:
    def filled(one: Any) -> Any:
        if isinstance(one, dict):
            return {filled(key): filled(value) for key, value in one.items()}
        if isinstance(one, (list, tuple)):
            return type(one)(map(filled, one))
        return section.fill(one) if isinstance(one, str) else one

    return "what only running the file would tell" if data is UNKNOWN else code(_cut(repr(filled(data))))


def _cut(text: str) -> str:
    return text if len(text) <= _LONGEST_VALUE else f"{text[:_LONGEST_VALUE]} ..."
