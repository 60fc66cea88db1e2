from __future__ import annotations

import ast
import re
from collections.abc import Iterator

from ecreview.api import Easyconfig, Edit, Finding, Fix, Severity, Span, String, nearest, rule

from ._availability import why_unavailable, why_unknown
from ._phrases import is_percent_format
from ._places import DOWNLOADS, downloads_of

_CONSTANT = r"(?:SOURCE|V_VERSION|VERSION_|[A-Z_\d]+_SOURCE\b)"
# Slips of the finger around a template's name, which is the group that matches.
_MALFORMED = (
    r"%\((\w+)\)(?!s)S?|%\((\w+)[}\]]s|%\((\w+)s(?=[^\w)]|$)|%\((\w+)(?=[^\w)]|$)|%[{\[](\w+)[}\])]s|%(\w+)\)s"
    r"|(?:% |\$|(?<![%\w]))\((\w+)\)s|%s\((\w+)\)s?"
)


@rule(Severity.ERROR, site=True, when_touched=True)
def broken_template(easyconfig: Easyconfig) -> Iterator[Finding]:
    """A template or format string cannot be filled in.

    EasyBuild stops at a template that it does not know, or that has no value, as `%(pyver)s` has none without Python
    among the dependencies; but only when it reads that parameter, which may be after hours of building. The file does
    not even load if the `%` operator meets a template that is not written as `%%(name)s`.

    Other slips reach the shell or the module as they stand: `%(name)` with no `s`, `{version}` in a string with no
    `f`, and a `%s` or `%%(name)s` in a path with no `%` operator. Upstream's CI also rejects `$root` anywhere in the
    file, comments included, as it means nothing in a Lua module: write `%(installdir)s`.

    The fixes change the value, so they are unsafe.

    Bad:
        sanity_check_paths = {'files': ['lib/lib%(name)s.%s' % SHLIB_EXT, 'bin/%(name)'], 'dirs': []}
    Good:
        sanity_check_paths = {'files': [f'lib/lib%(name)s.{SHLIB_EXT}', 'bin/%(name)s'], 'dirs': []}
    """
    text = easyconfig.source.text
    for problem in easyconfig.problems:
        if problem.kind == "format":
            yield _failed_format(easyconfig, problem.node, problem.message)
    if "$root" in text:
        yield from _root_variable(easyconfig)
    # Each of these first searches the text, which is much cheaper than going through the strings.
    names = re.findall(r"%\((\w+)\)s", text)
    yield from _unfillable(easyconfig, set(names))
    # Where all is well, each `%(` and each `)s` is part of a whole template.
    if not text.count("%(") == len(names) == text.count(")s") or re.search(r"%(?:[{\[]|s\()", text):
        yield from _malformed(easyconfig)
    if "%s" in text or "%%(" in text:
        yield from _unformatted(easyconfig)
    yield from _missing_f(easyconfig)
    has_constant = "SOURCE" in text or "VERSION" in text
    if "${" in text or (has_constant and any(re.search(quote + _CONSTANT, text) for quote in "'\"")):
        yield from _taken_literally(easyconfig)


def _failed_format(easyconfig: Easyconfig, node: ast.expr, reason: str) -> Finding:
    source = easyconfig.source
    if isinstance(node, ast.BinOp) and is_percent_format(node) and not isinstance(node.right, ast.Dict):
        literal = source.span_of(node.left)
        templates = [one for one in re.finditer(r"(%+)\((\w+)\)s", source[literal]) if len(one[1]) % 2]
        if templates and all(_is_template(easyconfig, one[2]) for one in templates):
            name = templates[0][2]
            return Finding(
                source.span_of(node),
                f"The `%` operator takes `%({name})s` for its own, and fails. Write `%%({name})s`, or use an f-string",
                fix=Fix.unsafe("Double the `%`", [Edit.insert(literal.start + one.start(), "%") for one in templates]),
            )
    message = f"Python cannot format this string: {reason}. Give each placeholder one value, or use an f-string"
    return Finding(source.span_of(node), message)


def _root_variable(easyconfig: Easyconfig) -> Iterator[Finding]:
    source = easyconfig.source
    plain = {
        span
        for string in easyconfig.strings
        if "$root" in string.text and string.setting.name.startswith("mod") and string.value.is_literal
        for span in string.value.find(re.compile(r"\$root\b"))
    }
    for match in re.finditer(r"\$root", source.text):
        span = Span(*match.span())
        yield Finding(
            span,
            "Upstream's CI rejects `$root` wherever it stands, as only Tcl modules define it. "
            "Write `%(installdir)s`, or for a shell variable choose another name",
            fix=Fix.unsafe("Use `%(installdir)s`", [Edit(span, "%(installdir)s")] if span in plain else []),
            site=False,
        )


def _is_template(easyconfig: Easyconfig, name: str) -> bool:
    return name in easyconfig.knowledge.templates or name in easyconfig.knowledge.template_aliases


def _parameter_strings(easyconfig: Easyconfig) -> Iterator[String]:
    """Without the record of an earlier build, and without helpers that lack their prefix."""
    known, easyblock = easyconfig.knowledge.parameters, easyconfig.easyblock
    for string in easyconfig.strings:
        name = string.setting.name
        is_parameter = name in known or (easyblock is not None and name in easyblock.options)
        if name != "buildstats" and (is_parameter or string.setting.section is not easyconfig):
            yield string


def _written(string: String, code: str) -> list[Span]:
    return string.value.find(re.compile(re.escape(code) + r"(?!s)" * code.endswith(")")))


def _unfillable(easyconfig: Easyconfig, names: set[str]) -> Iterator[Finding]:
    suspects = {name for name in names if not _is_template(easyconfig, name) or why_unavailable(easyconfig, name)}
    for string in _parameter_strings(easyconfig) if suspects else ():
        for marks, name in re.findall(r"(%+)\((\w+)\)s", string.text) if "%(" in string.text else ():
            if name not in suspects or len(marks) % 2 == 0:
                continue
            template = f"%({name})s"
            if _is_template(easyconfig, name):
                if reason := why_unavailable(easyconfig, name, string.setting):
                    suspects.remove(name)  # one cause, however often the template is used
                    yield Finding(string.value.locate(template), f"`{template}` has no value, as {reason}")
            elif advice := why_unknown(string.setting, name):
                is_name = name in easyconfig.variables or name in easyconfig.knowledge.constants
                better = None if is_name else nearest(name, easyconfig.knowledge.templates, 0.75)
                edits = [Edit(span, f"%({better})s") for span in _written(string, template)] if better else []
                yield Finding(
                    string.value.locate(template),
                    f"`{template}` is not a template. {f'Write `%({better})s`' if better else advice}",
                    fix=Fix.unsafe(f"Write `%({better})s`", edits),
                    # A site's own easyblock for this software may define it.
                    site=bool(better) or is_name or easyconfig.easyblock is None or easyconfig.easyblock.is_generic,
                )


def _malformed(easyconfig: Easyconfig) -> Iterator[Finding]:
    seen = set()
    for string in _parameter_strings(easyconfig):
        for match in re.finditer(_MALFORMED, string.text):
            name = match[match.lastindex or 0]
            if not _is_template(easyconfig, name):
                continue
            spans = _written(string, match[0])
            place = spans[0] if spans else string.value.span
            if (place, name) in seen:
                continue
            seen.add((place, name))
            edits = [Edit(span, f"%({name})s") for span in spans] if string.value.is_literal else []
            yield Finding(
                place,
                f"`{match[0]}` is not filled in, and stays as it stands. Write `%({name})s`",
                fix=Fix.unsafe(f"Write `%({name})s`", edits),
            )


def _unformatted(easyconfig: Easyconfig) -> Iterator[Finding]:
    """What is left of a `%` operator that is not there. Only in paths, where no `printf` can be meant."""
    for setting in easyconfig.find("sanity_check_paths", *DOWNLOADS):
        for value in downloads_of(setting) if setting.name in DOWNLOADS else setting.value.walk():
            text = value.text
            if text is None or "%" not in text:
                continue
            if "%s" in text and "%s(" not in text:
                message = f"Nothing is formatted into the `%s` of `{text}`. Add the value, or use an f-string"
                yield Finding(value.locate("%s"), message)
            # EasyBuild fills in an extension's options twice, which undoes the escape.
            elif "%%(" in text and setting.section is easyconfig and (escaped := re.search(r"%(%\(\w+\)s)", text)):
                yield Finding(
                    value.locate(escaped[0]),
                    f"`{escaped[0]}` is not filled in, as no `%` operator undoes the escape. Write `{escaped[1]}`",
                    fix=Fix.unsafe(
                        "Drop one `%`",
                        [Edit(span, escaped[1]) for span in value.find(escaped[0]) if value.span.contains(span)],
                    ),
                )


def _taken_literally(easyconfig: Easyconfig) -> Iterator[Finding]:
    """A quoted constant or a shell variable, in a name or address that no shell sees."""
    for setting in easyconfig.find(*DOWNLOADS):
        for value in downloads_of(setting):
            text = value.text or ""
            if text in easyconfig.knowledge.constants:
                fix = Fix.unsafe("Drop the quotes", value.replace(text) if value.is_literal else [])
                yield Finding(value, f"In quotes, `{text}` is only text. Write the constant without them", fix=fix)
            elif (variable := re.search(r"\$\{(\w+)\}", text)) and _is_template(easyconfig, variable[1]):
                message = f"`{variable[0]}` is not filled in, as no shell sees it. Write `%({variable[1]})s`"
                yield Finding(value.locate(variable[0]), message)


def _missing_f(easyconfig: Easyconfig) -> Iterator[Finding]:
    source = easyconfig.source
    names = {
        name
        for name in re.findall(r"\{(\w+)\}", source.text)
        if name in easyconfig.variables or name in easyconfig.knowledge.constants
    }
    # Most are in f-strings, and it is cheaper to take those out of the text than to go through all strings.
    rest = re.sub(r"""f(?<![^\s(\[,=r]f)(?:'[^'\n]*'|"[^"\n]*")""", "", source.text) if names else ""
    names = {name for name in names if f"{{{name}}}" in rest}
    if not names:
        return
    pattern = re.compile(rf"(?<![$%{{@\\])\{{({'|'.join(sorted(names))})\}}")
    seen = set()
    for string in _parameter_strings(easyconfig):
        # In Python code that a command runs, the braces may belong to an f-string of its own.
        if "{" not in string.text or not pattern.search(string.text) or re.search(r"\bf['\"]|\.format\(", string.text):
            continue
        for literal in string.value.literals():
            for token in source.string_tokens(literal.span):
                match = pattern.search(source[token])
                if match is None or match[0] not in string.text or re.match(r"r?f", source[token], re.IGNORECASE):
                    continue
                if token in seen:
                    continue
                seen.add(token)
                fields = re.findall(r"\{(\w+)\}|[{}]", source[token])
                is_simple = source[token][0] in "'\"r" and "${" not in source[token]
                is_simple &= all(_is_set(easyconfig, one, token) for one in fields)
                yield Finding(
                    Span(token.start + match.start(), token.start + match.end()),
                    f"`{match[0]}` is not filled in, as the string is no f-string. Put an `f` before it",
                    fix=Fix.unsafe("Make it an f-string", [Edit.insert(token.start, "f")] if is_simple else []),
                )


def _is_set(easyconfig: Easyconfig, name: str, place: Span) -> bool:
    assignments = easyconfig.assignments_to(name)
    if not assignments:
        return name in easyconfig.knowledge.constants
    return easyconfig.source.span_of(assignments[0].statement).end <= place.start
