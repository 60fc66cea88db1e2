import re
from collections.abc import Iterator

from ecreview.api import Easyconfig, Finding, Severity, rule


@rule(Severity.HINT)
def missing_sanity_commands(easyconfig: Easyconfig) -> Iterator[Finding]:
    """The sanity check looks for programs, but never runs one.

    A program can be there and still not start, for want of a library or an interpreter. One call with `--help` or
    `--version` finds that out. If the program has no option that exits with 0, pipe its output into `grep`.

    The rule is silent for easyblocks that may run commands of their own. The option cannot be known: no fix.

    Bad:
        sanity_check_paths = {'files': ['bin/demo'], 'dirs': []}
    Good:
        sanity_check_paths = {'files': ['bin/demo'], 'dirs': []}
        sanity_check_commands = ['demo --help']
    """
    setting, easyblock = easyconfig.settings.get("sanity_check_paths"), easyconfig.easyblock
    if setting is None or easyblock is None or not easyblock.is_generic or easyblock.is_a("GoPackage"):
        return
    if not easyconfig.is_complete or any(one.value.plain for one in easyconfig.find("sanity_check_commands")):
        return
    files = setting.value.get("files")
    paths = [easyconfig.fill(text) for _, text in files.strings()] if files else []
    folders = _folders_on_path(easyconfig)
    programs = [
        name for folder, _, name in (path.rpartition("/") for path in paths) if _is_program(folder, name, folders)
    ]
    if not programs:
        return
    program = next((one for one in programs if one.lower() == (easyconfig.name or "").lower()), programs[0])
    yield Finding(
        setting.name_span,
        f"`{program}` is looked for, but never run. Add something like `sanity_check_commands = ['{program} --help']`",
    )


def _folders_on_path(easyconfig: Easyconfig) -> set[str]:
    extra = easyconfig.get("modextrapaths")
    added = extra and extra.get("PATH")
    folders = {"bin", "sbin", *(easyconfig.fill(text).rstrip("/") for _, text in (added.strings() if added else ()))}
    is_binary = easyconfig.easyblock is not None and easyconfig.easyblock.is_a("Binary")
    return folders | {""} if is_binary else folders


def _is_program(folder: str, name: str, folders: set[str]) -> bool:
    if folder not in folders or not name:
        return False
    if folder.endswith("bin"):
        return not re.search(r"\.(jar|so|a|h|txt|conf|cfg|pm|dll)$", name)
    # Other folders hold all sorts of files.
    return bool(re.fullmatch(r"[\w+-]+(\.(sh|py|pl))?", name)) and not re.match("README|LICEN|COPY|CHANGE|Makef", name)
