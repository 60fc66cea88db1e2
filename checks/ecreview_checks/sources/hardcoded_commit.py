from __future__ import annotations

from collections.abc import Iterator, Sequence

from ecreview.api import Commit, Easyconfig, Edit, Finding, Fix, Section, Severity, downloads_of, literals_in, rule
from ecreview_checks.sources._names import simplified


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
    for download in (one for section in _main_sections(easyconfig) for one in downloads_of(section)[:1]):
        commit = download.commit
        if commit is None or download.is_clone or commit.hash in (easyconfig.version or ""):
            continue
        literal = next((one for one in commit.value.literals() if commit.hash in one.code), None)
        if literal is None or literal.text == commit.hash or commit.value.origin is not commit.value:
            continue
        helper = next((name for name, value in easyconfig.variables.items() if value.text == commit.hash), None)
        advice = f"Use `{helper}`, which holds it" if helper else "Set `local_commit` below `version`, and use that"
        fix = Fix.safe(f"Use `{helper or 'local_commit'}`", _edits(easyconfig, commit, helper))
        yield Finding(literal.locate(commit.hash), f"The commit `{commit.hash}` is spelled out. {advice}", fix=fix)


def _main_sections(easyconfig: Easyconfig) -> Sequence[Section]:
    """Those that build the software itself."""
    parts: Sequence[Section] = (*easyconfig.components, *easyconfig.extensions)
    if len(parts) == 1 and not easyconfig.sources:
        return parts
    name = simplified(easyconfig.name)
    return [easyconfig, *(part for part in parts if simplified(part.name) == name)]


def _edits(easyconfig: Easyconfig, commit: Commit, helper: str | None) -> list[Edit]:
    source, value, name = easyconfig.source, commit.value, helper or "local_commit"
    literals, anchors = literals_in(source, value.span), easyconfig.assignments_to(helper or "version")
    if not value.is_literal or len(literals) != 1 or literals[0].prefix or not set("{}\\").isdisjoint(value.code):
        return []
    if len(anchors) != 1 or anchors[0].is_nested or (helper is None and name in source.text):
        return []
    above = source.span_of(anchors[0].statement)
    for suffix in () if helper else easyconfig.assignments_to("versionsuffix"):
        if suffix.statement.lineno == source.line_of(above.end) + 1:
            above = source.span_of(suffix.statement)
    end = above.end if helper else source.whole_lines(above).end
    definition = [] if helper else [Edit.insert(end, f"{name} = {source.quote(commit.hash)}\n")]
    use = value.replace("f" + value.code.replace(commit.hash, f"{{{name}}}"))
    return definition + use if end <= value.span.start else []
