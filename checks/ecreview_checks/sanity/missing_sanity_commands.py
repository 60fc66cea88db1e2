from __future__ import annotations

import re
from collections.abc import Iterator

from ecreview.api import (
    Easyconfig,
    Finding,
    Fix,
    Repository,
    Severity,
    Span,
    checked_paths,
    command_folders,
    has_precedents,
    module_paths,
    rule,
)

from ._precedent import commands_to_copy
from ._programs import checked_programs, folder_of, name_of, sanity_commands

_NAME = "sanity_check_commands"
_ON_THE_COMMANDS = r"(?i)sanity.(check.)?(command|cmd)"
_ON_RUNNING = r"(?i)--help|--version| -h\b|\b(runs?|running|start|exit\w*|interactive|licen[cs]e|display|X11|GUI|GPU)\b"
_PACKAGE = r"lib(?:64)?/python[^/]*/site-packages(?:/([A-Za-z]\w*)(?:\.py|\.so|/.*)?)?"


@rule(Severity.HINT, notable=True)
def missing_sanity_commands(easyconfig: Easyconfig, repository: Repository) -> Iterator[Finding]:
    """The sanity check never runs a program, or never imports a Python module, that gets installed.

    A program can be there and still not start, for want of a library or an interpreter. One call with `--help` or
    `--version` finds that out. If the program has no option that exits with 0, pipe its output into `grep`.

    Maintainers ask for it if the software is new to the repository, or if another of its easyconfigs has commands. The
    unsafe fix copies those, unless they are for another major version. Elsewhere only the strict profile reports it.
    The rule is silent for easyblocks that may run commands of their own, and where a comment says why there is none.

    Bad:
        sanity_check_paths = {'files': ['bin/demo'], 'dirs': []}
    Good:
        sanity_check_paths = {'files': ['bin/demo'], 'dirs': []}
        sanity_check_commands = ['demo --help']
    """
    easyblock = easyconfig.easyblock
    if easyblock is None or not easyblock.is_generic or easyblock.is_a("GoPackage") or not easyconfig.is_complete:
        return
    if any(one.value.plain for one in easyconfig.find(_NAME)):
        yield from _import_beside_commands(easyconfig, repository)
        return
    gap, model = _gap(easyconfig), commands_to_copy(easyconfig, repository)
    if not (gap or model) or _is_explained(easyconfig):
        return
    if model is None:
        yield Finding(_place(easyconfig), gap, notable=not has_precedents(easyconfig, repository))
        return
    other = model.section.easyconfig
    fault = gap.partition(". ")[0] or "The sanity check runs no command"
    code = model.value.code
    is_portable = model.is_fixed and not re.search(rf"{re.escape(other.version or '')}|builddir|start_dir|#", code)
    # Another major version may have other programs.
    is_same_series = other.templates.get("version_major") == easyconfig.templates.get("version_major")
    is_portable &= is_same_series or bool(checked_programs(easyconfig))
    fix = Fix.unsafe("Add those commands", lambda: easyconfig.add_setting(_NAME, code))
    first = model.value.items[0]
    example = first.brief if first.is_literal or not first.text else f"`{first.text!r}`"
    message = f"{fault}. Add `{_NAME}` as in `{other.source.name}`, such as {example}"
    yield Finding(_place(easyconfig), message, fix=fix if is_portable and _NAME not in easyconfig.settings else None)


def _gap(easyconfig: Easyconfig) -> str:
    """What is never tried, and how to try it."""
    on_path = command_folders(easyconfig) if checked_programs(easyconfig) else ()
    own = (easyconfig.name or "").lower()
    if on_path is None:
        on_path = {"bin", "sbin", *(one.path for one in module_paths(easyconfig) if one.key == "PATH")}
    if programs := [name_of(one) for one in checked_programs(easyconfig) if folder_of(one) in on_path]:
        program = next((one for one in programs if one.lower() == own), programs[0])
        return f"`{program}` is looked for, but never run. Add something like `{_NAME} = ['{program} --help']`"
    if any(one.key == "dirs" and one.path == "bin" for one in checked_paths(easyconfig)):
        return f"`bin` is looked for, but nothing in it is run. Add `{_NAME}`, with a call such as `--help`"
    if (module := _python_module(easyconfig)) is not None:
        return f"The Python module is never imported. Add something like `{_NAME} = [{_import_of(module or '...')}]`"
    return ""


def _import_beside_commands(easyconfig: Easyconfig, repository: Repository) -> Iterator[Finding]:
    setting = easyconfig.settings.get(_NAME)
    if not (setting and setting.value.is_known and "site-packages/" in easyconfig.source.text):
        return
    module = _python_module(easyconfig)
    if module and not any(re.search(r"python|pytest|\.py\b", one.text) for one in sanity_commands(easyconfig)):
        message = f"No command imports the Python module. Add something like `{_import_of(module)}`"
        yield Finding(setting, message, notable=not has_precedents(easyconfig, repository))


def _python_module(easyconfig: Easyconfig) -> str | None:
    """One that the easyblock does not import: its name, or an empty string if the paths do not tell that."""
    easyblock = easyconfig.easyblock
    if easyblock is None or easyblock.is_a("Extension", "PythonBundle") or easyconfig.get("exts_list"):
        return None
    paths = [*checked_paths(easyconfig), *module_paths(easyconfig)]
    matches = [match for one in paths if (match := re.fullmatch(_PACKAGE, one.path))]
    is_library = easyconfig.dependency("Python") is not None and any(one.key == "PYTHONPATH" for one in paths)
    if not (matches or is_library):
        return None
    return next((match[1] for match in matches if match[1]), "")


def _import_of(module: str) -> str:
    return f"\"python -s -c 'import {module}'\""


def _is_explained(easyconfig: Easyconfig) -> bool:
    source = easyconfig.source
    if not source.comments:
        return False
    if any(re.search(_ON_THE_COMMANDS, comment.text) for comment in source.comments):
        return True
    if any(source.comments_about(one.span) for one in easyconfig.find(_NAME)):
        return True
    paths = easyconfig.settings.get("sanity_check_paths")
    if paths is None:
        return False
    span = paths.span
    line = source.line_of(span.end)
    starts = (source.span_of(one).start for one in easyconfig.tree.body if one.lineno >= line)
    below = source.comments_in(Span(span.end, next((one for one in starts if one > span.end), len(source.text))))
    return any(re.search(_ON_RUNNING, comment.text) for comment in (*source.comments_about(span), *below))


def _place(easyconfig: Easyconfig) -> Span:
    """From `sanity_check_paths` to the line below it, where the commands go."""
    paths = easyconfig.settings.get("sanity_check_paths")
    if paths is None:
        return (easyconfig.settings.get("moduleclass") or easyconfig).span
    return Span(paths.span.start, easyconfig.source.whole_lines(paths.span).end)
