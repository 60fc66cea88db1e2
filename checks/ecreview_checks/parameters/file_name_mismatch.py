import os
import re
from collections.abc import Iterator

from ecreview.api import Easyconfig, Finding, Fix, Repository, Severity, Span, rule

# How EasyBuild finds the name before it loads a file.
_NAME_IN_TEXT = re.compile(r"^[ \t]*name[ \t]*(?:=|: )([^#\n]*)", re.MULTILINE)


@rule(Severity.ERROR, when_touched=True)
def file_name_mismatch(easyconfig: Easyconfig, repository: Repository) -> Iterator[Finding]:
    """The file's name or folder is not the one that its parameters give.

    EasyBuild finds dependencies by file name: `<name>-<version>-<toolchain><versionsuffix>.eb`. In upstream's
    repository the file lies in `<letter>/<name>/`, and no two such folders may differ only in case. `name` must be
    written out, because EasyBuild searches the text for it. Where only `name` departs from the existing spelling, the
    unsafe fix writes that.

    Bad (d/demo/demo-1.0.eb):
        name = 'demo'
        version = '1.1'
        toolchain = SYSTEM
    Good (d/demo/demo-1.1.eb):
        name = 'demo'
        version = '1.1'
        toolchain = SYSTEM
    """
    name, source, expected = easyconfig.name, easyconfig.source, easyconfig.file_name
    if not name or "%(" in name:
        return
    written = easyconfig.settings["name"].value
    match = _NAME_IN_TEXT.search(source.text)
    if match is None or match.group(1).strip().strip("'\"") != name:
        advice = f"Make `name = '{name}'` the first line that starts so"
        yield Finding(written, f"EasyBuild finds the name by searching the text. {advice}")
    others = repository.other_spellings(name) if repository.is_upstream else ()
    if others and "__archive__" not in source.path.split(os.sep):
        yield _respelling(easyconfig, others[0])
        if source.name.lower() == (expected or "").lower():
            return
    # A file has one name, so only the first architecture can be asked to match it.
    if expected and source.name != expected and easyconfig.arch == "x86_64":
        message = f"The parameters name this file `{expected}`. Rename it, or correct them"
        yield Finding(_culprit(easyconfig), message, yields_to="invalid-value")
    if others or not (repository.is_upstream and repository.is_in_tree(source.path)):
        return
    folders = source.path.split(os.sep)[:-1]
    letter = name[0].lower() if "a" <= name[0].lower() <= "z" else "0"
    if folders[-2:] != [letter, name] and "__archive__" not in folders:
        yield Finding(written, f"The easyconfigs of `{name}` belong in `{letter}/{name}/`. Move the file there")


def _respelling(easyconfig: Easyconfig, existing: str) -> Finding:
    written = easyconfig.settings["name"].value
    fault = f"`{existing}` exists already, and two names must differ in more than case"
    advice = f"If this is the same software, write `{existing}` here and in the file's path. Else choose another name"
    is_named_so = easyconfig.source.name.startswith(f"{existing}-")
    fix = Fix.unsafe(f"Write `{existing}`", written.replace_with_string(existing)) if is_named_so else None
    return Finding(written, f"{fault}. {advice}", fix=fix)


def _culprit(easyconfig: Easyconfig) -> Span:
    """The first parameter that the file's name departs from."""
    actual, toolchain, settings = easyconfig.source.name, easyconfig.toolchain, easyconfig.settings
    parts = {
        "name": f"{easyconfig.name}-",
        "version": f"{easyconfig.templates.get('versionprefix')}{easyconfig.version}",
        "toolchain": "" if toolchain is None or toolchain.is_system else f"-{toolchain.name}-{toolchain.version}",
    }
    for parameter, part in parts.items():
        # `13.3` is not the start of `13.3.0`.
        if not actual.startswith(part) or (parameter != "name" and re.match(r"\.?\d", actual[len(part) :])):
            return settings[parameter].value.span
        actual = actual[len(part) :]
    return (settings.get("versionsuffix") or settings["version"]).value.span
