from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from ecreview.api import Easyconfig, Edit, Finding, Fix, Section, Severity, Span, rule
from ecreview_checks.sources._commits import Pin, pins
from ecreview_checks.sources._files import simplified


@rule(Severity.HINT)
def hardcoded_commit(easyconfig: Easyconfig) -> Iterator[Finding]:
    """The commit that is built is buried in a file name or an address, not given as `local_commit`.

    The commit is the real version of such a source. Next to `version`, whoever updates the one sees the other.

    This is about the software itself: the hashes of submodules and of other extensions are best kept beside their
    sources, and the `commit` of a `git_config` is plain enough. The fix is safe.

    Bad:
        sources = [{'download_filename': '4e1f07c.tar.gz', 'filename': SOURCE_TAR_GZ}]
    Good:
        local_commit = '4e1f07c'
        sources = [{'download_filename': f'{local_commit}.tar.gz', 'filename': SOURCE_TAR_GZ}]
    """
    for pin in (pin for section in _main_sections(easyconfig) for pin in pins(section)):
        is_first = pin.source is pin.section.sources[0]
        if not is_first or pin.source.git_config is not None or pin.commit in (easyconfig.version or ""):
            continue
        literal = next((one for one in pin.value.literals() if pin.commit in one.code), None)
        if literal is None or literal.text == pin.commit or pin.value.origin is not pin.value:
            continue
        helper = next((name for name, value in easyconfig.variables.items() if value.text == pin.commit), None)
        advice = f"Use `{helper}`, which holds it" if helper else "Set `local_commit` below `version`, and use that"
        fix = Fix.safe(f"Use `{helper or 'local_commit'}`", _edits(easyconfig, pin, helper))
        yield Finding(literal.locate(pin.commit), f"The commit `{pin.commit}` is spelled out. {advice}", fix=fix)


def _main_sections(easyconfig: Easyconfig) -> Sequence[Section]:
    """Those that build the software itself."""
    parts: Sequence[Section] = (*easyconfig.components, *easyconfig.extensions)
    if len(parts) == 1 and not easyconfig.sources:
        return parts
    name = simplified(easyconfig.name)
    return [easyconfig, *(part for part in parts if simplified(part.name) == name)]


def _edits(easyconfig: Easyconfig, pin: Pin, helper: str | None) -> list[Edit]:
    source, code = easyconfig.source, pin.value.code
    if not pin.value.is_literal or not re.fullmatch(r"""(['"])[^'"{}\\\n]*\1""", code):
        return []
    name = helper or "local_commit"
    use = pin.value.replace("f" + code.replace(pin.commit, f"{{{name}}}"))
    anchors = easyconfig.assignments_to(helper or "version")
    if len(anchors) != 1 or anchors[0].is_nested or (helper is None and name in source.text):
        return []
    end = source.span_of(anchors[0].statement).end
    if end > pin.value.span.start:
        return []
    if helper:
        return use
    suffixes = [
        one for one in easyconfig.assignments_to("versionsuffix") if one.statement.lineno == source.line_of(end) + 1
    ]
    end = source.whole_lines(source.span_of(suffixes[0].statement) if suffixes else Span(end - 1, end)).end
    if end > pin.value.span.start:
        return []
    return [Edit.insert(end, f"{name} = {source.quote(pin.commit)}\n"), *use]
