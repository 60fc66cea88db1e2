from __future__ import annotations

import ast
import re
from collections.abc import Iterator

from ecreview.api import (
    Easyconfig,
    Edit,
    Finding,
    Fix,
    Repository,
    Severity,
    Span,
    String,
    is_easyblock_template,
    is_helper_name,
    missing_for_template,
    nearest,
    rule,
)

from ._strings import is_template, parameter_strings

_TEMPLATE = r"(?<!%)(?:%%)*(%\((\w+)\)s)"
# Slips of the finger around a template's name, which is the group that matches.
_MALFORMED = (
    r"%\((\w+)\)(?!s)S?|%\((\w+)[}\]]s|%\((\w+)s(?=[^\w)]|$)|%\((\w+)(?=[^\w)]|$)|%[{\[](\w+)[}\])]s|%(\w+)\)s"
    r"|(?:% |\$|(?<![%\w]))\((\w+)\)s|%s\((\w+)\)s?"
)


@rule(Severity.ERROR, site=True, when_touched=True)
def broken_template(easyconfig: Easyconfig, repository: Repository) -> Iterator[Finding]:
    """A template or format string cannot be filled in.

    EasyBuild stops at a template that it does not know, or that has no value, as `%(pyver)s` has none without Python
    among the dependencies; but only when it reads that parameter, which may be after hours of building. The file does
    not even load if the `%` operator meets a template that is not written as `%%(name)s`.

    Other slips reach the shell or the module as they stand: `%(name)` with no `s`, `{version}` in a string with no
    `f`, a `%s` in a path, and `%%(name)s` with no `%` operator.
    Upstream's CI also rejects `$root` anywhere in the file, comments included, as it means nothing in a Lua module:
    write `%(installdir)s`.

    A template that merged files use is taken to be newer than the installed EasyBuild.

    The fixes change the value, so they are unsafe.

    Bad:
        sanity_check_paths = {'files': ['lib/lib%(name)s.%s' % SHLIB_EXT, 'bin/%(name)'], 'dirs': []}
    Good:
        sanity_check_paths = {'files': [f'lib/lib%(name)s.{SHLIB_EXT}', 'bin/%(name)s'], 'dirs': []}
    """
    for problem in easyconfig.problems:
        if problem.kind == "format":
            yield _failed_format(easyconfig, problem.node, problem.message)
    text = easyconfig.source.text
    names = re.findall(r"%\((\w+)\)s", text)
    yield from _unfillable(easyconfig, repository, set(names))
    if "$root" in text:
        yield from _root_variable(easyconfig)
    # Where all is well, each `%(` and each `)s` is part of a whole template.
    if not text.count("%(") == len(names) == text.count(")s") or re.search(r"%(?:[{\[]|s\()", text):
        yield from _malformed(easyconfig)


def _failed_format(easyconfig: Easyconfig, node: ast.expr, reason: str) -> Finding:
    source, span = easyconfig.source, easyconfig.source.span_of(node)
    if isinstance(node, ast.BinOp) and isinstance(node.left, ast.Constant) and not isinstance(node.right, ast.Dict):
        templates = list(re.compile(_TEMPLATE).finditer(source.text, *source.span_of(node.left)))
        if templates and all(is_template(easyconfig, one[2]) for one in templates):
            first = templates[0][1]
            message = f"The `%` operator takes `{first}` for its own, and fails. Write `%{first}`, or use an f-string"
            edits = [Edit.insert(one.start(), "%") for one in templates]
            return Finding(span, message, fix=Fix.unsafe("Double the `%`", edits))
    return Finding(
        span, f"Python cannot format this string: {reason}. Give each placeholder one value, or use an f-string"
    )


def _root_variable(easyconfig: Easyconfig) -> Iterator[Finding]:
    places = [Span(*match.span()) for match in re.finditer(r"\$root", easyconfig.source.text)]
    in_module = (one.value for one in easyconfig.strings if one.setting.name.startswith("mod"))
    plain = {span for value in in_module if value.is_literal for span in value.find(re.compile(r"\$root\b"))}
    for span in places:
        yield Finding(
            span,
            "Upstream's CI rejects `$root` wherever it stands, as only Tcl modules define it. "
            "Write `%(installdir)s`, or for a shell variable choose another name",
            fix=Fix.unsafe("Use `%(installdir)s`", [Edit(span, "%(installdir)s")] if span in plain else []),
            site=False,
        )


def _unfillable(easyconfig: Easyconfig, repository: Repository, names: set[str]) -> Iterator[Finding]:
    suspects = {one for one in names if not is_template(easyconfig, one) or missing_for_template(easyconfig, one)}
    for string in parameter_strings(easyconfig) if suspects else ():
        for template, name in (found for found in re.findall(_TEMPLATE, string.text) if found[1] in suspects):
            if not is_template(easyconfig, name):
                yield from _unknown(easyconfig, repository, string, name)
            elif missing := missing_for_template(string.setting.section, name):
                suspects.remove(name)  # one cause, however often the template is used
                reason = f"{missing} is not among the direct dependencies. Add it to `dependencies`"
                if missing == "version":
                    parts = f"fewer than {3 if 'patch' in name else 2} parts between dots"
                    reason = f"the version, {easyconfig.version}, has {parts}. Use `%(version)s`"
                yield Finding(string.value.locate(template), f"`{template}` has no value, as {reason}")


def _unknown(easyconfig: Easyconfig, repository: Repository, string: String, name: str) -> Iterator[Finding]:
    knowledge, easyblock, template = easyconfig.knowledge, easyconfig.easyblock, f"%({name})s"
    is_name = name in easyconfig.variables or name in knowledge.constants
    is_value = is_name and (easyblock is not None or is_helper_name(name) or name in knowledge.constants)
    # An easyblock from elsewhere may define templates, though hardly one so like the framework's.
    may_be_defined = easyblock is None and not is_value and not nearest(name, knowledge.templates, 0.85)
    if may_be_defined or is_easyblock_template(string.setting, name):
        return
    is_own_name = is_helper_name(name) or name in knowledge.constants
    if not is_own_name and repository.is_newer("template", name, string.setting.section):
        return
    advice, fix = f"If it is meant literally, write `%{template}`", None
    if is_value:
        advice = f"To put in the value, write `{{{name}}}` in an f-string"
    elif not is_name and (better := nearest(name, knowledge.templates, 0.75)):
        advice = f"Write `%({better})s`"
        fix = Fix.unsafe(advice, [Edit(span, f"%({better})s") for span in string.value.find(template)])
    # A site's own easyblock for this software may define it.
    is_sure = fix is not None or is_name or easyblock is None or easyblock.is_generic
    yield Finding(string.value.locate(template), f"`{template}` is not a template. {advice}", fix=fix, site=is_sure)


def _malformed(easyconfig: Easyconfig) -> Iterator[Finding]:
    seen = set()
    for string in parameter_strings(easyconfig):
        for match in re.finditer(_MALFORMED, string.text) if "%" in string.text or ")s" in string.text else ():
            name = match[match.lastindex or 0]
            if not is_template(easyconfig, name):
                continue
            spans = string.value.find(re.compile(re.escape(match[0]) + r"(?!s)" * match[0].endswith(")")))
            place = spans[0] if spans else string.value.span
            if (place, name) not in seen:
                seen.add((place, name))
                edits = [Edit(span, f"%({name})s") for span in spans] if string.value.is_literal else []
                message = f"`{match[0]}` is not filled in, and stays as it stands. Write `%({name})s`"
                yield Finding(place, message, fix=Fix.unsafe(f"Write `%({name})s`", edits))
